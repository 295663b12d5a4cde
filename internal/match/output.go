package match

import (
	"slices"
	"strings"
)

// An output is the lines that came. Unless strict, they are trimmed and the
// blank ones are left out. It takes four bytes a line.
type output struct {
	text   string
	strict bool
	starts []uint32  // of each line, then the end of text
	index  lineIndex // nil until it is needed

	// The offset and newline count of the last call of number, from which the next call counts.
	countedTo, newlines int
}

func newOutput(text string, strict bool) *output {
	o := &output{text: text, strict: strict, starts: make([]uint32, 0, strings.Count(text, "\n")+2)}
	for rest := text; rest != ""; {
		if c := rest[0]; !strict && (c <= ' ' || c >= 0x80) {
			if rest = trimLeft(rest); rest == "" {
				break
			}
		}
		o.starts = append(o.starts, uint32(len(text)-len(rest)))
		end := strings.IndexByte(rest, '\n')
		if end < 0 {
			break
		}
		rest = rest[end+1:]
	}
	o.starts = append(o.starts, uint32(len(text)))
	return o
}

func (o *output) len() int { return len(o.starts) - 1 }

func (o *output) line(j int) string {
	line := o.text[o.starts[j]:o.starts[j+1]]
	if o.strict {
		return strings.TrimSuffix(line, "\n")
	}
	return strings.TrimSpace(line) // it starts with no space, but this is quicker than trimRight
}

// padded returns line j with up to lead and trail bytes of its trimmed whitespace.
func (o *output) padded(j, lead, trail int) string {
	start := int(o.starts[j])
	end := start + len(o.line(j))
	for ; lead > 0 && start > 0 && o.text[start-1] != '\n'; lead-- {
		start--
	}
	for ; trail > 0 && end < len(o.text) && o.text[end] != '\n'; trail-- {
		end++
	}
	return o.text[start:end]
}

// untrimmed returns line j with all its whitespace.
func (o *output) untrimmed(j int) string { return o.padded(j, len(o.text), len(o.text)) }

// unterminated reports whether line j lacks a newline, and that counts.
func (o *output) unterminated(j int) bool {
	return o.strict && j == o.len()-1 && !strings.HasSuffix(o.text, "\n")
}

// number returns the number of line j in the text, from 1, blank lines counted.
func (o *output) number(j int) int {
	start := int(o.starts[j])
	if start >= o.countedTo {
		o.newlines += strings.Count(o.text[o.countedTo:start], "\n")
	} else {
		o.newlines -= strings.Count(o.text[start:o.countedTo], "\n")
	}
	o.countedTo = start
	return o.newlines + 1
}

// indexLine returns the first of the lines [from, to) that holds needle, or to.
func (o *output) indexLine(needle string, from, to int) int {
	at := strings.Index(o.text[o.starts[from]:o.starts[to]], needle)
	if at < 0 {
		return to
	}
	offset := o.starts[from] + uint32(at)
	if offset < o.starts[from+1] {
		return from
	}
	next, _ := slices.BinarySearch(o.starts[from:to], offset+1)
	return from + next - 1
}
