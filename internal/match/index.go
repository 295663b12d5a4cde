package match

import "slices"

const (
	// The index costs about this many steps for each byte of the output and for each expected line.
	// It is made once as many have gone into searching without it.
	indexStepsPerByte = 2
	indexStepsPerLine = 100
	// maxNeedle bounds the bytes of one text that the index looks for.
	maxNeedle = 512
	// maxHitsPerByte bounds the index's memory.
	maxHitsPerByte = 2
)

// A lineIndex gives expected lines the few lines of the output that hold their rarest clue, in
// order, and so may match. It keeps many searches of a long output from costing their product.
type lineIndex map[*wanted][]int32

// candidates returns the only lines that w may match. known is false if there is no
// index yet, or w has no clue that narrows the search.
func (m *matcher) candidates(w *wanted) (lines []int32, known bool) {
	if m.out.index == nil && len(m.wants) > manyLines && m.Mode != Exact &&
		m.spent > int64(indexStepsPerByte*len(m.out.text)+indexStepsPerLine*len(m.wants)) {
		m.makeIndex()
	}
	lines, known = m.out.index[w]
	return lines, known
}

func (m *matcher) makeIndex() {
	ids, needles := make(map[string]int32, len(m.wants)), make([]string, 0, len(m.wants))
	clues := make([][][]int32, len(m.wants))
	for i := range m.wants {
		for _, c := range m.cluesTo(&m.wants[i]) {
			either := make([]int32, len(c))
			for k, text := range c {
				text = LowerASCII(text[:min(len(text), maxNeedle)])
				id, seen := ids[text]
				if !seen {
					id = int32(len(needles))
					ids[text], needles = id, append(needles, text)
				}
				either[k] = id
			}
			clues[i] = append(clues[i], either)
		}
	}
	m.out.index = make(lineIndex, len(m.wants))
	holders := m.holders(needles)
	if holders == nil {
		return
	}
	count := func(either []int32) (n int) {
		for _, id := range either {
			n += len(holders[id])
		}
		return n
	}
	for i, options := range clues {
		if len(options) == 0 {
			continue
		}
		rarest := slices.MinFunc(options, func(a, b []int32) int { return count(a) - count(b) })
		if len(rarest) == 1 {
			m.out.index[&m.wants[i]] = holders[rarest[0]]
		} else if count(rarest) <= manyLines { // a merged list is not shared
			var lines []int32
			for _, id := range rarest {
				lines = append(lines, holders[id]...)
			}
			slices.Sort(lines)
			m.out.index[&m.wants[i]] = slices.Compact(lines)
		}
	}
}

// holders returns for each needle the lines that hold it, or nil if they are too many or the check has stopped.
func (m *matcher) holders(needles []string) [][]int32 {
	if len(needles) == 0 {
		return nil
	}
	a, shorter := newAutomaton(needles)
	holders, latest := make([][]int32, len(needles)), slices.Repeat([]int32{-1}, len(needles))
	room := maxHitsPerByte * len(m.out.text)
	for j := range int32(m.out.len()) {
		line, node := m.out.untrimmed(int(j)), int32(0)
		for at := range len(line) {
			node = a.next(node, lower(line[at]))
			// A needle that this line is known to hold has brought its suffixes along.
			for id := a.nodes[node].needle; id >= 0 && latest[id] != j; id = shorter[id] {
				holders[id], latest[id] = append(holders[id], j), j
				room--
			}
		}
		if room < 0 || !m.spend(1+len(line)/32) {
			return nil
		}
	}
	return holders
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// LowerASCII folds the case of ASCII letters only. Unlike strings.ToLower, it changes no offset.
func LowerASCII(text string) string {
	lowered := []byte(text)
	for i, b := range lowered {
		lowered[i] = lower(b)
	}
	return string(lowered)
}
