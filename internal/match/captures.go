package match

import (
	"maps"
	"strings"
)

// A captureSearch backtracks over the values of shared captures, in the modes where lines have no order. It assigns an
// output line to each binder: an expected line whose capture a later one uses.
type captureSearch struct {
	*matcher
	binders []int
	users   [][]int // for each binder, the lines whose captures are all known once it has matched
	taken   []bool  // by line of the output; nil if expected lines may share a line
	finish  func() bool

	// The deepest failure: its depth, its expected line, and the captures at that point.
	depth       int
	fault       int
	faultValues map[string]string
}

// newCaptureSearch prepares a search over the expected lines in members, in order.
func (m *matcher) newCaptureSearch(members []int, finish func() bool) *captureSearch {
	b := &captureSearch{matcher: m, finish: finish, depth: -1}
	binderOf := map[string]int{}
	for _, i := range members {
		w := &m.wants[i]
		if m.capturesForLater(w) {
			for _, name := range w.template.binds {
				binderOf[name] = len(b.binders)
			}
			b.binders, b.users = append(b.binders, i), append(b.users, nil)
		} else if len(w.needs()) > 0 {
			last := 0
			for _, name := range w.needs() {
				last = max(last, binderOf[name])
			}
			b.users[last] = append(b.users[last], i)
		}
	}
	return b
}

// search places the binders from the kth on.
func (b *captureSearch) search(k int) bool {
	if k == len(b.binders) {
		return b.finish()
	}
	w, n := &b.wants[b.binders[k]], b.out.len()
	tried := map[string]bool{}
	for j := b.skip(w, 0, n); j < n; j = b.skip(w, j+1, n) {
		for b.taken != nil && j < n && b.taken[j] && b.spend(1) {
			j++
		}
		if j == n || !b.take(w, j) {
			continue
		}
		for more := b.laterMatches(w, j); ; {
			if key := b.stateKey(w, j); !tried[key] {
				if b.try(k, j) {
					return true
				}
				tried[key] = true
			}
			if !b.spend(mapCost) || !more() {
				break
			}
		}
	}
	if len(tried) == 0 {
		b.deadEnd(2*k, b.binders[k])
	}
	return false
}

// stateKey returns a key that is equal for two matches if the rest of the search would be the same after both.
func (b *captureSearch) stateKey(w *wanted, j int) string {
	if b.taken != nil {
		return b.out.untrimmed(j)
	}
	var key strings.Builder
	for _, name := range w.template.binds {
		key.WriteString(b.values[name] + "\n")
	}
	return key.String()
}

// laterMatches returns a function that takes the captures of the next match of
// w within line j, after the first, and reports whether there was one.
func (b *captureSearch) laterMatches(w *wanted, j int) func() bool {
	s := b.bind(w.template)
	line := b.lineFor(s, j)
	var bounds []int
	return func() bool {
		if !b.partial {
			return false
		}
		if bounds == nil {
			bounds = b.run(w, s, line, 0, false)
		}
		if bounds == nil || after(line, bounds) >= len(line) {
			return false
		}
		bounds = b.run(w, s, line, after(line, bounds), true)
		return bounds != nil
	}
}

// try continues the search with binder k matched to line j.
func (b *captureSearch) try(k, j int) bool {
	for _, i := range b.users[k] {
		found := b.seek(&b.wants[i], 0, b.out.len())
		if found < 0 {
			b.deadEnd(2*k+1, i)
			return false
		}
		b.take(&b.wants[i], found)
	}
	if b.taken == nil {
		return b.search(k + 1)
	}
	b.taken[j] = true
	b.taken[j] = b.search(k + 1)
	return b.taken[j]
}

// deadEnd records that expected line i found no match, if no failure so far was deeper.
func (b *captureSearch) deadEnd(depth, i int) {
	if depth > b.depth || depth == b.depth && i > b.fault {
		b.depth, b.fault, b.faultValues = depth, i, maps.Clone(b.values)
	}
}

func (b *captureSearch) explain() *Mismatch {
	b.values = b.faultValues
	return b.explainMissing(b.fault)
}
