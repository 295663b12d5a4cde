package filecheck

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
)

// index finds text in a range of the input, or returns -1.
func (c *checker) index(text string, in span) int {
	input := c.input
	if c.options.IgnoreCase {
		if c.lower == "" {
			c.lower = match.LowerASCII(c.input)
		}
		input, text = c.lower, match.LowerASCII(text)
	}
	if i := strings.Index(input[in.start:in.end], text); i >= 0 {
		return in.start + i
	}
	return -1
}

// find returns the first match of d in a range, and defines its variables. An
// error says why the value of a variable or an expression cannot be put in.
func (c *checker) find(d *directive, in span) (match span, found bool, err error) {
	switch {
	case c.machine.stopped():
		return span{}, false, nil
	case d.kind == empty:
		at := c.index("\n\n", in) + 1
		if at == 0 && strings.HasSuffix(c.input[in.start:in.end], "\n") {
			at = in.end
		}
		return span{at, at}, at > 0, nil
	case d.pattern == nil:
		at := c.index(d.wanted(), in)
		return span{at, at + len(d.wanted())}, at >= 0, nil
	}
	plan, err := c.link(d)
	if err != nil || len(c.machine.code) == 0 { // FileCheck finds an empty pattern nowhere
		return span{}, false, err
	}
	m := &c.machine
	m.text = c.input[in.start:in.end]
	if match, found = c.run(d, plan, in); !found {
		return span{}, false, nil
	}
	if plan.lastDefined > 0 && !plan.hasBackref {
		m.split(match, plan.lastDefined)
	}
	if m.err == nil {
		c.define(d.pattern)
	}
	return span{in.start + match.start, in.start + match.end}, m.err == nil, nil
}

// A plan holds the facts about a linked pattern that direct the search.
type plan struct {
	needle      string // the longest text that every match holds
	lead        int    // how many bytes of a match precede needle, or -1 if that varies
	multiline   bool
	hasBackref  bool
	lastDefined int // the last group that a variable takes
}

// link loads the machine with the code of d, given the variables' present values.
func (c *checker) link(d *directive) (plan, error) {
	m := &c.machine
	m.code = m.code[:0]
	m.groups = slices.Grow(m.groups[:0], d.pattern.groups+1)[:d.pattern.groups+1]
	wholeLine := c.options.MatchFullLines && d.kind != not
	if wholeLine {
		m.code = append(append(m.code, instruction{op: opAssert, b: '^'}), c.margin()...)
	}
	var p plan
	groups, fixed := 0, !wholeLine
	for i := range d.pattern.parts {
		part := &d.pattern.parts[i]
		if part.group > 0 {
			groups = part.group
			m.code = append(m.code, instruction{op: opOpen, arg: int32(part.group)})
			fixed = false
		}
		switch {
		case part.backref > 0:
			m.code = append(m.code, instruction{op: opBackref, arg: int32(part.backref)})
			p.hasBackref = true
		case part.regex == nil || part.isSubstitution():
			text, err := c.textOf(part)
			if err != nil {
				return p, err
			}
			if len(text) > len(p.needle) {
				if p.needle, p.lead = text, len(m.code); !fixed {
					p.lead = -1
				}
			}
			p.multiline = p.multiline || strings.Contains(text, "\n")
			for j := range len(text) {
				m.code = append(m.code, byteInstruction(text[j], c.options.IgnoreCase))
			}
		default:
			for _, in := range part.regex.code {
				if in.op == opOpen || in.op == opClose {
					in.arg += int32(groups)
				}
				m.code = append(m.code, in)
			}
			groups, fixed = groups+part.regex.groups, false
			p.multiline, p.hasBackref = p.multiline || part.regex.multiline, p.hasBackref || part.regex.hasBackref
		}
		if part.group > 0 {
			m.code = append(m.code, instruction{op: opClose, arg: int32(part.group)})
		}
		if part.defines != "" {
			p.lastDefined = part.group
		}
	}
	if wholeLine {
		m.code = append(append(m.code, c.margin()...), instruction{op: opAssert, b: '$'})
	}
	return p, nil
}

// margin is the code for what may lie between a full line's pattern and its end.
func (c *checker) margin() code {
	if c.spaces == nil && !c.options.StrictWhitespace {
		c.spaces = repeated(code{byteInstruction(' ', false)}, 0, -1)
	}
	return c.spaces
}

// textOf gives the text that a part without a regular expression stands for.
func (c *checker) textOf(part *part) (string, error) {
	switch {
	case part.value != nil:
		n, err := part.value.eval(c.vars)
		if err != nil {
			return "", err
		}
		return part.format.write(n)
	case part.uses == "":
		return part.text, nil
	}
	if text, ok := c.vars.texts[part.uses]; ok {
		return text, nil
	}
	if text, ok := c.options.Fallbacks[part.uses]; ok {
		return canonical(text, c.options.StrictWhitespace), nil
	}
	return "", undefinedError(part.uses)
}

// run searches for d, starting the machine only near an occurrence of the needle. Offsets count from the start of the
// range.
func (c *checker) run(d *directive, p plan, in span) (match span, found bool) {
	m := &c.machine
	for first := 0; first <= len(m.text) && m.err == nil; {
		hit := c.index(p.needle, span{in.start + first, in.end}) - in.start
		if hit < 0 {
			break
		}
		// Trying all the starts up to the end of the line at once keeps a long line linear.
		last := len(m.text)
		if near := m.text[hit:min(last, hit+nearLineEnd)]; p.needle != "" && !p.multiline {
			if n := strings.IndexByte(near, '\n'); n >= 0 {
				last = hit + n
			}
		}
		if p.needle != "" && p.lead >= 0 {
			first = max(first, hit-p.lead)
		} else if !p.multiline {
			first += strings.LastIndexByte(m.text[first:hit], '\n') + 1
		}
		var within bool
		if !p.hasBackref {
			match, found = m.search(first, last)
		} else if match, found, within = m.backtrack(first, last); !within {
			m.err = c.problemAt(event.KindLimit, d,
				"gave up after 20 million steps, the limit for a pattern that repeats its own capture")
		}
		if found {
			break
		}
		first = last + 1
	}
	return match, found
}

// nearLineEnd is how far run looks for the end of a line, which may hold very many matches.
const nearLineEnd = 1024

func (c *checker) define(p *pattern) {
	for i := range p.parts {
		part := &p.parts[i]
		if part.defines == "" {
			continue
		}
		group := c.machine.groups[part.group]
		text := c.machine.text[group.start:group.end]
		if c.captures[part.defines] = text; part.isNumber {
			c.vars.numbers[part.defines] = part.format.read(text)
		} else {
			c.vars.texts[part.defines] = text
		}
	}
}
