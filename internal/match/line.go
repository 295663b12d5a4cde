package match

import (
	"slices"
	"strings"
)

// test reports whether w matches line j. It leaves the captures unchanged.
func (m *matcher) test(w *wanted, j int) bool {
	return m.matchText(w, j, false) && m.newlineMatches(w, j)
}

// take reports whether w matches line j, and stores the captures if so.
func (m *matcher) take(w *wanted, j int) bool {
	return m.newlineMatches(w, j) && m.matchText(w, j, true)
}

// newlineMatches reports whether w and line j agree about the final newline, where that counts.
func (m *matcher) newlineMatches(w *wanted, j int) bool {
	switch {
	case m.Strict && m.Mode == Exact:
		return w.newline != m.out.unterminated(j)
	case m.Strict && m.Mode == Ordered:
		return !w.newline || !m.out.unterminated(j)
	}
	return true
}

func (m *matcher) matchText(w *wanted, j int, keep bool) bool {
	if w.template == nil {
		line := m.out.line(j)
		if m.partial {
			return m.spend(1+len(line)/32) && strings.Contains(line, w.text)
		}
		return m.spend(1) && line == w.text
	}
	s := m.bind(w.template)
	if s.impossible {
		return false
	}
	if m.matchBound(w, s, m.lineFor(s, j), keep) {
		return true
	}
	for _, variant := range s.variants {
		if m.matchBound(w, variant, m.lineFor(variant, j), keep) {
			return true
		}
	}
	return false
}

// lineFor returns line j, with as much of its trimmed whitespace as s quotes at its edges.
func (m *matcher) lineFor(s *boundLine, j int) string {
	if s.lead == 0 && s.trail == 0 {
		return m.out.line(j)
	}
	if m.partial {
		all := len(m.out.text)
		return m.out.padded(j, min(s.lead, 1)*all, min(s.trail, 1)*all)
	}
	return m.out.padded(j, s.lead, s.trail)
}

// matchBound matches s against line. It compares literal text as bytes and leaves only the holes to regular
// expressions, so lines that differ only in their text share the compiled ones.
func (m *matcher) matchBound(w *wanted, s *boundLine, line string, keep bool) bool {
	keep = keep && s.captures
	if !m.spend(2) {
		return false
	}
	if m.partial {
		if len(s.middle) == 0 {
			return m.spend(len(line)/32) && strings.Contains(line, s.prefix)
		}
		return m.containsTexts(s.pieces, line) && m.run(w, s, line, 0, keep) != nil
	}
	if len(s.middle) == 0 {
		return line == s.prefix
	}
	middle, ok := strings.CutPrefix(line, s.prefix)
	if ok {
		middle, ok = strings.CutSuffix(middle, s.suffix)
	}
	switch {
	case !ok || !m.containsTexts(s.middle, middle):
		return false
	case s.contextual:
		return m.run(w, s, line, 0, keep) != nil
	case len(s.middle) == 1:
		ok = m.matchHole(s.middle[0], middle)
		if ok && keep {
			m.values[s.middle[0].capture] = middle
		}
		return ok
	case !keep && m.matchesFirstSplit(s.middle, middle):
		return true
	}
	return m.run(w, s, middle, 0, keep) != nil
}

func (m *matcher) matchHole(hole piece, text string) bool {
	return strings.HasPrefix(text, hole.expr.prefix) && m.spend(regexpCost+len(text)) && hole.expr.matches(text)
}

// containsTexts reports whether the texts among pieces occur in line, in order.
func (m *matcher) containsTexts(pieces []piece, line string) bool {
	for _, p := range pieces {
		if p.isHole() {
			continue
		}
		m.spend(1 + len(line)/32)
		var found bool
		if _, line, found = strings.Cut(line, p.text); !found {
			return false
		}
	}
	return true
}

// matchesFirstSplit reports whether the holes match when each ends at the first
// occurrence of the text after it. If not, another split may still do.
func (m *matcher) matchesFirstSplit(pieces []piece, line string) bool {
	for ; len(pieces) > 1; pieces = pieces[2:] {
		if pieces[1].isHole() {
			return false
		}
		value, rest, found := strings.Cut(line, pieces[1].text)
		if !found || !m.matchHole(pieces[0], value) {
			return false
		}
		line = rest
	}
	return m.matchHole(pieces[0], line)
}

// run applies the program of s to text, and returns the bounds of a match or nil.
func (m *matcher) run(w *wanted, s *boundLine, text string, from int, keep bool) []int {
	if s.program == nil {
		pieces := s.middle
		if m.partial || s.contextual {
			pieces = s.pieces
		}
		p := assemble(pieces)
		m.spend(regexpCost * len(p.source))
		if err := p.compile(m.scope.Library, !m.partial); err != nil {
			m.fail(&PatternError{Index: int(w.index), Message: err.Error()})
			return nil
		}
		s.program = p
	}
	var bounds []int
	if s.program.backrefs != nil {
		bounds = s.program.findWithBackrefs(&m.meter, text, from, !m.partial)
	} else if bounds = s.program.find(text, from); bounds != nil {
		m.spend(regexpCost + bounds[1] - from)
	} else {
		m.spend(regexpCost + len(text) - from)
	}
	if bounds != nil && keep {
		s.program.store(m.values, text, bounds)
	}
	return bounds
}

// skip returns the first of the lines [from, to) that w might match, or to.
func (m *matcher) skip(w *wanted, from, to int) int {
	if from >= to {
		return to
	}
	if lines, known := m.candidates(w); known {
		if k, _ := slices.BinarySearch(lines, int32(from)); k < len(lines) && m.spend(2) {
			return min(int(lines[k]), to)
		}
		return to
	}
	needle := w.text
	if w.template != nil {
		needle = m.bind(w.template).needle
	}
	j := m.out.indexLine(needle, from, to)
	if !m.spend(2 + int(m.out.starts[j]-m.out.starts[from])/32) {
		return to
	}
	return j
}

// seek returns the first of the lines [from, to) that w matches, or -1.
func (m *matcher) seek(w *wanted, from, to int) int {
	for j := from; j < to; j = m.skip(w, j+1, to) {
		if m.test(w, j) {
			return j
		}
	}
	return -1
}
