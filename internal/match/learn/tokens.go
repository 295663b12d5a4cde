package learn

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match"
)

type tokenKind int

const (
	mark    tokenKind = iota // one other character, or an escape
	word                     // letters, digits and _
	spaces                   // blanks and tabs
	braces                   // a pattern, or a directory's name
	instant                  // a date or a time
)

// A token is the smallest part of a line that a pattern may replace.
type token struct {
	kind tokenKind
	mention
}

// A tokenLine is a line in tokens.
type tokenLine struct {
	text   string
	tokens []token
}

func (l tokenLine) at(i int) string { return l.text[l.tokens[i].start:l.tokens[i].end] }

// span returns the text of the tokens from i up to j.
func (l tokenLine) span(i, j int) string { return l.text[l.tokens[i].start:l.tokens[j-1].end] }

// is reports whether there is a token i, of that kind.
func (l tokenLine) is(i int, kind tokenKind) bool {
	return i >= 0 && i < len(l.tokens) && l.tokens[i].kind == kind
}

// endingAt looks, from token i on, for a token that ends at offset, and returns the index after it. It returns 0 if
// there is none, or if a pattern comes first.
func (l tokenLine) endingAt(i, offset int) int {
	for ; i < len(l.tokens) && l.tokens[i].end <= offset && l.tokens[i].kind != braces; i++ {
		if l.tokens[i].end == offset {
			return i + 1
		}
	}
	return 0
}

// tokenize splits a line into tokens. Each of times, the line's mentions, becomes one token.
func tokenize(line string, times []mention) tokenLine {
	l := tokenLine{text: line}
	lastClose := strings.LastIndex(line, "}}")
	for at := 0; at < len(line); {
		for len(times) > 0 && times[0].start < at {
			times = times[1:]
		}
		rest := line[at:]
		if len(times) > 0 {
			rest = line[at:times[0].start]
		}
		t, length := token{mention: mention{start: at}}, 0
		if at < lastClose {
			length = match.BracesLength(line[at:min(len(line), at+maxToken)])
		}
		switch {
		case length > 0:
			t.kind = braces
		case rest == "":
			t, length = token{instant, times[0]}, times[0].end-at
		case startsWith(rest, isWord):
			t.kind, length = word, len(rest)-len(strings.TrimLeftFunc(rest, isWord))
		case rest[0] == ' ' || rest[0] == '\t':
			t.kind, length = spaces, len(rest)-len(strings.TrimLeft(rest, " \t"))
		default:
			length = markLength(line[:at], rest)
		}
		at += length
		t.end = at
		l.tokens = append(l.tokens, t)
	}
	return l
}

// markLength keeps the letter that ends an escape, as in \n or a colour code, apart from the word after it.
func markLength(before, rest string) int {
	afterEscape := strings.HasSuffix(before, "\x1b") || strings.HasSuffix(before, `\x1b"}}`)
	if end := strings.TrimLeft(rest[1:], "0123456789;"); afterEscape && rest[0] == '[' && end != "" {
		return len(rest) - len(end) + 1
	}
	if len(rest) > 1 && rest[0] == '\\' && strings.IndexByte("nrt", rest[1]) >= 0 {
		return 2
	}
	_, size := utf8.DecodeRuneInString(rest)
	return size
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWord(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N) }

func startsWith(text string, class func(rune) bool) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size > 0 && class(r)
}

func endsIn(text string, class func(rune) bool) bool {
	r, size := utf8.DecodeLastRuneInString(text)
	return size > 0 && class(r)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWord(r) })
}

func lineSet(text string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(text) {
		set[strings.TrimSpace(line)] = true
	}
	return set
}
