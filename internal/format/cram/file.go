package cram

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// maxFile bounds a file, before and after an update.
const maxFile = 16 << 20

// A line is a line of the file. Its bytes are source[from:to]: the line end before it, and its text.
type line struct {
	text     string
	number   int
	from, to int
}

// A block is a command and the output that it should give.
type block struct {
	script string
	first  line // the command's
	last   line // the one after which the output starts
	wants  []line
	joined int // how many of the following blocks script includes, if it is a compound command that is split
}

// A file is a parsed cram file.
type file struct {
	name, source string
	indent, eol  string
	commands     []block
	marked       bool // some command prints markers
	// tail is for what the shell prints as it exits. It is nil unless prose follows the last
	// command; then that output belongs at the very end.
	tail *block
}

// splitLines splits the file into lines. If the first command ends in CRLF, that is the file's line end; otherwise a CR
// is text.
func (f *file) splitLines() (lines []line) {
	body := strings.TrimPrefix(f.source, format.BOM)
	f.eol = "\n"
	for text := range strings.Lines(body) {
		if strings.HasSuffix(text, "\r\n") {
			f.eol = "\r\n"
		} else if strings.HasSuffix(text, "\n") {
			f.eol = "\n"
		}
		if strings.HasPrefix(text, f.indent+"$ ") {
			break
		}
	}
	start, end := len(f.source)-len(body), 0
	for whole := range strings.Lines(body) {
		text := strings.TrimSuffix(whole, "\n")
		if f.eol == "\r\n" {
			text = strings.TrimSuffix(text, "\r")
		}
		lines = append(lines, line{text: text, number: len(lines) + 1, from: end, to: start + len(text)})
		start, end = start+len(whole), start+len(text)
	}
	return lines
}

// parse reads a file. Its error is a *event.Failure, or a world.Skip for a file without commands.
func parse(name, source string, indent int) (*file, error) {
	f := &file{name: name, source: source, indent: strings.Repeat(" ", indent)}
	lines := f.splitLines()
	if err := f.checkDialect(lines); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(lines, func(l line) bool { return f.has(l, "$ ") }) {
		return nil, f.withoutCommands(lines)
	}
	// take removes the lines at the front for which ok holds.
	take := func(ok func(line) bool) []line {
		n := 0
		for n < len(lines) && ok(lines[n]) {
			n++
		}
		taken := lines[:n]
		lines = lines[n:]
		return taken
	}
	isOutput := func(l line) bool { return f.has(l, "") && !f.has(l, "$ ") && !f.has(l, "> ") }
	for {
		prose := take(func(l line) bool { return !f.has(l, "") })
		switch stray := take(isOutput); {
		case len(lines) == 0 && len(prose) > 0:
			f.tail = &block{first: prose[len(prose)-1], last: prose[len(prose)-1], wants: stray}
			return f, nil
		case len(lines) == 0:
			return f, nil
		case len(stray) > 0:
			return nil, f.stray(stray[0])
		case f.has(lines[0], "> "):
			return nil, f.malformed(lines[0], "this line continues no command",
				`move it up to its command, or write output that starts with > as \x3e ... (esc)`)
		}
		b := block{first: lines[0], last: lines[0]}
		lines = lines[1:]
		script := []string{b.first.text[indent+2:]}
		for _, b.last = range take(func(l line) bool { return f.has(l, "> ") }) {
			script = append(script, b.last.text[indent+2:])
		}
		b.script, b.wants = strings.Join(script, "\n")+"\n", take(isOutput)
		if _, open := shell.OpenHereDocument(b.script); open {
			return nil, f.malformed(b.first, "this command's here-document is not closed",
				`start each of its lines with "> ", and leave nothing else on that of the closing word`)
		}
		f.commands = append(f.commands, b)
	}
}

// has reports whether l starts with the indent and then prefix.
func (f *file) has(l line, prefix string) bool {
	rest, ok := strings.CutPrefix(l.text, f.indent)
	return ok && strings.HasPrefix(rest, prefix)
}

// checkDialect refuses encodings and directives that would be read as prose, so that their commands would never run.
func (f *file) checkDialect(lines []line) error {
	if format.IsUTF16(f.source) {
		return f.malformed(line{number: 1}, "the file is in UTF-16", "save it as UTF-8")
	}
	if !strings.Contains(f.source, "\n") && strings.Contains(strings.TrimSuffix(f.source, "\r"), "\r") {
		return f.malformed(line{number: 1}, "the file's lines end in CR alone", "save it with LF line ends")
	}
	for _, l := range lines {
		if word, _, _ := strings.Cut(l.text, " "); word == "#if" || word == "#require" || word == "#testcases" {
			return f.malformed(l, "Mercurial's "+word+" is not supported",
				"skip the file with a command such as: command -v git >/dev/null || exit 80")
		}
	}
	return nil
}

// withoutCommands returns the skip for a file that has no command, or a failure if commands are indented too deeply.
func (f *file) withoutCommands(lines []line) error {
	for _, l := range lines {
		if text := strings.TrimLeft(l.text, " "); f.has(l, "") && strings.HasPrefix(text, "$ ") {
			depth := len(l.text) - len(text)
			return f.malformed(l, fmt.Sprintf("this command is indented by %d spaces, not %d", depth, len(f.indent)),
				fmt.Sprintf("set indent = %d in the [cram] section of .cramrc", depth))
		}
	}
	return world.Skip(fmt.Sprintf("no line starts with %q, so there is no command", f.indent+"$ "))
}

func (f *file) stray(l line) *event.Failure {
	return f.malformed(l, "this line is indented as output, but follows no command",
		"remove the indent from prose; an empty line within output needs the indent too")
}

func (f *file) malformed(l line, message, hint string) *event.Failure {
	return f.span(l).Locate(format.FileError(f.name, message, hint))
}

// span is l without its indent.
func (f *file) span(l line) format.Span {
	s := format.Span{File: f.name, Line: l.number, Source: l.text, To: len(l.text)}
	if f.has(l, "") {
		s.From = len(f.indent)
	}
	return s
}
