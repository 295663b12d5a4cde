package match

import (
	"maps"
	"slices"
)

func (m *matcher) checkUnordered() explanation {
	all := make([]int, len(m.wants))
	for i := range all {
		all[i] = i
	}
	// With no values yet, a reused capture matches anything: what fails now fails for all values.
	p := m.pair(all, make([]bool, m.out.len()))
	if !p.complete() {
		return p.explain
	}
	if len(m.lastUse) > 0 {
		if explain := m.pairWithCaptures(all); explain != nil {
			return explain
		}
	} else {
		p.capture()
	}
	if last := len(m.wants) - 1; m.Strict && !m.hasGap && m.wants[last].newline == m.out.unterminated(last) {
		return m.explainFinalNewline
	}
	return nil
}

func (m *matcher) pairWithCaptures(all []int) explanation {
	others := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return m.capturesForLater(&m.wants[i]) })
	taken := make([]bool, m.out.len())
	var first *pairing
	var firstValues map[string]string
	b := m.newCaptureSearch(all, func() bool {
		p := m.pair(others, slices.Clone(taken))
		if p.complete() {
			p.capture()
			return true
		}
		if first == nil {
			first, firstValues = p, maps.Clone(m.values)
		}
		return false
	})
	b.taken = taken
	switch {
	case b.search(0):
		return nil
	case first == nil:
		return b.explain
	}
	m.values = firstValues
	return first.explain
}
