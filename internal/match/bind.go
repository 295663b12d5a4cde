package match

import (
	"slices"
	"strings"
	"unicode"
)

// A boundLine is a template in which earlier captures have been replaced by their values.
type boundLine struct {
	pieces []piece // no two texts in a row

	// For whole lines: the text before the first hole and after the last, and
	// what lies between. Without holes, prefix is all of it.
	prefix, suffix string
	middle         []piece

	needle      string       // text that every matching line holds
	lead, trail int          // bytes of quoted whitespace at the edges, when lines are trimmed
	impossible  bool         // a name's value does not fit the pattern of its second capture
	captures    bool         // some hole captures
	contextual  bool         // some hole has an assertion or a back-reference
	variants    []*boundLine // what is left when a hole at an edge is empty and the line is trimmed

	program *program // made when first needed
}

// bind returns t with the current captures filled in. A name without a value matches anything, so that a report can go
// on past a line that did not match.
func (m *matcher) bind(t *template) *boundLine {
	current := t.bound != nil
	for i := 0; current && i < len(t.needs); i++ {
		current = m.valueOf(t.needs[i]) == t.values[i]
	}
	if current {
		return t.bound
	}
	pieces, possible := t.pieces, true
	if len(t.needs) > 0 {
		m.spend(bindCost)
		pieces, possible = m.substitute(t)
		t.values = t.values[:0]
		for _, name := range t.needs {
			t.values = append(t.values, m.valueOf(name))
		}
	}
	variants := m.variants(pieces)
	t.bound = newBoundLine(pieces, m.Strict)
	t.bound.impossible, t.bound.variants = !possible, variants
	return t.bound
}

// noValue stands for an unbound capture. No real value equals it, since captures never span lines.
const noValue = "\n"

func (m *matcher) valueOf(name string) string {
	if value, known := m.values[name]; known {
		return value
	}
	return noValue
}

func (m *matcher) substitute(t *template) (pieces []piece, possible bool) {
	pieces, possible = slices.Clone(t.pieces), true
	for i, p := range pieces {
		if !slices.Contains(t.needs, p.ref) {
			continue
		}
		value, known := m.values[p.ref]
		switch {
		case !known:
			pieces[i] = piece{expr: m.fixedFragment(`.*`), capture: p.capture}
			// If the value is empty, the whitespace around it may have been trimmed.
			if i > 0 {
				pieces[i-1].text = trimRight(pieces[i-1].text)
			}
			if i+1 < len(pieces) {
				pieces[i+1].text = trimLeft(pieces[i+1].text)
			}
		case p.capture != "":
			pieces[i] = piece{expr: literalFragment(value), capture: p.capture}
		default:
			pieces[i] = piece{text: value}
			possible = possible && (p.expr == nil || p.expr.matches(value))
		}
	}
	return pieces, possible
}

// fixedFragment returns the fragment of an expression that is known to be valid.
func (m *matcher) fixedFragment(expr string) *fragment {
	f, _ := m.scope.Library.fragment(expr)
	return f
}

// newBoundLine trims pieces in place, unless strict.
func newBoundLine(pieces []piece, strict bool) *boundLine {
	if !strict {
		trimEdges(pieces)
	}
	s := &boundLine{pieces: mergeText(pieces)}
	for _, p := range s.pieces {
		s.captures = s.captures || p.capture != ""
		s.contextual = s.contextual || p.ref != "" || p.expr != nil && p.expr.contextual
		if text := strings.TrimSpace(p.text); len(text) > len(s.needle) {
			s.needle = text
		}
	}
	s.middle = s.pieces
	if len(s.middle) > 0 && !s.middle[0].isHole() {
		s.prefix, s.middle = s.middle[0].text, s.middle[1:]
	}
	last := s.prefix
	if n := len(s.middle); n > 0 {
		if last = s.middle[n-1].text; last != "" {
			s.suffix, s.middle = last, s.middle[:n-1]
		}
	}
	if !strict {
		s.lead, s.trail = len(s.prefix)-len(trimLeft(s.prefix)), len(last)-len(trimRight(last))
	}
	return s
}

// variants lets "name: {{.*}}" match "name: ", which is "name:" once trimmed.
func (m *matcher) variants(pieces []piece) (variants []*boundLine) {
	n := len(pieces)
	if m.Strict || n < 2 {
		return nil
	}
	mayBeEmpty := func(hole, text piece, trim func(string) string) bool {
		return hole.expr != nil && hole.ref == "" && !text.quoted && trim(text.text) != text.text &&
			hole.expr.matches("")
	}
	head, tail := mayBeEmpty(pieces[0], pieces[1], trimLeft), mayBeEmpty(pieces[n-1], pieces[n-2], trimRight)
	for _, drop := range [...]struct{ head, tail bool }{{true, false}, {false, true}, {true, true}} {
		if drop.head && !head || drop.tail && !tail {
			continue
		}
		rest := slices.Clone(pieces)
		if drop.head {
			rest[0].expr, rest[1].text = m.fixedFragment(`\A`), trimLeft(rest[1].text)
		}
		if drop.tail {
			rest[n-1].expr, rest[n-2].text = m.fixedFragment(`\z`), trimRight(rest[n-2].text)
		}
		variants = append(variants, newBoundLine(rest, false))
	}
	return variants
}

// trimEdges drops whitespace that a value brought to either end of the line.
func trimEdges(pieces []piece) {
	trim := func(i int, cut func(string) string) (more bool) {
		if pieces[i].isHole() || pieces[i].quoted {
			return false
		}
		pieces[i].text = cut(pieces[i].text)
		return pieces[i].text == ""
	}
	for i := 0; i < len(pieces) && trim(i, trimLeft); {
		i++
	}
	for i := len(pieces) - 1; i >= 0 && trim(i, trimRight); {
		i--
	}
}

// mergeText joins texts that meet and drops empty ones, leaving pieces unchanged.
func mergeText(pieces []piece) []piece {
	tidy := true
	for i, p := range pieces {
		tidy = tidy && (p.isHole() || p.text != "" && (i == 0 || pieces[i-1].isHole()))
	}
	if tidy {
		return pieces
	}
	var merged []piece
	var text strings.Builder
	for i, p := range pieces {
		text.WriteString(p.text)
		if text.Len() > 0 && (p.isHole() || i == len(pieces)-1) {
			merged = append(merged, piece{text: text.String()})
			text.Reset()
		}
		if p.isHole() {
			merged = append(merged, p)
		}
	}
	return merged
}

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

func trimRight(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }
