package markdown

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// A page is a parsed file. Its lines are numbered from 1.
type page struct {
	name, source string
	lines        []eval.EmbeddedLine
	starts       []int       // the offset in source of each line, and then of the end
	sections     [][]command // runs of commands with no Starlark among them
}

// A command is a "$ " line with what belongs to it.
type command struct {
	first      int      // its line
	text       string   // one line for each line of the page
	output     []string // the patterns on the lines after those, up to the last that is not blank
	status     int
	statusLine int // 0 without one
	fence
}

// A fence is how a block of code is written.
type fence struct {
	marker string // its opening backticks or tildes
	margin string // what a new line in it starts with
}

// outputLine is the line on which the command's output starts, or would.
func (c command) outputLine() int { return c.first + strings.Count(c.text, "\n") + 1 }

func newPage(name, source string) *page {
	p := &page{name: name, source: source}
	body := strings.TrimPrefix(source, format.BOM)
	at := len(source) - len(body)
	for line := range strings.Lines(body) {
		p.lines = append(p.lines, eval.EmbeddedLine{Text: format.TrimLineEnd(line)})
		p.starts, at = append(p.starts, at), at+len(line)
	}
	p.starts = append(p.starts, at)
	return p
}

func isBlank(text string) bool { return strings.Trim(text, " \t") == "" }

// lineAt returns the number of the line that holds an offset of the source.
func (p *page) lineAt(offset int) int {
	n, _ := slices.BinarySearch(p.starts, offset+1)
	return n
}

// text returns line n without its line end, or "" past the last.
func (p *page) text(n int) string {
	if n > len(p.lines) {
		return ""
	}
	return p.lines[n-1].Text
}

// point makes f underline the last size bytes of line n, or all of it past its margin if size is 0.
func (p *page) point(f *event.Failure, n, size int) *event.Failure {
	text := p.text(n)
	if size == 0 || size > len(text) {
		size = len(strings.TrimLeft(text, " \t>"))
	}
	return format.Span{File: p.name, Line: n, Source: text, From: len(text) - size, To: len(text)}.Locate(f)
}

// refuse makes the failure for a mistake on line n.
func (p *page) refuse(n int, message, hint string) *event.Failure {
	return p.point(format.FileError(p.name, message, hint), n, 0)
}
