package filecheck

import (
	"slices"
	"sort"

	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/wide"
)

// A checker is the state of checking one input against a file's directives.
type checker struct {
	*File
	original string
	input    string // in canonical form; all offsets are in this
	lower    string // input with its letters folded, once that is needed
	spaces   code
	vars     variables
	captures map[string]string
	machine  machine
	failures []*Problem
}

// blocks cuts the directives and the input after each LABEL, and checks each piece alone.
func (c *checker) blocks() {
	rest, at := c.directives, 0
	for labels := 0; len(c.failures) < maxProblems; labels++ {
		n, in := 0, span{at, len(c.input)}
		for n < len(rest) && rest[n].kind != label {
			n++
		}
		last := n == len(rest)
		if !last {
			match, ok := c.require(&rest[n], in, 0)
			if !ok {
				return
			}
			n, in.end = n+1, match.end
		}
		if c.options.VarScope && labels > 0 {
			c.vars.dropLocals(labels)
		}
		if c.block(rest[:n], in, last); last {
			return
		}
		rest, at = rest[n:], in.end
	}
}

// block checks directives up to the first that fails. The last block also has
// the NOTs and DAGs that no other directive follows.
func (c *checker) block(directives []directive, in span, last bool) {
	waiting := 0 // the first NOT or DAG since the last match
	for i := range directives {
		if kind := directives[i].kind; kind == not || kind == dag {
			continue
		}
		var ok bool
		if in.start, ok = c.step(directives[waiting:i], &directives[i], in); !ok {
			return
		}
		waiting = i + 1
	}
	if last {
		c.step(directives[waiting:], nil, in)
	}
}

// step checks the NOTs and DAGs before d, then d, and returns where its match
// ends. A nil d stands for the end of the input.
func (c *checker) step(before []directive, d *directive, in span) (end int, ok bool) {
	implicit, nots := c.implicit, before[:0]
	for len(before) > 0 {
		n := 1
		for n < len(before) && before[n].kind == before[0].kind {
			n++
		}
		if before[0].kind == not {
			nots = before[:n]
		} else {
			group, ok := c.unordered(before[:n], in)
			if gap := (span{in.start, group.start}); !ok || !c.exclude(implicit, gap) || !c.exclude(nots, gap) {
				return 0, false
			}
			implicit, nots, in.start = nil, nil, group.end
		}
		before = before[n:]
	}

	gap, end := in, in.end
	if d != nil {
		match, ok := c.counted(d, in)
		if !ok {
			return 0, false
		}
		gap.end, end = match.start, match.end
		if d.kind == next || d.kind == empty || d.kind == same {
			if breaks := lineBreaks(c.input[gap.start:gap.end]); d.kind == same && breaks != 0 ||
				d.kind != same && breaks != 1 {
				return 0, c.fail(c.misplaced(d, gap, breaks))
			}
		}
	}
	return end, c.exclude(implicit, gap) && c.exclude(nots, gap)
}

// counted returns the span from the first to the last of the matches that d asks for.
func (c *checker) counted(d *directive, in span) (all span, ok bool) {
	for n := range int(d.count) {
		match, ok := c.require(d, in, n)
		if !ok {
			return all, false
		}
		if n == 0 {
			all.start = match.start
		}
		all.end, in.start = match.end, match.end
	}
	return all, true
}

// require finds the next match of d, or records its failure. had is how many matches of a COUNT came before.
func (c *checker) require(d *directive, in span, had int) (span, bool) {
	match, found, err := c.find(d, in)
	switch {
	case err != nil:
		return match, c.fail(c.evalProblem(d, err))
	case !found && c.machine.err == nil:
		return match, c.fail(c.missing(d, in, had))
	}
	return match, found
}

// unordered gives each DAG its first match that overlaps none taken before it,
// and returns the span from the first to the last of them.
func (c *checker) unordered(group []directive, in span) (span, bool) {
	var taken []span // in order
	for i := range group {
		d, rest, slot := &group[i], in, 0
		match, ok := c.require(d, in, 0)
		if !ok {
			return span{}, false
		}
		if c.options.AllowDAGOverlap && i > 0 {
			taken[0] = span{min(taken[0].start, match.start), max(taken[0].end, match.end)}
			continue
		}
		for {
			slot += sort.Search(len(taken)-slot, func(j int) bool { return match.start < taken[slot+j].end })
			if slot == len(taken) || match.end <= taken[slot].start {
				break
			}
			overlap := match
			rest.start, slot = taken[slot].end, slot+1
			var err error
			if match, ok, err = c.find(d, rest); err != nil {
				return span{}, c.fail(c.evalProblem(d, err))
			} else if !ok {
				return span{}, c.fail(c.overlapping(d, overlap))
			}
		}
		taken = slices.Insert(taken, slot, match)
	}
	return span{taken[0].start, taken[len(taken)-1].end}, true
}

// exclude reports whether none of the NOT directives matches in a span, and records the failure if one does.
func (c *checker) exclude(nots []directive, in span) bool {
	return len(nots) == 0 || c.excludeWritten(nots, in) && (!c.options.NotSeesHidden || c.excludeHidden(nots, in))
}

func (c *checker) excludeWritten(nots []directive, in span) bool {
	for i := range nots {
		if match, found, err := c.find(&nots[i], in); err != nil {
			return c.fail(c.evalProblem(&nots[i], err))
		} else if found {
			return c.fail(c.forbidden(&nots[i], in, match))
		}
	}
	return true
}

// fail records p and returns false.
func (c *checker) fail(p *Problem) bool {
	c.failures = append(c.failures, p)
	return false
}

// excludeHidden is excludeWritten for the span without its escape codes and other invisible bytes.
func (c *checker) excludeHidden(nots []directive, in span) bool {
	input, original, lower := c.input, c.original, c.lower
	written := input[in.start:in.end]
	visible := ansi.Visible(wide.Narrow(written))
	if len(visible) == len(written) {
		return true
	}
	defer func() { c.input, c.original, c.lower = input, original, lower }()
	visible = canonical(visible, c.options.StrictWhitespace)
	c.input, c.lower = visible, ""
	for i := range nots {
		match, found, _ := c.find(&nots[i], span{0, len(visible)}) // excludeWritten has reported any error
		if !found {
			continue
		}
		c.input = input[:in.start] + visible + input[in.end:]
		c.original, in.end = c.input, in.start+len(visible)
		p := c.forbidden(&nots[i], in, span{in.start + match.start, in.start + match.end})
		p.Notes = append(p.Notes,
			phrase.Hint("the line is shown without the escape codes or other bytes that hide this text"))
		return c.fail(p)
	}
	return true
}
