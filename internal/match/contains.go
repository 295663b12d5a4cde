package match

import (
	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/wide"
)

// manyLines is the count from which an index of the output's lines is faster than a scan.
const manyLines = 64

func (m *matcher) checkContains() explanation {
	n := m.out.len()
	var whole map[string]bool
	if len(m.wants) > manyLines {
		whole = m.wholeLines()
	}
	groups := m.linkedGroups()
	last := 0
	for i := range m.wants {
		w := &m.wants[i]
		switch {
		case groups[i] != nil:
			if b := m.newCaptureSearch(groups[i], func() bool { return true }); !b.search(0) {
				return b.explain
			}
		case len(w.needs()) > 0 || m.capturesForLater(w): // checked with its group
		case w.template == nil && whole[w.text]:
		default:
			// Expected lines tend to come in order, but a capture is of the first match.
			if w.template != nil && len(w.template.binds) > 0 {
				last = 0
			}
			j := m.seek(w, last, n)
			if j < 0 {
				j = m.seek(w, 0, last)
			}
			if j < 0 {
				return func() *Mismatch { return m.explainMissing(i) }
			}
			m.take(w, j)
			last = j
		}
	}
	return nil
}

// wholeLines reports for each expected text whether it is a whole line of the output.
func (m *matcher) wholeLines() map[string]bool {
	whole := make(map[string]bool, len(m.wants))
	for _, w := range m.wants {
		whole[w.text] = false
	}
	for j := 0; j < m.out.len() && m.spend(mapCost); j++ {
		if found, wanted := whole[m.out.line(j)]; wanted && !found {
			whole[m.out.line(j)] = true
		}
	}
	return whole
}

// linkedGroups partitions the expected lines that share captures into independent groups, keyed by their first line.
func (m *matcher) linkedGroups() map[int][]int {
	if len(m.lastUse) == 0 {
		return nil
	}
	parent := make([]int, len(m.wants))
	binder := map[string]int{}
	for i, w := range m.wants {
		parent[i] = i
		if w.template == nil {
			continue
		}
		for _, name := range w.template.binds {
			binder[name] = i
		}
		for _, name := range w.template.needs {
			a, b := root(parent, i), root(parent, binder[name])
			parent[max(a, b)] = min(a, b)
		}
	}
	groups := map[int][]int{}
	for i := range m.wants {
		if w := &m.wants[i]; len(w.needs()) > 0 || m.capturesForLater(w) {
			groups[root(parent, i)] = append(groups[root(parent, i)], i)
		}
	}
	return groups
}

// checkAbsent searches the raw text, and then the text without escape codes and other invisible bytes.
func (m *matcher) checkAbsent() explanation {
	if explain := m.findAny(); explain != nil {
		return explain
	}
	visible := ansi.Visible(wide.Narrow(m.out.text))
	if len(visible) == len(m.out.text) {
		return nil
	}
	m.out = newOutput(visible, m.Strict)
	explain := m.findAny()
	if explain == nil {
		return nil
	}
	return func() *Mismatch {
		mismatch := explain()
		mismatch.Notes = append(mismatch.Notes,
			phrase.Hint("the line is shown without the escape codes or other bytes that hide this text"))
		return mismatch
	}
}

func (m *matcher) findAny() explanation {
	searched := map[string]bool{}
	for i := range m.wants {
		w := &m.wants[i]
		if searched[w.text] {
			continue
		}
		// Skipping first avoids compiling most patterns.
		if j := m.seek(w, m.skip(w, 0, m.out.len()), m.out.len()); j >= 0 {
			return func() *Mismatch { return m.explainPresent(i, j) }
		}
		searched[w.text] = true
	}
	return nil
}
