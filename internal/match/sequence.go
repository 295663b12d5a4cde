package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/match/explain"
)

// A sequenceSearch places the expected lines in order, each as early as it can,
// and backtracks when a later one finds no place.
type sequenceSearch struct {
	*matcher
	path         []int32 // the line that each placed expected line took
	anchoredFrom int     // the expected lines from this one on must be the output's last lines
	shared       []sharedName
	failed       map[attempt]span

	nesting bool // a line must be indented as expected, too

	// deepest is the longest path so far. Its first common entries equal path's.
	deepest []int32
	common  int
}

// A sharedName is a capture that the expected lines after bound, up to lastUse, depend on.
type sharedName struct {
	name           string
	bound, lastUse int
}

// An attempt is the key under which a failure is memoized: an expected line, the values of the captures that later
// lines use, and the previous line's indentation if nesting is checked.
type attempt struct {
	i      int
	values string
	indent string
}

// A span is a range of lines, or of slots.
type span = explain.Span

func (m *matcher) newSequenceSearch() *sequenceSearch {
	s := &sequenceSearch{
		matcher: m, path: make([]int32, 0, len(m.wants)), anchoredFrom: len(m.wants), failed: map[attempt]span{},
	}
	if m.Mode == Exact && m.hasGap && !m.openEnd {
		for s.anchoredFrom--; !m.wants[s.anchoredFrom].gap; {
			s.anchoredFrom--
		}
	}
	for i := 0; len(m.lastUse) > 0 && i < len(m.wants); i++ {
		if w := &m.wants[i]; m.capturesForLater(w) {
			for _, name := range w.template.binds {
				s.shared = append(s.shared, sharedName{name, i, m.lastUse[name]})
			}
		}
	}
	return s
}

func (m *matcher) checkSequence() explanation {
	s := m.newSequenceSearch()
	switch {
	case s.search():
		return m.checkNesting(s.path)
	case m.Mode == Ordered:
		return func() *Mismatch { return m.explainOrdered(s.deepest) }
	}
	return func() *Mismatch { return m.explainExact(m.align(s.deepest)) }
}

// allowedLines returns the lines that the next expected line may match, given those placed so far.
func (s *sequenceSearch) allowedLines() span {
	i, n := len(s.path), s.out.len()
	from := 0
	if i > 0 {
		from = int(s.path[i-1]) + 1
	}
	switch {
	case i == s.anchoredFrom:
		if only := n - (len(s.wants) - i); only >= from {
			return span{From: only, To: only + 1}
		}
		return span{From: n, To: n}
	case s.wants[i].gap, s.Mode == Ordered && (i == 0 || s.Window == 0):
		return span{From: from, To: n}
	case s.Mode == Ordered:
		return span{From: from, To: from + min(s.Window, n-from)}
	}
	return span{From: from, To: min(from+1, n)}
}

func (s *sequenceSearch) search() bool {
	resume := 0 // the next expected line has tried the lines before this one
	for len(s.path) < len(s.wants) {
		reach := s.allowedLines()
		if j := s.place(max(reach.From, resume), reach.To); j >= 0 {
			s.path, resume = append(s.path, int32(j)), 0
			continue
		}
		if len(s.path) > len(s.deepest) {
			s.deepest, s.common = append(s.deepest[:s.common], s.path[s.common:]...), len(s.path)
		}
		if resume = s.backtrack(reach); resume < 0 || s.err != nil {
			return false
		}
	}
	// With a "...", allowedLines has already tied the last line to the end of the output.
	if s.Mode == Exact && !s.hasGap && s.out.len() > len(s.wants) {
		s.deepest = s.path
		return false
	}
	return true
}

// place returns the first of the lines [from, to) that the next expected line
// matches and is not known to fail on, or -1.
func (s *sequenceSearch) place(from, to int) int {
	w := &s.wants[len(s.path)]
	if len(s.failed) > 0 && s.hasChoice() {
		if known := s.failed[s.attempt()]; known.From <= from && from < known.To {
			from = known.To
		} else if known.From < to && to <= known.To {
			to = known.From
		}
	}
	for j := from; j < to; j = s.skip(w, j+1, to) {
		if (!s.nesting || s.nests(s.path, j)) && s.take(w, j) {
			return j
		}
	}
	return -1
}

// backtrack records that the next expected line fails on every line in tried. It
// returns the line from which an earlier one should try again, or -1.
func (s *sequenceSearch) backtrack(tried span) int {
	// Where no later line helps, moving the expected line before it later helps
	// only if that changes a capture or the indentation.
	if len(s.path) == s.anchoredFrom {
		tried.To = s.out.len()
	}
	for s.spend(1) {
		s.remember(tried)
		i := len(s.path) - 1
		if i < 0 {
			break
		}
		j := int(s.path[i])
		s.path, s.common = s.path[:i], min(s.common, i)
		if tried.To < s.out.len() || s.nesting || s.capturesForLater(&s.wants[i]) {
			return j + 1
		}
		tried.From = s.allowedLines().From
	}
	return -1
}

// hasChoice reports whether the next expected line may take more than one line.
// If not, retrying it is cheaper than memoizing its failure.
func (s *sequenceSearch) hasChoice() bool { return s.Mode == Ordered || s.wants[len(s.path)].gap }

func (s *sequenceSearch) remember(tried span) {
	if !s.hasChoice() || len(s.shared) == 0 && !s.nesting && tried.To == s.out.len() {
		return
	}
	if len(s.failed) > maxMemoized {
		maps.DeleteFunc(s.failed, func(key attempt, _ span) bool { return key.values != "" })
		if len(s.failed) > maxMemoized/2 {
			clear(s.failed)
		}
	}
	key := s.attempt()
	if known, ok := s.failed[key]; ok && known.From <= tried.To && tried.From <= known.To {
		tried = span{From: min(known.From, tried.From), To: max(known.To, tried.To)}
	}
	s.failed[key] = tried
}

// maxMemoized bounds the search's memory. Dropping entries costs only time.
const maxMemoized = 1 << 20

func (s *sequenceSearch) attempt() attempt {
	i := len(s.path)
	bound, _ := slices.BinarySearchFunc(s.shared, i, func(n sharedName, i int) int { return n.bound - i })
	var values strings.Builder
	for _, shared := range s.shared[:bound] {
		if i <= shared.lastUse {
			values.WriteString(s.values[shared.name])
			values.WriteByte('\n')
		}
	}
	s.spend(4*mapCost + bound/4 + values.Len())
	key := attempt{i: i, values: values.String()}
	if s.nesting && s.wants[i].step != anyStep {
		key.indent = s.out.indent(int(s.path[i-1]))
	}
	return key
}
