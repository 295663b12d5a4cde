package match

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A step is how a line is indented, compared with an earlier one.
type step int8

const (
	anyStep step = iota // not checked
	shallower
	level
	deeper
)

func (s step) String() string {
	return [...]string{shallower: "shallower than", level: "level with", deeper: "deeper than"}[s]
}

const tabWidth = 8

// stepBetween compares two indentations. What they share is left out before tabs
// are measured, so that a margin round both never changes the answer.
func stepBetween(before, after string) step {
	if before == after {
		return level
	}
	shared := commonPrefix(before, after)
	return level + step(cmp.Compare(columns(after[shared:]), columns(before[shared:])))
}

func columns(indent string) (n int) {
	for i := range len(indent) {
		if n++; indent[i] == '\t' {
			n += (tabWidth - n%tabWidth) % tabWidth
		}
	}
	return n
}

// indentation returns the whitespace that ends text, from the start of its line or
// a carriage return. Whitespace other than a tab becomes a space.
func indentation(text string) string {
	start := len(text)
	for start > 0 && (text[start-1] == ' ' || text[start-1] == '\t') {
		start--
	}
	if start == 0 || text[start-1] == '\n' {
		return text[start:]
	}
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, text[strings.LastIndexAny(text, "\r\n")+1:])
}

func (o *output) indent(j int) string { return indentation(o.text[:o.starts[j]]) }

// spellsIndent reports whether t starts with a pattern for its own indentation.
func (t *template) spellsIndent() bool {
	for _, p := range t.pieces {
		if p.isHole() {
			return p.expr != nil && p.expr.source == `(?:\s*)`
		} else if p.text != "" {
			return p.quoted && trimLeft(p.text) != p.text
		}
	}
	return false
}

// setStep records how the next expected line is indented relative to the one before. before and lead are the leading
// whitespace of the two.
func (m *matcher) setStep(w *wanted, before, lead string) {
	n := len(m.wants)
	if n == 0 || m.Strict || m.Mode != Exact && m.Mode != Ordered {
		return
	}
	if previous := m.wants[n-1].template; w.template != nil && w.template.spellsIndent() ||
		previous != nil && previous.spellsIndent() {
		return
	}
	if w.step = level; lead != before {
		w.step = stepBetween(indentation(before), indentation(lead))
		m.nested = m.nested || w.step != level
	}
}

// nests reports whether line j is indented as the expected line that follows path must be.
func (m *matcher) nests(path []int32, j int) bool {
	want := m.wants[len(path)].step
	if want == anyStep {
		return true
	}
	before, indent := m.out.indent(int(path[len(path)-1])), m.out.indent(j)
	return m.spend(1+(len(before)+len(indent))/8) && stepBetween(before, indent) == want
}

// firstMisnested returns the first expected line whose match in path has the wrong indentation, or -1.
func (m *matcher) firstMisnested(path []int32) int {
	for i := 1; m.nested && i < len(path); i++ {
		if !m.nests(path[:i], int(path[i])) {
			return i
		}
	}
	return -1
}

// checkNesting checks the indentation along path, which matches the text of every expected line. If that is wrong, it
// searches for another path.
func (m *matcher) checkNesting(path []int32) explanation {
	first := m.firstMisnested(path)
	if first < 0 {
		return nil
	}
	clear(m.values)
	s := m.newSequenceSearch()
	if s.nesting = true; s.search() {
		return nil
	}
	return func() *Mismatch {
		// The furthest that the search came is the best guess at the lines that were meant.
		if i := len(s.deepest); i > first {
			m.replay(s.deepest)
			s.path = s.deepest
			reach := s.allowedLines()
			if j := m.seek(&m.wants[i], reach.From, reach.To); j >= 0 && !m.nests(s.path, j) {
				return m.explainNesting(i, int(s.path[i-1]), j)
			}
		}
		return m.explainNesting(first, int(path[first-1]), int(path[first]))
	}
}

// explainNesting reports that line j has the wrong indentation for the expected line i.
// above is the line that the previous expected line matched.
func (m *matcher) explainNesting(i, above, j int) *Mismatch {
	w, previous := &m.wants[i], &m.wants[i-1]
	gotAbove, got := m.out.indent(above), m.out.indent(j)
	first := event.DiffLine{Op: event.Same, Text: gotAbove + m.out.line(above), Line: m.out.number(above)}

	// The expected line is shown where it belongs among the lines that came.
	const unit = "  "
	var rows event.Diff
	want := gotAbove
	switch {
	case w.step == deeper:
		want += unit
	case w.step == shallower && gotAbove != "":
		want = want[:max(len(want)-len(unit), 0)]
	case w.step == shallower:
		first.Op, rows = event.Got, event.Diff{{Op: event.Want, Text: unit + previous.text}}
	}
	rows = append(rows, first)
	if between := j - above - 1; between > 0 {
		rows = append(rows, event.DiffLine{Op: event.Elided, Count: between})
	}
	rows = append(rows,
		event.DiffLine{Op: event.Want, Text: want + w.text},
		event.DiffLine{Op: event.Got, Text: got + m.out.line(j), Line: m.out.number(j)})
	return &Mismatch{
		Index: int(w.index), Diff: rows,
		Message: fmt.Sprintf("line %d is nested differently: it is %s line %d, not %s it",
			m.out.number(j), stepBetween(gotAbove, got), first.Line, w.step),
		Notes: phrase.Hints(
			"only the indentation differs; if nesting does not matter, indent all expected lines alike"),
	}
}

// An Indent is the indentation for one given line, past a margin that all share.
type Indent struct {
	At   int // as in Mismatch.Index
	Text string
}

// reindent returns the indentation that gives want the nesting of actual, which it
// must match in all else, in mode Exact. It returns none if want holds as it is,
// unless want is flat and nest asks for nesting.
func (s Scope) reindent(ctx context.Context, actual string, want Expectation, nest bool) ([]Indent, error) {
	m, err := s.newMatcher(ctx, actual, want, Options{})
	if err != nil || !m.nested && !nest {
		return nil, err
	}
	search := m.newSequenceSearch()
	if !search.search() || len(search.path) == 0 || m.nested && m.checkNesting(search.path) == nil {
		return nil, m.err
	}
	indents := make([]Indent, len(search.path))
	margin, flat := m.out.indent(int(search.path[0])), true
	for i, j := range search.path {
		indent := m.out.indent(int(j))
		indents[i], flat = Indent{int(m.wants[i].index), indent}, flat && indent == margin
		margin = margin[:commonPrefix(margin, indent)]
	}
	if flat && !m.nested {
		return nil, nil
	}
	for i := range indents {
		indents[i].Text = indents[i].Text[len(margin):]
	}
	return indents, m.err
}
