package match

import "github.com/starcheck/starcheck/internal/match/explain"

// Bounds on the search for matching lines after a difference. An update needs every
// difference, and gets the maximum. A report shows only the first ones, and gets a budget by size.
const (
	minResyncSteps     = 1_000_000
	maxResyncSteps     = 30_000_000
	resyncStepsPerLine = 50
)

// align pairs as many lines as it can for an exact check that failed, and leaves their captures in m.values. deepest is
// the longest path that the search found.
func (m *matcher) align(deepest []int32) explain.Alignment {
	pairs := explain.NewAlignment(len(m.wants))
	// Keep the search's pairs up to the last line that binds a capture for later lines.
	for len(deepest) > 0 && !m.capturesForLater(&m.wants[len(deepest)-1]) {
		deepest = deepest[:len(deepest)-1]
	}
	i, j := copy(pairs, deepest), m.replay(deepest)
	for ; i < len(pairs) && j < m.out.len() && !m.gapBefore(i) && m.take(&m.wants[i], j); i, j = i+1, j+1 {
		pairs[i] = int32(j)
	}
	steps := int64(maxResyncSteps)
	if !m.revising {
		steps = min(steps, minResyncSteps+resyncStepsPerLine*int64(len(m.wants)+m.out.len()))
	}
	budget := m.spent + steps + int64(len(m.out.text))/8
	aligner := explain.Aligner{
		Matches:   func(i, j int) bool { return m.err == nil && m.test(&m.wants[i], j) },
		Seek:      func(i, from, to int) int { return m.seek(&m.wants[i], from, to) },
		CanSearch: func() bool { return m.err == nil && m.spent < budget },
		Gap:       m.gapBefore,
	}
	aligner.Fill(pairs, span{From: i, To: len(pairs)}, span{From: j, To: m.out.len()})

	// The aligner let unbound captures match anything. Binding them may undo some pairs.
	for ; i < len(pairs) && len(m.lastUse) > 0; i++ {
		if pairs[i] != explain.Unpaired && !m.take(&m.wants[i], int(pairs[i])) {
			pairs[i] = explain.Unpaired
		}
	}
	return pairs
}

// replay sets the captures to those of path, and returns the index of the line after it.
func (m *matcher) replay(path []int32) (next int) {
	clear(m.values)
	for i, j := range path {
		if m.capturesForLater(&m.wants[i]) {
			m.take(&m.wants[i], int(j))
		}
		next = int(j) + 1
	}
	return next
}

// gapBefore reports whether "..." precedes the expected line i, or the end.
func (m *matcher) gapBefore(i int) bool {
	if i == len(m.wants) {
		return m.openEnd
	}
	return m.wants[i].gap
}

// hunks returns the differences in an alignment that no "..." accounts for.
func (m *matcher) hunks(pairs explain.Alignment) (hunks []explain.Hunk) {
	for _, h := range pairs.Hunks(m.out.len()) {
		hunks = m.splitAtGaps(hunks, h)
	}
	return hunks
}

// splitAtGaps appends h without the lines that a "..." in it absorbs. An expected line next to a paired one is set
// against the adjacent output line, and any other against the most similar line.
func (m *matcher) splitAtGaps(hunks []explain.Hunk, h explain.Hunk) []explain.Hunk {
	add := func(wants, lines span) { hunks = append(hunks, explain.Hunk{Wants: wants, Lines: lines}) }
	first, last := h.Wants.From, h.Wants.To
	for first <= last && !m.gapBefore(first) {
		first++
	}
	if first > last {
		return append(hunks, h)
	}
	for !m.gapBefore(last) {
		last--
	}
	free := h.Lines
	free.From = min(free.To, free.From+first-h.Wants.From)
	free.To = max(free.From, free.To-(h.Wants.To-last))
	if first > h.Wants.From {
		add(span{From: h.Wants.From, To: first}, span{From: h.Lines.From, To: free.From})
	}
	for i := first; i < last; i++ {
		facing := span{From: free.From, To: free.From}
		if len(hunks) < explain.Context || m.revising {
			if j := m.nearest(&m.wants[i], free, nil); j >= 0 {
				facing = span{From: j, To: j + 1}
			}
		}
		add(span{From: i, To: i + 1}, facing)
		free.From = facing.To
	}
	if last < h.Wants.To {
		add(span{From: last, To: h.Wants.To}, span{From: free.To, To: h.Lines.To})
	}
	return hunks
}
