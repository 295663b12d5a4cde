package match

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A pairing is a maximum bipartite matching of expected lines with output lines. Its edges are computed on demand.
type pairing struct {
	*matcher
	taken   []bool // by line of the output
	missing []int  // the expected lines that got none

	// Expected lines with patterns (claims) compete for the remaining lines of the output (slots).
	slots    []slot
	nextFree []int32 // a union-find forest that gives the first free slot at or after each
	claims   []claim
}

// A slot is an output line that patterns compete for.
type slot struct {
	text    string
	line    int32
	owner   int32 // a claim, or -1
	visited int32 // the latest augmenting search that reached it
	via     int32 // the claim from which that search came
}

// A claim is an expected line that competes for a slot.
type claim struct {
	i     int
	class *class
	slot  int32 // or -1
}

// A class is the search state that identical expected lines share.
type class struct {
	w        *wanted
	prefix   string  // of every line that it matches
	weight   int     // bytes of text: the more, the fewer lines it is likely to match
	slots    []int32 // the slots that it may match, in order; sampled, freeFrom and scanned index it
	estimate int     // an estimate of how many of them it matches
	sampled  int     // where sampling found a match; the next free slot from there is tried first
	freeFrom int     // no free slot before this one matches
	scanned  int     // matches is complete up to here
	matches  []int32 // the slots known to match
	visited  int32
}

// pair pairs the expected lines in members with the lines not yet taken.
func (m *matcher) pair(members []int, taken []bool) *pairing {
	p := &pairing{matcher: m, taken: taken}
	p.spend(mapCost*len(members) + len(taken)/8)
	classes := p.claim(p.pairTexts(members))
	if len(classes) > 0 {
		p.makeSlots(classes)
		p.pairClaims()
	}
	slices.Sort(p.missing)
	return p
}

func (p *pairing) complete() bool {
	return len(p.missing) == 0 && (p.hasGap || len(p.wants) == p.out.len())
}

// pairTexts pairs each expected line that has no pattern with an equal line, which
// never makes the matching smaller. It returns the other members.
func (p *pairing) pairTexts(members []int) (rest []int) {
	if p.quotedSpace {
		return members
	}
	waiting, left := make(map[string]int32, len(members)), 0
	for _, i := range members {
		if w := &p.wants[i]; w.template == nil {
			waiting[w.text]++
			left++
		} else {
			rest = append(rest, i)
		}
	}
	for j := 0; j < p.out.len() && left > 0 && p.spend(mapCost); j++ {
		if line := p.out.line(j); !p.taken[j] && waiting[line] > 0 {
			waiting[line]--
			p.taken[j] = true
			left--
		}
	}
	for k := len(members) - 1; left > 0; k-- {
		if w := &p.wants[members[k]]; w.template == nil && waiting[w.text] > 0 {
			waiting[w.text]--
			p.missing = append(p.missing, members[k])
			left--
		}
	}
	return rest
}

// claim makes a claim for each member, and returns their classes.
func (p *pairing) claim(members []int) (classes []*class) {
	type key struct {
		text  string
		needs int // the same text means more once a name in it has been captured
	}
	known := make(map[key]*class, len(members))
	p.claims = make([]claim, 0, len(members))
	for _, i := range members {
		w := &p.wants[i]
		k := known[key{w.text, len(w.needs())}]
		if k == nil {
			k = p.newClass(w)
			known[key{w.text, len(w.needs())}], classes = k, append(classes, k)
		}
		p.claims = append(p.claims, claim{i: i, class: k, slot: -1})
	}
	return classes
}

func (p *pairing) newClass(w *wanted) *class {
	if w.template == nil {
		return &class{w: w, prefix: w.text, weight: len(w.text)}
	}
	s := p.bind(w.template)
	k := &class{w: w, prefix: s.prefix}
	if len(s.middle) > 0 && s.middle[0].expr != nil {
		k.prefix += s.middle[0].expr.prefix
	}
	if s.lead > 0 || s.trail > 0 || len(s.variants) > 0 {
		k.prefix = strings.TrimSpace(s.prefix)
	}
	for _, next := range s.pieces {
		k.weight += len(next.text)
	}
	k.weight = max(k.weight, len(k.prefix))
	return k
}

// makeSlots makes slots of the free lines, and gives each class its candidates among them.
func (p *pairing) makeSlots(classes []*class) {
	n := p.out.len()
	var lines []int
	if len(classes) <= manyLines && n > manyLines*len(p.claims) {
		// Once a class matches as many lines as there are claims, further matches cannot be needed.
		for _, k := range classes {
			for j, found := -1, 0; found < len(p.claims); {
				if j = p.seek(k.w, j+1, n); j < 0 {
					break
				}
				if !p.taken[j] {
					lines = append(lines, j)
					found++
				}
			}
		}
		slices.Sort(lines)
		lines = slices.Compact(lines)
	} else {
		for j, taken := range p.taken {
			if !taken {
				lines = append(lines, j)
			}
		}
	}
	p.slots = make([]slot, len(lines))
	for at, j := range lines {
		p.slots[at] = slot{text: p.out.line(j), line: int32(j), owner: -1}
	}
	all := make([]int32, len(lines)+1)
	for at := range all {
		all[at] = int32(at)
	}
	p.nextFree = slices.Clone(all)
	for _, k := range classes {
		k.slots = all[:len(lines)]
	}
	// A few patterns take their lines in the order they came, which is what a reader expects of captures.
	if len(classes) <= manyLines || !p.spend(mapCost*len(lines)) {
		return
	}
	slices.SortFunc(p.slots, func(a, b slot) int {
		return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.line, b.line))
	})
	for _, k := range classes {
		from := sort.Search(len(p.slots), func(at int) bool { return p.slots[at].text >= k.prefix })
		count := sort.Search(len(p.slots)-from, func(at int) bool {
			return !strings.HasPrefix(p.slots[from+at].text, k.prefix)
		})
		k.slots = all[from : from+count]
	}
	p.narrow(classes)
	for _, k := range classes {
		p.sample(k)
	}
}

// narrow uses the index to cut down the candidates of classes whose prefix has left them many.
func (p *pairing) narrow(classes []*class) {
	tries := 0
	for _, k := range classes {
		tries += len(k.slots)
	}
	if tries <= manyLines*(len(classes)+len(p.slots)) {
		return
	}
	if p.out.index == nil {
		p.makeIndex()
	}
	slotOf := slices.Repeat([]int32{-1}, p.out.len())
	for at, s := range p.slots {
		slotOf[s.line] = int32(at)
	}
	room := manyLines * (len(classes) + len(p.slots))
	for _, k := range classes {
		// A literal that is in most lines saves nothing.
		lines, known := p.candidates(k.w)
		if !known || 2*len(lines) > len(k.slots) || len(lines) > max(room, manyLines) {
			continue
		}
		var slots []int32
		for _, j := range lines {
			if at := slotOf[j]; k.slots[0] <= at && at <= k.slots[len(k.slots)-1] {
				slots = append(slots, at)
			}
		}
		slices.Sort(slots)
		k.slots, room = slots, room-len(lines)
		p.spend(len(lines))
	}
}

// sample estimates how many slots k matches, from a few evenly spread ones.
func (p *pairing) sample(k *class) {
	const samples = 8
	stride := len(k.slots)/samples + 1
	for at := 0; at < len(k.slots); at += stride {
		if p.test(k.w, int(p.slots[k.slots[at]].line)) {
			if k.estimate == 0 {
				k.sampled = at
			}
			k.estimate += stride
		}
	}
}

func (p *pairing) pairClaims() {
	// Claims with the fewest matching lines go first, so that few have to be moved.
	slices.SortStableFunc(p.claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.class.estimate, b.class.estimate), cmp.Compare(b.class.weight, a.class.weight))
	})
	var waiting []int32
	for c := range p.claims {
		if at := p.freeSlot(p.claims[c].class); at >= 0 {
			p.occupy(int32(c), at)
		} else {
			waiting = append(waiting, int32(c))
		}
	}
	// Slots that a failed search visited are skipped until a search succeeds.
	search, free := int32(1), len(p.slots)-len(p.claims)+len(waiting)
	for _, c := range waiting {
		if free > 0 && p.augment(c, search) {
			search, free = search+1, free-1
		} else {
			p.missing = append(p.missing, p.claims[c].i)
		}
	}
}

// freeSlot returns a free slot that k matches, or -1. No slot becomes free again.
func (p *pairing) freeSlot(k *class) int32 {
	matches := func(index int) bool { return p.test(k.w, int(p.slots[k.slots[index]].line)) }
	if k.sampled > k.freeFrom {
		if k.sampled = p.nextFreeIndex(k, k.sampled); k.sampled < len(k.slots) && matches(k.sampled) {
			return k.slots[k.sampled]
		}
	}
	for ; p.err == nil; k.freeFrom++ {
		if k.freeFrom = p.nextFreeIndex(k, k.freeFrom); k.freeFrom >= len(k.slots) {
			break
		}
		if matches(k.freeFrom) {
			return k.slots[k.freeFrom]
		}
	}
	return -1
}

// nextFreeIndex returns the first index in k.slots, at or after from, whose slot is free. It may be past the end.
func (p *pairing) nextFreeIndex(k *class, from int) int {
	if n := len(k.slots); from < n && int(k.slots[n-1]-k.slots[0]) == n-1 { // its slots are consecutive
		return int(root(p.nextFree, k.slots[from]) - k.slots[0])
	}
	for from < len(k.slots) && p.slots[k.slots[from]].owner >= 0 {
		from++
	}
	return from
}

// root returns the root of a node in a union-find forest, and shortens the path to it.
func root[T int | int32](parent []T, node T) T {
	for ; parent[node] != node; node = parent[node] {
		parent[node] = parent[parent[node]]
	}
	return node
}

func (p *pairing) occupy(c, at int32) {
	if p.slots[at].owner < 0 {
		p.nextFree[at] = at + 1
	}
	p.slots[at].owner, p.claims[c].slot, p.taken[p.slots[at].line] = c, at, true
}

// augment finds claim c a slot by a breadth-first search for an augmenting path.
func (p *pairing) augment(c, search int32) bool {
	for queue := []int32{c}; len(queue) > 0; queue = queue[1:] {
		k := p.claims[queue[0]].class
		if k.visited == search {
			continue
		}
		k.visited = search
		for n := 0; p.hasMatch(k, n); n++ {
			s := &p.slots[k.matches[n]]
			if s.visited == search {
				continue
			}
			s.visited, s.via = search, queue[0]
			if free := p.freeSlot(p.claims[s.owner].class); free >= 0 {
				p.shift(s.owner, free)
				return true
			}
			queue = append(queue, s.owner)
		}
	}
	return false
}

// hasMatch reports whether k.matches has an entry n, scanning further slots if need be. k must match no free slot.
func (p *pairing) hasMatch(k *class, n int) bool {
	for ; n >= len(k.matches) && k.scanned < len(k.slots) && p.spend(1); k.scanned++ {
		if s := p.slots[k.slots[k.scanned]]; s.owner >= 0 && p.test(k.w, int(s.line)) {
			k.matches = append(k.matches, k.slots[k.scanned])
		}
	}
	return n < len(k.matches) && p.spend(1)
}

// shift applies an augmenting path: claim c moves to a free slot, and each claim before it takes the vacated one.
func (p *pairing) shift(c, to int32) {
	for {
		left := p.claims[c].slot
		if p.occupy(c, to); left < 0 {
			return
		}
		c, to = p.slots[left].via, left
	}
}

// capture keeps the captures of the paired lines.
func (p *pairing) capture() {
	for _, c := range p.claims {
		if w := &p.wants[c.i]; w.template != nil && len(w.template.binds) > 0 {
			p.take(w, int(p.slots[c.slot].line))
		}
	}
}
