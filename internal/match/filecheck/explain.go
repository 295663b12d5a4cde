package filecheck

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// lineAt numbers the line of the input that holds an offset. What follows the
// final newline counts as part of the last line.
func (c *checker) lineAt(offset int) int {
	return 1 + strings.Count(c.input[:max(0, min(offset, len(c.input)-1))], "\n")
}

// where describes a range that was searched.
func (c *checker) where(in span) string {
	first, last := c.lineAt(in.start), c.lineAt(in.end)
	text := fmt.Sprintf("in lines %d to %d", first, last)
	if first == last {
		text = fmt.Sprintf("in line %d", first)
	}
	if in.start > 0 {
		text += ", after the previous match"
	}
	if in.end < len(c.input) {
		text += " and up to the next LABEL"
	}
	return text
}

func (c *checker) missing(d *directive, in span, had int) *Problem {
	p := c.problemAt(event.KindCheck, d, "no match %s", c.where(in))
	if d.count > 1 {
		p = c.problemAt(event.KindCheck, d, "found only %d of %d; no match %s", had, d.count, c.where(in))
	}
	p.Notes = c.values(d)
	first := c.lineAt(in.start)
	nearest := first
	switch d.kind {
	case same:
	case next, empty:
		nearest++
	default:
		nearest = c.nearest(d, in, first)
	}
	p.Diff = c.excerpt(first, c.lineAt(in.end), nearest, d)
	if d.kind == empty || had > 0 {
		return p
	}
	if d.pattern != nil && strings.Contains(d.wanted(), "{{") {
		for _, class := range []string{`\d`, `\w`, `\s`} {
			if strings.Contains(d.wanted(), class) {
				p.Notes = append(p.Notes,
					phrase.Hint(class+" is only the letter in a POSIX regular expression; use a class in brackets"))
			}
		}
	}
	scratch := *c // a match defines variables
	scratch.vars, scratch.captures, scratch.machine = c.vars.clone(), map[string]string{}, machine{ctx: c.machine.ctx}
	if match, found, _ := scratch.find(d, span{0, len(c.input)}); found &&
		(match.start < in.start || match.end > in.end) {
		p.Notes = append(p.Notes,
			phrase.Hintf("it matches in line %d, outside the range searched", c.lineAt(match.start)))
	}
	return p
}

func (c *checker) misplaced(d *directive, gap span, breaks int) *Problem {
	previous, found := c.lineAt(gap.start), c.lineAt(gap.end)
	wanted, relation := previous+1, "the line after"
	if d.kind == same {
		wanted, relation = previous, "the same line as"
	}
	place := fmt.Sprintf("in line %d", found)
	if d.kind == empty && gap.end == len(c.input) {
		place = "at the end"
	}
	p := c.problemAt(event.KindCheck, d, "the first match is %s, not on %s the previous match (line %d)",
		place, relation, previous)
	if breaks == 0 {
		p.Diff = c.excerpt(previous, wanted, previous, nil)
	} else {
		p.Diff = c.excerpt(previous, found, wanted, d)
	}
	if breaks > found-previous && strings.Contains(c.input[gap.start:gap.end], "\r") {
		p.Notes = []event.Note{phrase.Hint("a carriage return counts as the end of a line")}
	}
	return p
}

func (c *checker) overlapping(d *directive, match span) *Problem {
	line := c.lineAt(match.start)
	p := c.problemAt(event.KindCheck, d, "every match overlaps that of an earlier DAG; the last is in line %d", line)
	p.Diff, p.Notes = c.excerpt(line, line, line, nil), c.values(d)
	return p
}

func (c *checker) forbidden(d *directive, in, match span) *Problem {
	line := c.lineAt(match.start)
	p := c.problemAt(event.KindCheck, d, "line %d has what must not occur", line)
	p.Diff = c.excerpt(c.lineAt(in.start), c.lineAt(in.end), line, nil)
	p.Notes = append(c.values(d), event.Note{Label: "found", Text: c.input[match.start:match.end]})
	if d.line == 0 {
		p.Notes = append(p.Notes, event.Note{Label: "pattern", Text: d.wanted()})
	}
	return p
}

// evalProblem reports a variable or an expression in d that has no value.
func (c *checker) evalProblem(d *directive, err error) *Problem {
	hint := ""
	if undefined, ok := errors.AsType[undefinedError](err); ok {
		name := string(undefined)
		_, isText := c.vars.texts[name]
		_, captured := c.captures[name]
		_, given := c.defined.texts[name]
		switch {
		case isText:
			hint = " as a number; write [[" + name + "]]"
		case c.vars.numbers[name] != nil:
			hint = " as a string; write [[#" + name + "]]"
		case captured || given || c.defined.numbers[name] != nil:
			hint = "; with --enable-var-scope, only names that start with $ outlive a LABEL"
		default:
			names := slices.AppendSeq(slices.Collect(maps.Keys(c.vars.texts)), maps.Keys(c.vars.numbers))
			hint = suggest.Hint(name, slices.AppendSeq(names, maps.Keys(c.options.Fallbacks)))
		}
	}
	return c.problemAt(event.KindError, d, "%v%s", err, hint)
}

// values returns notes that give the values of the variables and expressions in d.
func (c *checker) values(d *directive) (notes []event.Note) {
	if d.pattern == nil {
		return nil
	}
	for _, part := range d.pattern.parts {
		if text, err := c.textOf(&part); err == nil && part.isSubstitution() {
			notes = append(notes, event.Note{Label: "with", Text: fmt.Sprintf("%s = %q", part.text, text)})
		}
	}
	return notes
}

// nearest returns the number of the line in a range that is most like the fixed text of d, or 0 if none is much
// like it. first is the number of the range's first line.
func (c *checker) nearest(d *directive, in span, first int) int {
	fixed := []string{d.wanted()}
	if d.pattern != nil {
		fixed = nil
		for _, part := range d.pattern.parts {
			if text, _ := c.textOf(&part); part.regex == nil || part.isSubstitution() {
				fixed = append(fixed, text)
			}
		}
	}
	lines := explain.Numbered(c.input[in.start:min(in.end, in.start+nearestBytes)])
	if j := explain.Nearest(fixed, true, explain.LooselySimilar, lines); j >= 0 {
		return first + j
	}
	return 0
}

const (
	nearestBytes = 1 << 20 // how far to look for the nearest line
	headLines    = 4       // shown from the start of a search
	contextLines = 2       // shown on each side of the line at fault
)

// excerpt shows the start of the lines from first to last, and those round the
// one at fault, which is set against d if there is one. fault may be 0, or the line after last.
func (c *checker) excerpt(first, last, fault int, d *directive) event.Diff {
	line := explain.TextRows(c.original, false)
	r := explain.Rows{
		Expected: func(int) event.DiffLine { return event.DiffLine{Text: d.wanted()} },
		Actual: func(j int) event.DiffLine {
			row := line(j)
			row.Text = strings.TrimSuffix(row.Text, "\r")
			return row
		},
	}
	last = min(last, c.lineAt(len(c.input)), len(c.input)) // an empty input has no line 1
	if fault == 0 {
		r.Same(first-1, last, headLines+2*contextLines+1, 0)
	} else {
		r.Same(first-1, min(fault-1, last), headLines, contextLines)
	}
	if d != nil {
		r.Want(0, 1)
	}
	if 0 < fault && fault <= last {
		r.Got(fault-1, fault)
		r.Same(fault, last, max(contextLines, first-1+headLines-fault), 0)
	}
	return r.Diff
}
