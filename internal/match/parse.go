package match

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A piece is literal text or a hole. A hole is the part between {{ and }}, and has expr or ref.
type piece struct {
	text   string
	quoted bool // text was Go-quoted, so its whitespace is meant

	expr    *fragment // what the hole must match
	ref     string    // the capture that the hole must equal
	capture string    // the name that the hole gives a value
}

func (p piece) isHole() bool { return p.expr != nil || p.ref != "" }

// A template is a parsed line, before earlier captures have values.
type template struct {
	pieces []piece
	binds  []string // names first captured on this line
	needs  []string // names captured on earlier lines and used on this one
	shown  []string // the vars and directories that it uses

	bound  *boundLine // the latest result of bind
	values []string   // the values of needs in that result
}

// A parser reads the lines of one expectation, in order.
type parser struct {
	scope    Scope
	captured map[string]bool
}

// parse reads one line. An error's Offset is within line, and its Index is not set.
func (p *parser) parse(line string) (*template, *PatternError) {
	t := &template{pieces: make([]piece, 0, 2*strings.Count(line, "{{")+1)}
	for at := 0; at < len(line); {
		open := strings.Index(line[at:], "{{")
		if open < 0 {
			t.pieces = append(t.pieces, piece{text: line[at:]})
			break
		}
		// In {{{name}}}, the outer braces are text.
		for open += at; strings.HasPrefix(line[open+2:], "{"); {
			open++
		}
		if open > at {
			t.pieces = append(t.pieces, piece{text: line[at:open]})
		}
		capture, body, length := splitBraces(line[open+2:])
		if length < 0 {
			return nil, &PatternError{Offset: open, Length: len(line) - open,
				Message: `{{ is not closed by }}; for the braces themselves write {{"{{"}}`}
		}
		at = open + 2 + length + 2
		if err := p.addBraces(t, capture, body); err != nil {
			return nil, &PatternError{Offset: open, Length: at - open, Message: err.Error()}
		}
	}
	return t, nil
}

// splitBraces reads what follows "{{". length is the distance to the closing
// "}}", or -1 if there is none.
func splitBraces(text string) (capture, body string, length int) {
	start := 0
	if n := nameLength(text); n > 0 && strings.HasPrefix(text[n:], ":") && !strings.HasPrefix(text[n:], ": ") {
		capture, start = text[:n], n+1
	}
	rest := text[start:]
	var end int
	if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' &&
		strings.HasPrefix(rest[len(quoted):], "}}") {
		end = len(quoted)
	} else if end = regexpEnd(rest); end < 0 {
		end = strings.Index(rest, "}}") // the expression is invalid; parsing it gives the error
	}
	if end < 0 {
		return "", "", -1
	}
	return capture, rest[:end], start + end
}

// regexpEnd finds the first "}}" that is not part of an escape, a class or a repeat count.
func regexpEnd(text string) int {
	inClass := false
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch {
		case strings.HasPrefix(rest, `\p{`), strings.HasPrefix(rest, `\P{`), strings.HasPrefix(rest, `\x{`):
			i += max(strings.IndexByte(rest, '}'), 1)
		case strings.HasPrefix(rest, `\Q`):
			n := strings.Index(rest, `\E`)
			if n < 0 {
				n = strings.Index(rest, "}}")
				if n < 0 {
					return -1
				}
				return i + n
			}
			i += n + 1
		case rest[0] == '\\':
			i++
		case inClass && strings.HasPrefix(rest, "[:"):
			name := strings.TrimPrefix(rest[2:], "^")
			if after, ok := strings.CutPrefix(name[nameLength(name):], ":]"); ok {
				i += len(rest) - len(after) - 1
			}
		case inClass:
			inClass = rest[0] != ']'
		case rest[0] == '[':
			inClass = true
			// A "]" that comes first is a member.
			i += len(rest) - 1 - len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))
		case rest[0] == '{':
			after := strings.TrimLeft(rest[1:], "0123456789,")
			if n := len(rest) - len(after); n > 1 && strings.HasPrefix(after, "}") {
				i += n
			}
		case strings.HasPrefix(rest, "}}"):
			return i
		}
	}
	return -1
}

func (p *parser) addBraces(t *template, capture, body string) error {
	next, err := p.resolve(t, capture, body)
	if err != nil {
		return err
	}
	if next.ref != "" {
		t.use(next.ref)
	}
	if capture != "" {
		if !next.isHole() {
			next = piece{expr: literalFragment(next.text)}
		}
		switch {
		case !p.captured[capture]:
			if p.captured == nil {
				p.captured = map[string]bool{}
			}
			p.captured[capture] = true
			next.capture, t.binds = capture, append(t.binds, capture)
		case next.ref == "" || next.ref == capture:
			next.ref = capture
			t.use(capture)
		default:
			return fmt.Errorf("%s and %s are both captured already; write {{%s}} or {{%s}}", capture, next.ref, capture,
				next.ref)
		}
	}
	t.pieces = append(t.pieces, next)
	return nil
}

func (t *template) use(name string) {
	if !slices.Contains(t.binds, name) && !slices.Contains(t.needs, name) {
		t.needs = append(t.needs, name)
	}
}

// resolve gives the meaning of what stands in braces, after any "name:".
func (p *parser) resolve(t *template, capture, body string) (piece, error) {
	switch {
	case body == "" && capture != "":
		return piece{}, fmt.Errorf("{{%s:}} has no pattern after the colon", capture)
	case body == "":
		return piece{}, fmt.Errorf(`%s is empty; for the braces themselves write {{"{{"}}}}`, "{{}}")
	case isName(body):
		return p.resolveName(t, body, capture != "")
	}
	if body[0] == '"' && utf8.ValidString(body) {
		if text, err := strconv.Unquote(body); err == nil {
			return piece{text: text, quoted: true}, nil
		}
	}
	if name := strings.TrimSpace(body); isName(name) && slices.Contains(p.names(), name) {
		return piece{}, fmt.Errorf("a name takes no spaces inside its braces; write {{%s}}", name)
	}
	expr, err := p.scope.Library.fragment(body)
	return piece{expr: expr}, err
}

func (p *parser) resolveName(t *template, name string, afterColon bool) (piece, error) {
	source, named := p.scope.Library.named[name]
	// In "{{path:path}} {{to:path}}" the second hole means the pattern too.
	if p.captured[name] && (!afterColon || !named) {
		return piece{ref: name}, nil
	}
	if text, ok := p.scope.lookup(name); ok {
		t.shown = append(t.shown, name)
		return piece{text: text}, nil
	}
	if named {
		expr, err := p.scope.Library.fragment(source)
		return piece{expr: expr}, err
	}
	hint := suggest.Hint(name, p.names())
	if hint == "" {
		hint = fmt.Sprintf(
			"; it is no named pattern, earlier capture or entry of vars (for the text itself write {{%q}})",
			"{{"+shorten(name)+"}}")
	}
	return piece{}, fmt.Errorf("unknown pattern {{%s}}%s", shorten(name), hint)
}

func (s Scope) lookup(name string) (string, bool) {
	if text, ok := s.Vars[name]; ok {
		return text, true
	}
	text, ok := s.Dirs[name]
	return text, ok
}

func (p *parser) names() []string {
	names := slices.Collect(maps.Keys(p.captured))
	for _, table := range []map[string]string{p.scope.Vars, p.scope.Dirs, p.scope.Library.named} {
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	return names
}

func isName(text string) bool { return text != "" && nameLength(text) == len(text) }

func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}
