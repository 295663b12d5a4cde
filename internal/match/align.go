package match

// An alignment gives, for each expected line, the line of the output that it
// matches, or unpaired. Paired lines ascend.
type alignment []int32

const unpaired = -1

const (
	// maxTable is how many pairs of lines are compared for the best alignment.
	maxTable = 1 << 20
	// Past that, lines are paired as they come: after a difference, nearby lines
	// are tried, then far ones, while the steps last.
	nearby      = 16
	farthest    = 1 << 20
	resyncSteps = 30_000_000
)

// align pairs as many lines as it can for an exact check that failed, and leaves
// their captures in m.values. deepest is the furthest that the search came.
func (m *matcher) align(deepest []int32) alignment {
	pairs := make(alignment, len(m.wants))
	for i := range pairs {
		pairs[i] = unpaired
	}
	// The search knows best which line a shared capture should come from.
	for len(deepest) > 0 && !m.feeds(&m.wants[len(deepest)-1]) {
		deepest = deepest[:len(deepest)-1]
	}
	wants, lines := span{copy(pairs, deepest), len(m.wants)}, span{m.replay(deepest), m.out.len()}

	for wants.from < wants.to && lines.from < lines.to && !m.gapBefore(wants.from) && m.take(&m.wants[wants.from], lines.from) {
		pairs[wants.from] = int32(lines.from)
		wants.from, lines.from = wants.from+1, lines.from+1
	}
	certain := wants.from
	for wants.from < wants.to && lines.from < lines.to && !m.gapBefore(wants.to) && m.test(&m.wants[wants.to-1], lines.to-1) {
		wants.to, lines.to = wants.to-1, lines.to-1
		pairs[wants.to] = int32(lines.to)
	}
	switch cells := int64(wants.to-wants.from) * int64(lines.to-lines.from); {
	case cells > maxTable:
		m.alignGreedily(pairs, wants, lines)
	case cells > 0:
		m.alignBest(pairs, wants, lines)
	}

	// Captures had no values above. Now they get them, and some pairs may not hold.
	for i := certain; i < len(pairs) && len(m.lastUse) > 0; i++ {
		if pairs[i] != unpaired && !m.take(&m.wants[i], int(pairs[i])) {
			pairs[i] = unpaired
		}
	}
	return pairs
}

// replay makes the captures those of path, and returns the line after it.
func (m *matcher) replay(path []int32) (next int) {
	clear(m.values)
	for i, j := range path {
		if m.feeds(&m.wants[i]) {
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

// alignBest leaves the fewest expected lines unpaired, and then the fewest lines
// that no "..." absorbs.
func (m *matcher) alignBest(pairs alignment, wants, lines span) {
	const (
		pair = iota
		skipLine
		skipWant
	)
	height, width := wants.to-wants.from, lines.to-lines.from
	wantCost := int64(width) + 1
	moves := make([]byte, height*width)
	below, row := make([]int64, width+1), make([]int64, width+1)
	for y := height; y >= 0; y-- {
		lineCost := int64(1)
		if m.gapBefore(wants.from + y) {
			lineCost = 0
		}
		row[width] = int64(height-y) * wantCost
		for x := width - 1; x >= 0; x-- {
			row[x] = row[x+1] + lineCost
			if y == height {
				continue
			}
			move := byte(skipLine)
			if cost := below[x] + wantCost; cost < row[x] {
				row[x], move = cost, skipWant
			}
			if below[x+1] <= row[x] && m.test(&m.wants[wants.from+y], lines.from+x) {
				row[x], move = below[x+1], pair
			}
			moves[y*width+x] = move
		}
		below, row = row, below
	}
	for y, x := 0, 0; y < height && x < width; {
		switch moves[y*width+x] {
		case pair:
			pairs[wants.from+y] = int32(lines.from + x)
			y, x = y+1, x+1
		case skipLine:
			x++
		case skipWant:
			y++
		}
	}
}

func (m *matcher) alignGreedily(pairs alignment, wants, lines span) {
	budget := m.spent + resyncSteps + int64(len(m.out.text))/8
	open := false // a "..." has yet to find its end
	for wants.from < wants.to && lines.from < lines.to && m.err == nil {
		w := &m.wants[wants.from]
		if open = open || w.gap; open && m.spent < budget {
			j := m.bestStart(wants, lines, budget)
			if j < 0 {
				wants.from++
				continue
			}
			lines.from, open = j, false
		}
		skipWants, skipLines := 1, 1
		switch {
		case m.test(w, lines.from):
			pairs[wants.from] = int32(lines.from)
		case m.gapBefore(wants.from + 1):
			skipLines = 0
		case m.spent < budget:
			skipWants, skipLines = m.resync(wants, lines)
		}
		wants.from, lines.from = wants.from+skipWants, lines.from+skipLines
	}
}

// bestStart returns where most of the expected lines up to the next "..." match in a row, or -1.
func (m *matcher) bestStart(wants, lines span, budget int64) int {
	best, longest := -1, 0
	for j := lines.from; m.spent < budget; j++ {
		if j = m.seek(&m.wants[wants.from], j, lines.to); j < 0 {
			break
		}
		n := 1
		for ; ; n++ {
			if wants.from+n == wants.to || m.gapBefore(wants.from+n) {
				return j
			}
			if j+n == lines.to || !m.test(&m.wants[wants.from+n], j+n) {
				break
			}
		}
		if n > longest {
			best, longest = j, n
		}
	}
	return best
}

// resync returns how many lines of each side to pass over after a difference.
func (m *matcher) resync(wants, lines span) (skipWants, skipLines int) {
	for distance := 1; distance <= nearby; distance++ {
		for y := range distance + 1 {
			i, j := wants.from+y, lines.from+distance-y
			if i < wants.to && j < lines.to && m.test(&m.wants[i], j) {
				return y, distance - y
			}
		}
	}
	j, limit := m.seek(&m.wants[wants.from], lines.from+1, min(lines.to, lines.from+farthest)), wants.to
	if j >= 0 {
		limit = min(limit, wants.from+j-lines.from)
	}
	for i := wants.from + 1; i < limit; i++ {
		if m.test(&m.wants[i], lines.from) {
			return i - wants.from, 0
		}
	}
	if j >= 0 {
		return 0, j - lines.from
	}
	return 1, 1
}
