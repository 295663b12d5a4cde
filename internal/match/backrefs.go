package match

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
)

// maxBackrefSteps bounds the time and memory of one line's search.
const maxBackrefSteps = 20_000_000

// A backrefSearch runs a program with back-references, which package regexp cannot do. It backtracks, trying choices in
// regexp's order.
type backrefSearch struct {
	*program
	meter  *meter
	text   string
	bounds []int
	named  []bool // by group
	taken  int    // steps
}

// findWithBackrefs is find for a program with back-references.
func (p *program) findWithBackrefs(meter *meter, text string, from int, whole bool) []int {
	s := backrefSearch{
		program: p, meter: meter, text: text, bounds: make([]int, 2*p.count+2), named: make([]bool, p.count+1),
	}
	for _, group := range p.groups {
		s.named[group] = true
	}
	for meter.err == nil {
		if s.run(uint32(p.prog.Start), from) {
			s.bounds[0] = from
			return slices.Clone(s.bounds)
		}
		if whole || from >= len(text) {
			break
		}
		_, size := decodeRune(text[from:])
		from += size
	}
	return nil
}

// run reports whether the rest of the program matches from a state. It calls
// itself at each edge of a capture, so within one call the captures are fixed
// and a state that failed once fails again.
func (s *backrefSearch) run(pc uint32, at int) bool {
	type state struct {
		pc uint32
		at int
	}
	tried := map[state]bool{}
	for pending := []state{{pc, at}}; len(pending) > 0; {
		pc, at = pending[len(pending)-1].pc, pending[len(pending)-1].at
		pending = pending[:len(pending)-1]
		for alive := true; alive; {
			if s.taken++; s.taken > maxBackrefSteps {
				s.meter.fail(&LimitError{fmt.Sprintf(
					"gave up on a line that repeats its own capture, at the limit of %d steps; "+
						"make its patterns narrower", maxBackrefSteps)})
			}
			if !s.meter.spend(2) {
				return false
			}
			inst := &s.prog.Inst[pc]
			switch inst.Op {
			case syntax.InstMatch:
				s.bounds[1] = at
				return true
			case syntax.InstAlt, syntax.InstAltMatch:
				if alive = !tried[state{pc, at}]; alive {
					tried[state{pc, at}] = true
					pending = append(pending, state{inst.Arg, at})
				}
			case syntax.InstCapture:
				if !s.named[inst.Arg/2] {
					at, alive = s.passGroup(inst.Arg, at)
					break
				}
				if s.bounds[inst.Arg] = at; s.run(inst.Out, at) {
					return true
				}
				alive = false
			default:
				at, alive = s.step(inst, at)
			}
			pc = inst.Out
		}
	}
	return false
}

// passGroup consumes the captured value if edge opens the group of a back-reference.
func (s *backrefSearch) passGroup(edge uint32, at int) (int, bool) {
	backref, ok := s.backrefs[int(edge/2)]
	if !ok || edge%2 == 1 {
		return at, true
	}
	group := s.groups[backref.ref]
	value := s.text[s.bounds[2*group]:s.bounds[2*group+1]]
	if len(value) <= len(s.text)-at {
		s.taken += len(value) / 1024
	}
	ok = strings.HasPrefix(s.text[at:], value) && (backref.expr == nil || backref.expr.matches(value))
	return at + len(value), ok
}

func (s *backrefSearch) step(inst *syntax.Inst, at int) (int, bool) {
	r, size := decodeRune(s.text[at:])
	switch inst.Op {
	case syntax.InstNop:
		return at, true
	case syntax.InstFail:
		return at, false
	case syntax.InstEmptyWidth:
		before := rune(-1)
		if at > 0 {
			before = rune(s.text[at-1])
		}
		if size == 0 {
			r = -1
		}
		return at, inst.MatchEmptyWidth(before, r)
	}
	return at + size, size > 0 && inst.MatchRune(r)
}
