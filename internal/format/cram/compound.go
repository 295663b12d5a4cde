package cram

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/starcheck/starcheck/event"
)

// A compound command, such as an if, may be split over several "$ " lines. cram has the shell print a marker
// before each of those lines, and tells by the markers which output is whose. So does this file.

// marker starts a line of output that gives the index of the next block, and the status so far.
const marker = "STARCHECK-CRAM-LINE "

// joinCompounds gives the first block of each split command the text of the whole, with markers.
func (f *file) joinCompounds() {
	var script strings.Builder
	var starts []int // of each block's marker, and of a last one
	for i, b := range append(slices.Clip(f.commands), block{}) {
		starts = append(starts, script.Len())
		fmt.Fprintf(&script, "echo %s%d $?\n%s", marker, i, b.script)
	}
	text, parser := script.String(), syntax.NewParser()
	join := func(first, next int) {
		if next > first+1 {
			_, f.commands[first].script, _ = strings.Cut(text[starts[first]:starts[next]], "\n")
			f.commands[first].joined, f.marked = next-first-1, true
		}
	}
	for first := 0; first < len(f.commands); first++ { // it starts again after each syntax error
		base := starts[first]
		for stmt, err := range parser.StmtsSeq(strings.NewReader(text[base:])) {
			if syntax.IsIncomplete(err) {
				join(first, len(f.commands))
				return
			} else if bad, ok := errors.AsType[syntax.ParseError](err); ok {
				next, _ := slices.BinarySearch(starts, base+int(bad.Pos.Offset()))
				first = max(first, next-1)
			}
			if err != nil {
				break
			}
			// A marker that is a statement of its own ends the command before it.
			if next, found := slices.BinarySearch(starts, base+int(stmt.Pos().Offset())); found {
				join(first, next)
				first = next
			}
		}
	}
}

// A segment is the output from one marker to the next.
type segment struct {
	index int // of the block whose marker came before it
	done  event.Command
	lines []string
}

// segments cuts the output of block i at its markers. A function prints those of its body when it is called.
// If the shell has exited, the last segment is as cram has it: without a status, and without its final byte.
func (f *file) segments(i int, done event.Command, exited bool) (all []segment) {
	for f.marked {
		output, rest, _ := strings.Cut(done.Stdout, marker)
		line, rest, _ := strings.Cut(rest, "\n")
		index, status, _ := strings.Cut(line, " ")
		next, badIndex := strconv.Atoi(index)
		code, badStatus := strconv.Atoi(status)
		if badIndex != nil || badStatus != nil {
			break
		}
		all = append(all, newSegment(i, event.Command{Text: done.Text, Stdout: output, Status: code}))
		i, done.Stdout = next, rest
	}
	if exited {
		return append(all, segment{i, done, outputLines(done.Stdout[:max(len(done.Stdout)-1, 0)])})
	}
	return append(all, newSegment(i, done))
}

func newSegment(i int, done event.Command) segment {
	s := segment{i, done, outputLines(done.Stdout)}
	if done.Status != 0 {
		s.lines = append(s.lines, statusLine(done.Status))
	}
	return s
}

// assign gives the segments to blocks as cram does: output goes to the current block, and the end of that block's
// first segment makes the next block current. complete says that the shell ran all that it was given.
func (f *file) assign(segments []segment, complete bool) (outcomes []outcome, err error) {
	blocks := f.commands
	if f.tail != nil {
		blocks = append(slices.Clip(blocks), *f.tail)
	}
	current, last := 0, len(blocks)-1
	for _, s := range segments {
		if s.index > current && s.index != last {
			return outcomes[:current], f.notRun(blocks[current])
		}
		if current == len(outcomes) {
			outcomes = append(outcomes, outcome{block: blocks[current], done: s.done, lines: s.lines})
		} else if o := &outcomes[current]; len(s.lines) > 0 {
			if o.lines = append(o.lines, s.lines...); s.lines[len(s.lines)-1] == statusLine(s.done.Status) {
				o.done = s.done
			}
		}
		if s.index == current && current < last {
			current++
		}
	}
	switch {
	case !complete:
	case current < last:
		return outcomes[:current], f.notRun(blocks[current])
	case len(outcomes) == last && f.tail == nil:
		outcomes = append(outcomes, outcome{block: blocks[last]})
	case f.tail != nil && (len(outcomes) == last || len(outcomes[last].lines) == 0):
		if outcomes = outcomes[:last]; len(f.tail.wants) > 0 {
			return outcomes, f.stray(f.tail.wants[0])
		}
	}
	return outcomes, nil
}

func (f *file) notRun(b block) error {
	return f.malformed(b.first, "this line is inside an unfinished command, and did not run in its turn",
		`start a command's further lines with "> ", not "$ "`)
}
