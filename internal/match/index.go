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

// A lineIndex maps an expected line to the output lines that contain its rarest literal set, in order. Only those can
// match it. Without the index, m searches of n lines cost m times n.
type lineIndex map[*wanted][]int32

// candidates returns the only lines that w may match. known is false if there is no index yet, or w has no literal that
// narrows the search.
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
	literals := make([][][]int32, len(m.wants))
	for i := range m.wants {
		for _, c := range m.literalsOf(&m.wants[i]) {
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
			literals[i] = append(literals[i], either)
		}
	}
	m.out.index = make(lineIndex, len(m.wants))
	postings := m.postings(needles)
	if postings == nil {
		return
	}
	count := func(either []int32) (n int) {
		for _, id := range either {
			n += len(postings[id])
		}
		return n
	}
	for i, options := range literals {
		if len(options) == 0 {
			continue
		}
		rarest := slices.MinFunc(options, func(a, b []int32) int { return count(a) - count(b) })
		if len(rarest) == 1 {
			m.out.index[&m.wants[i]] = postings[rarest[0]]
		} else if count(rarest) <= manyLines { // a merged list is not shared
			var lines []int32
			for _, id := range rarest {
				lines = append(lines, postings[id]...)
			}
			slices.Sort(lines)
			m.out.index[&m.wants[i]] = slices.Compact(lines)
		}
	}
}

// postings returns for each needle the lines that contain it. It returns nil if they are too many or the check has
// stopped.
func (m *matcher) postings(needles []string) [][]int32 {
	if len(needles) == 0 {
		return nil
	}
	a, shorter := newAutomaton(needles)
	postings, latest := make([][]int32, len(needles)), slices.Repeat([]int32{-1}, len(needles))
	room := maxHitsPerByte * len(m.out.text)
	for j := range int32(m.out.len()) {
		line, node := m.out.untrimmed(int(j)), int32(0)
		for at := range len(line) {
			node = a.next(node, lower(line[at]))
			// If a needle is already recorded for this line, so are its suffixes.
			for id := a.nodes[node].needle; id >= 0 && latest[id] != j; id = shorter[id] {
				postings[id], latest[id] = append(postings[id], j), j
				room--
			}
		}
		if room < 0 || !m.spend(1+len(line)/32) {
			return nil
		}
	}
	return postings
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
