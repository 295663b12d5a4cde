package match

import (
	"fmt"
	"strings"
)

// A Pattern is searched for anywhere in a text. It is safe for concurrent use.
type Pattern struct{ program *program }

// Compile parses a pattern that is written like an expected line, except that
// all its whitespace counts, "..." is text, and ^ and $ hold at each line's
// ends. An error is a *PatternError.
func (s Scope) Compile(pattern string) (*Pattern, error) {
	t, fault := (&parser{scope: s}).parse(pattern)
	if fault != nil {
		return nil, fault
	}
	p := assemble(mergeText(t.pieces))
	refuse := func(message string) error { return &PatternError{Length: len(pattern), Message: message} }
	if p.source == "" {
		return nil, refuse("the pattern is empty, so it matches everywhere")
	}
	for _, next := range t.pieces {
		// A search with back-references can reach its limit, and Find returns no error.
		if next.ref != "" {
			return nil, refuse(fmt.Sprintf("this pattern uses its capture %s again, which only an expected line can do",
				next.ref))
		}
	}
	p.source = "(?m:" + p.source + ")"
	if err := p.compile(s.Library, false); err != nil {
		return nil, refuse(err.Error())
	}
	return &Pattern{p}, nil
}

// Find returns the bounds and the captures of the first match in text.
func (p *Pattern) Find(text string) (start, end int, captures map[string]string, ok bool) {
	bounds := p.program.find(text, 0)
	if bounds == nil {
		return 0, 0, nil, false
	}
	captures = map[string]string{}
	p.program.store(captures, text, bounds)
	return bounds[0], bounds[1], captures, true
}

// ReplaceAll puts replacement, as it is, in place of each match in text.
func (p *Pattern) ReplaceAll(text, replacement string) string {
	if !p.program.rawBytes {
		return p.program.re.ReplaceAllLiteralString(text, replacement)
	}
	var out strings.Builder
	copied := 0
	for from := 0; from <= len(text); {
		bounds := p.program.find(text, from)
		if bounds == nil {
			break
		}
		out.WriteString(text[copied:bounds[0]])
		out.WriteString(replacement)
		copied, from = bounds[1], after(text, bounds)
	}
	return out.String() + text[copied:]
}
