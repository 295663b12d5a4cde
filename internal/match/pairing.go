package match

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A pairing gives expected lines a line each, as many as it can: a bipartite
// matching whose edges are worked out only when they are needed.
type pairing struct {
	*matcher
	taken   []bool // by line of the output
	missing []int  // the expected lines that got none

	// The lines that patterns compete for are slots.
	slots    []slot
	nextFree []int32 // leads to the first free slot at or after each
	claims   []claim
}

type slot struct {
	text    string
	line    int32
	owner   int32 // a claim, or -1
	visited int32 // in which search
	via     int32 // the claim that reached it then
}

// A claim is an expected line with patterns.
type claim struct {
	i    int
	kind *kind
	slot int32 // or -1
}

// A kind is the search state that identical expected lines share.
type kind struct {
	w        *wanted
	prefix   string  // of every line that it matches
	weight   int     // bytes of text: the more, the fewer lines it is likely to match
	only     []int32 // the slots that it may match, in order; likely, freeFrom and scanned index it
	reach    int     // about how many of them it matches
	likely   int     // a place from which the first free one is worth a try
	freeFrom int     // no free slot before this one matches
	scanned  int     // matches is complete up to this place
	matches  []int32 // slots
	visited  int32
}

// pair pairs the expected lines in members with the lines not yet taken.
func (m *matcher) pair(members []int, taken []bool) *pairing {
	p := &pairing{matcher: m, taken: taken}
	p.spend(mapCost*len(members) + len(taken)/8)
	kinds := p.claim(p.pairTexts(members))
	if len(kinds) > 0 {
		p.makeSlots(kinds)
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

func (p *pairing) claim(members []int) (kinds []*kind) {
	type key struct {
		text  string
		needs int // the same text means more once a name in it has been captured
	}
	known := make(map[key]*kind, len(members))
	p.claims = make([]claim, 0, len(members))
	for _, i := range members {
		w := &p.wants[i]
		k := known[key{w.text, len(w.needs())}]
		if k == nil {
			k = p.newKind(w)
			known[key{w.text, len(w.needs())}], kinds = k, append(kinds, k)
		}
		p.claims = append(p.claims, claim{i: i, kind: k, slot: -1})
	}
	return kinds
}

func (p *pairing) newKind(w *wanted) *kind {
	if w.template == nil {
		return &kind{w: w, prefix: w.text, weight: len(w.text)}
	}
	s := p.bind(w.template)
	k := &kind{w: w, prefix: s.prefix}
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

func (p *pairing) makeSlots(kinds []*kind) {
	n := p.out.len()
	var lines []int
	if len(kinds) <= manyLines && n > manyLines*len(p.claims) {
		// Once a kind matches as many lines as there are claims, further matches cannot be needed.
		for _, k := range kinds {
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
	for _, k := range kinds {
		k.only = all[:len(lines)]
	}
	// A few patterns take their lines in the order they came, which is what a reader expects of captures.
	if len(kinds) <= manyLines || !p.spend(mapCost*len(lines)) {
		return
	}
	slices.SortFunc(p.slots, func(a, b slot) int {
		return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.line, b.line))
	})
	for _, k := range kinds {
		from := sort.Search(len(p.slots), func(at int) bool { return p.slots[at].text >= k.prefix })
		count := sort.Search(len(p.slots)-from, func(at int) bool {
			return !strings.HasPrefix(p.slots[from+at].text, k.prefix)
		})
		k.only = all[from : from+count]
	}
	p.narrow(kinds)
	for _, k := range kinds {
		p.sample(k)
	}
}

// narrow leaves each kind only the slots that the index allows, where a prefix has left it many.
func (p *pairing) narrow(kinds []*kind) {
	tries := 0
	for _, k := range kinds {
		tries += len(k.only)
	}
	if tries <= manyLines*(len(kinds)+len(p.slots)) {
		return
	}
	if p.out.index == nil {
		p.makeIndex()
	}
	slotOf := slices.Repeat([]int32{-1}, p.out.len())
	for at, s := range p.slots {
		slotOf[s.line] = int32(at)
	}
	room := manyLines * (len(kinds) + len(p.slots))
	for _, k := range kinds {
		// A clue that most lines hold saves nothing.
		lines, known := p.candidates(k.w)
		if !known || 2*len(lines) > len(k.only) || len(lines) > max(room, manyLines) {
			continue
		}
		var only []int32
		for _, j := range lines {
			if at := slotOf[j]; k.only[0] <= at && at <= k.only[len(k.only)-1] {
				only = append(only, at)
			}
		}
		slices.Sort(only)
		k.only, room = only, room-len(lines)
		p.spend(len(lines))
	}
}

// sample estimates k's reach from a few evenly spread slots.
func (p *pairing) sample(k *kind) {
	const samples = 8
	stride := len(k.only)/samples + 1
	for at := 0; at < len(k.only); at += stride {
		if p.test(k.w, int(p.slots[k.only[at]].line)) {
			if k.reach == 0 {
				k.likely = at
			}
			k.reach += stride
		}
	}
}

func (p *pairing) pairClaims() {
	// Claims with the fewest matching lines go first, so that few have to be moved.
	slices.SortStableFunc(p.claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.kind.reach, b.kind.reach), cmp.Compare(b.kind.weight, a.kind.weight))
	})
	var waiting []int32
	for c := range p.claims {
		if at := p.freeSlot(p.claims[c].kind); at >= 0 {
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
func (p *pairing) freeSlot(k *kind) int32 {
	fits := func(place int) bool { return p.test(k.w, int(p.slots[k.only[place]].line)) }
	if k.likely > k.freeFrom {
		if k.likely = p.freePlace(k, k.likely); k.likely < len(k.only) && fits(k.likely) {
			return k.only[k.likely]
		}
	}
	for ; p.err == nil; k.freeFrom++ {
		if k.freeFrom = p.freePlace(k, k.freeFrom); k.freeFrom >= len(k.only) {
			break
		}
		if fits(k.freeFrom) {
			return k.only[k.freeFrom]
		}
	}
	return -1
}

// freePlace returns k's first place at or after from whose slot is free. It may be past the end.
func (p *pairing) freePlace(k *kind, from int) int {
	if n := len(k.only); from < n && int(k.only[n-1]-k.only[0]) == n-1 { // its slots are consecutive
		return int(p.firstFree(k.only[from]) - k.only[0])
	}
	for from < len(k.only) && p.slots[k.only[from]].owner >= 0 {
		from++
	}
	return from
}

func (p *pairing) firstFree(at int32) int32 {
	for ; p.nextFree[at] != at; at = p.nextFree[at] {
		p.nextFree[at] = p.nextFree[p.nextFree[at]]
	}
	return at
}

func (p *pairing) occupy(c, at int32) {
	if p.slots[at].owner < 0 {
		p.nextFree[at] = at + 1
	}
	p.slots[at].owner, p.claims[c].slot, p.taken[p.slots[at].line] = c, at, true
}

// augment finds the claim c a slot by moving others, breadth first.
func (p *pairing) augment(c, search int32) bool {
	for queue := []int32{c}; len(queue) > 0; queue = queue[1:] {
		k := p.claims[queue[0]].kind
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
			if free := p.freeSlot(p.claims[s.owner].kind); free >= 0 {
				p.shift(s.owner, free)
				return true
			}
			queue = append(queue, s.owner)
		}
	}
	return false
}

// hasMatch reports whether k has a match n, looking further if need be. It is
// for kinds that match no free slot.
func (p *pairing) hasMatch(k *kind, n int) bool {
	for ; n >= len(k.matches) && k.scanned < len(k.only) && p.spend(1); k.scanned++ {
		if s := p.slots[k.only[k.scanned]]; s.owner >= 0 && p.test(k.w, int(s.line)) {
			k.matches = append(k.matches, k.only[k.scanned])
		}
	}
	return n < len(k.matches) && p.spend(1)
}

// shift moves the claim c to a free slot, and each claim that led to it into the slot left behind.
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
