package filecheck

import (
	"context"
	"slices"
	"strings"
)

// A machine is a regular-expression virtual machine. It runs one pattern's code at a time, and reuses its buffers.
type machine struct {
	ctx   context.Context
	err   error // why matching was abandoned; once set, nothing matches
	ticks int

	code   code
	text   string // the range searched, whose ends count as those of a line
	groups []span

	threads, spare []thread
	marks          []int // for each instruction, the round in which a thread last reached it
	round          int
	stack          []thread
	visited        []uint64
}

// A thread is a program counter and an offset. In search the offset is where the match started; elsewhere it is the
// current one.
type thread struct{ pc, at int }

// stopped reports whether matching has been abandoned. It polls the context every 1024 calls.
func (m *machine) stopped() bool {
	if m.ticks++; m.ticks%1024 == 0 && m.err == nil {
		m.err = context.Cause(m.ctx)
	}
	return m.err != nil
}

// takes reports whether in, an opByte or an opSet, takes b.
func (in *instruction) takes(b byte) bool {
	if in.op == opSet {
		return in.set[b]
	}
	return b == in.b || b == byte(in.arg)
}

func (m *machine) atEdge(edge byte, at int) bool {
	before, after := byte('\n'), byte('\n')
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	switch edge {
	case '^':
		return before == '\n'
	case '$':
		return after == '\n'
	case '<':
		return !isName(before) && isName(after)
	}
	return isName(before) && !isName(after)
}

// search finds the leftmost match that starts from first to last, and of those
// the longest, in one pass. The code has no back-references.
func (m *machine) search(first, last int) (best span, found bool) {
	if len(m.marks) <= len(m.code) {
		m.marks = make([]int, 2*len(m.code)+1)
	}
	m.threads = m.threads[:0]
	m.round++
	for at := first; !m.stopped(); at++ {
		if !found && at <= last {
			m.spawn(thread{0, at}, at)
		} else if len(m.threads) == 0 {
			break
		}
		running := m.threads // in the order of their starts
		m.threads, m.spare = m.spare[:0], running
		m.round++
		for _, t := range running {
			switch {
			case found && t.at > best.start:
			case t.pc == len(m.code):
				best, found = span{t.at, at}, true
			case at < len(m.text) && m.code[t.pc].takes(m.text[at]):
				m.spawn(thread{t.pc + 1, t.at}, at+1)
			}
		}
	}
	return best, found && m.err == nil
}

// spawn adds the threads that t reaches without consuming a byte.
func (m *machine) spawn(t thread, at int) {
	for ; m.marks[t.pc] != m.round; t.pc++ {
		m.marks[t.pc] = m.round
		if t.pc == len(m.code) || m.code[t.pc].op <= opByte {
			m.threads = append(m.threads, t)
			return
		}
		switch in := &m.code[t.pc]; in.op {
		case opFork, opLoop:
			m.spawn(thread{t.pc + int(in.arg), t.at}, at)
		case opJump:
			t.pc += int(in.arg) - 1
		case opAssert:
			if !m.atEdge(in.b, at) {
				return
			}
		}
	}
}

// split sets the groups of a match, up to the end of group last, by POSIX's rule: from left to right, each choice takes
// the longest text after which the rest still matches.
func (m *machine) split(match span, last int) {
	var ends []int
	for pc, at := 0, match.start; m.err == nil; pc++ {
		switch in := &m.code[pc]; in.op {
		case opByte, opSet:
			at++
		case opOpen:
			m.groups[in.arg].start = at
		case opClose:
			if m.groups[in.arg].end = at; int(in.arg) == last {
				return
			}
		case opChoice:
			after, rest := pc+1+int(in.arg), span{at, match.end}
			ends = ends[:0]
			m.resetVisited(rest)
			m.walk(thread{pc, at}, after, rest, func(end int) { ends = append(ends, end) })
			slices.Sort(ends)
			// States that a failed try visited cannot succeed, so the tries share one visited set.
			m.resetVisited(rest)
			fits := false
			for i := len(ends) - 1; i >= 0 && !fits; i-- {
				if at = ends[i]; i > 0 {
					m.walk(thread{after, at}, len(m.code), rest, func(end int) { fits = fits || end == match.end })
				}
			}
			pc = after - 1
		}
	}
}

func (m *machine) resetVisited(within span) {
	words := (len(m.code)+1)*(within.end-within.start+1)/64 + 1
	m.visited = slices.Grow(m.visited[:0], words)[:words]
	clear(m.visited)
}

// walk reports each offset at which a path from t arrives at the instruction stop.
func (m *machine) walk(t thread, stop int, within span, arrive func(at int)) {
	for m.stack = append(m.stack[:0], t); len(m.stack) > 0 && !m.stopped(); {
		t, m.stack = m.stack[len(m.stack)-1], m.stack[:len(m.stack)-1]
		for alive := true; alive; t.pc++ {
			bit := (t.at-within.start)*(len(m.code)+1) + t.pc
			if m.visited[bit/64]&(1<<(bit%64)) != 0 {
				break
			}
			if m.visited[bit/64] |= 1 << (bit % 64); t.pc == stop {
				arrive(t.at)
				break
			}
			switch in := &m.code[t.pc]; in.op {
			case opByte, opSet:
				alive = t.at < within.end && in.takes(m.text[t.at])
				t.at++
			case opFork, opLoop:
				m.stack = append(m.stack, thread{t.pc + int(in.arg), t.at})
			case opJump:
				t.pc += int(in.arg) - 1
			case opAssert:
				alive = m.atEdge(in.b, t.at)
			}
		}
	}
}

// maxSteps bounds the tries at one offset for a pattern with back-references.
const maxSteps = 20_000_000

// A job is an entry of the backtracking stack: a thread to resume or, if slot is set, its old value in at.
type job struct {
	thread
	slot *int
}

// backtrack is search for code with back-references, and also sets the groups. within is false if it passed maxSteps.
func (m *machine) backtrack(first, last int) (best span, found, within bool) {
	groups := slices.Repeat([]span{{-1, -1}}, len(m.groups))
	entered := make([]int, len(m.code))
	var jobs []job
	set := func(slot *int, value int) {
		jobs = append(jobs, job{thread{at: *slot}, slot})
		*slot = value
	}
	for start := first; start <= last && !found; start++ {
		jobs = append(jobs, job{thread: thread{0, start}})
		for steps := 0; len(jobs) > 0; {
			if steps > maxSteps || m.stopped() {
				return span{}, false, steps <= maxSteps
			}
			t := jobs[len(jobs)-1]
			if jobs = jobs[:len(jobs)-1]; t.slot != nil {
				*t.slot = t.at
				continue
			}
			for alive := true; alive && steps <= maxSteps; t.pc, steps = t.pc+1, steps+1 {
				if t.pc == len(m.code) {
					if !found || t.at > best.end {
						best, found = span{start, t.at}, true
						copy(m.groups, groups)
					}
					break
				}
				switch in := &m.code[t.pc]; in.op {
				case opByte, opSet:
					alive = t.at < len(m.text) && in.takes(m.text[t.at])
					t.at++
				case opFork:
					jobs = append(jobs, job{thread: thread{t.pc + int(in.arg), t.at}})
				case opJump:
					t.pc += int(in.arg) - 1
				case opEnter:
					set(&entered[t.pc], t.at)
				case opLoop:
					if entered[t.pc+int(in.arg)] < t.at { // an iteration that matched nothing ends the loop
						jobs = append(jobs, job{thread: thread{t.pc + 1, t.at}})
						t.pc += int(in.arg) - 1
					}
				case opOpen:
					set(&groups[in.arg].start, t.at)
				case opClose:
					set(&groups[in.arg].end, t.at)
				case opBackref:
					g := groups[in.arg]
					alive = 0 <= g.start && g.start <= g.end && strings.HasPrefix(m.text[t.at:], m.text[g.start:g.end])
					t.at += g.end - g.start
				case opAssert:
					alive = m.atEdge(in.b, t.at)
				}
			}
		}
	}
	return best, found, true
}
