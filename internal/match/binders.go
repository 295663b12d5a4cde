package match

import (
	"maps"
	"strings"
)

// A binderSearch tries values for shared captures where lines have no order.
// It gives each binder, an expected line whose capture a later one uses, a line
// to take its values from.
type binderSearch struct {
	*matcher
	binders []int
	users   [][]int // for each binder, the other lines that it gives their last value
	taken   []bool  // by line, if a line serves only one expected line
	finish  func() bool

	// The dead end that came after the most binders.
	depth  int
	fault  int
	stated map[string]string
}

// newBinderSearch prepares a search over the expected lines in members, in order.
func (m *matcher) newBinderSearch(members []int, finish func() bool) *binderSearch {
	b := &binderSearch{matcher: m, finish: finish, depth: -1}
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
func (b *binderSearch) search(k int) bool {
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
			if key := b.choice(w, j); !tried[key] {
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

// choice returns a key that is equal for matches after which the search goes the same way.
func (b *binderSearch) choice(w *wanted, j int) string {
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
func (b *binderSearch) laterMatches(w *wanted, j int) func() bool {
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

func (b *binderSearch) try(k, j int) bool {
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

func (b *binderSearch) deadEnd(depth, i int) {
	if depth > b.depth || depth == b.depth && i > b.fault {
		b.depth, b.fault, b.stated = depth, i, maps.Clone(b.values)
	}
}

func (b *binderSearch) explain() *Mismatch {
	b.values = b.stated
	return b.explainMissing(b.fault)
}
