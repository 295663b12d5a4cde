package literal

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// Offsets turns Starlark's positions into byte offsets in a source, whatever
// its line ends, and past a byte order mark.
type Offsets struct {
	source string
	starts []int // of each line
}

// NewOffsets indexes source.
func NewOffsets(source string) *Offsets {
	o := &Offsets{source: source, starts: []int{len(source) - len(strings.TrimPrefix(source, "\uFEFF"))}}
	for i := range len(source) {
		if source[i] == '\n' || source[i] == '\r' && !strings.HasPrefix(source[i:], "\r\n") {
			o.starts = append(o.starts, i+1)
		}
	}
	return o
}

// Span returns where a node of the source's syntax starts and ends.
func (o *Offsets) Span(n syntax.Node) (start, end int) {
	from, to := n.Span()
	return o.of(from), o.of(to)
}

func (o *Offsets) of(pos syntax.Position) int {
	at := o.starts[pos.Line-1]
	for range pos.Col - 1 {
		_, size := utf8.DecodeRuneInString(o.source[at:])
		at += size
	}
	return at
}

// A Quoting is what surrounds a string literal's body.
type Quoting struct {
	Prefix string // such as "r"
	Quote  string // one character, or three
}

// QuotingOf reads the start of a string literal's source.
func QuotingOf(source string) Quoting {
	at := strings.IndexAny(source, `"'`)
	q := Quoting{source[:at], source[at : at+1]}
	if triple := strings.Repeat(q.Quote, 3); len(source) >= at+6 && strings.HasPrefix(source[at:], triple) {
		q.Quote = triple
	}
	return q
}

func (q Quoting) raw() bool    { return strings.Contains(q.Prefix, "r") }
func (q Quoting) triple() bool { return len(q.Quote) == 3 }

// Next returns the length of the character or escape that starts the rest of a
// valid literal's body, and the bytes that it means.
func (q Quoting) Next(rest string) (size int, meaning string) {
	switch {
	case strings.HasPrefix(rest, "\r\n"):
		return 2, "\n"
	case rest[0] == '\r':
		return 1, "\n"
	case rest[0] != '\\' || q.raw():
		return 1, rest[:1]
	case rest[1] == '\r' || rest[1] == '\n': // a continued line
		size, _ = q.Next(rest[1:])
		return 1 + size, ""
	case '0' <= rest[1] && rest[1] <= '7':
		digits := rest[1:min(4, len(rest))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		n, _ := strconv.ParseUint(digits, 8, 8)
		return 1 + len(digits), string([]byte{byte(n)})
	case rest[1] == '"' || rest[1] == '\'':
		return 2, rest[1:2]
	}
	r, multibyte, tail, _ := strconv.UnquoteChar(rest, '"')
	if multibyte {
		return len(rest) - len(tail), string(r)
	}
	return len(rest) - len(tail), string([]byte{byte(r)})
}

// spell returns the source of text, which is printable, within q's quotes. A raw
// literal has no escapes, so there the result may not parse.
func (q Quoting) spell(text string) string {
	if q.raw() {
		return text
	}
	mark := q.Quote[:1]
	text = strings.ReplaceAll(text, `\`, `\\`)
	return strings.ReplaceAll(text, q.Quote, strings.Repeat(`\`+mark, len(q.Quote)))
}

// holds reports whether text can stand on one line within q's quotes without looking odd.
func (q Quoting) holds(text string) bool {
	return !strings.Contains(text, q.Quote[:1]) && (!q.raw() || !strings.HasSuffix(text, `\`))
}

// quote returns a whole literal for text, in q's style if that suits it.
func (q Quoting) quote(text string) string {
	if !q.holds(text) {
		other := Quoting{q.Prefix, `'`}
		if q.Quote[0] == '\'' {
			other.Quote = `"`
		}
		if q = other; !q.holds(text) {
			q = Quoting{Quote: `"`}
		}
	}
	return q.Prefix + q.Quote + q.spell(text) + q.Quote
}
