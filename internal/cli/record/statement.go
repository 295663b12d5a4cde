package record

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// An entry is what was typed at one prompt, and the statements that stand for it.
type entry struct {
	typed      string
	comments   []string // each without its #
	statements []*statement
}

// A statement is one call in the case.
type statement struct {
	function, args string
	before, after  string // the call of setenv() or cd() round a command whose output it takes
	conditional    bool   // it followed &&

	// The rest is for a command, once it has run.
	status         string // as Starlark; "" for 0
	stdout, stderr stream
}

func (s *statement) isCommand() bool { return s.function == "run" || s.function == "sh" }

func (s *statement) changesDirectory() bool {
	return s.function == "cd" || strings.HasPrefix(s.before, "cd(")
}

// source returns the statement with more arguments for its call.
func (s *statement) source(options string) string {
	return s.before + s.function + "(" + s.args + options + ")" + s.after
}

// promptSource is the statement as it runs at the prompt, where its status and output are not known yet.
func (s *statement) promptSource() string {
	if s.isCommand() && !s.changesDirectory() {
		return s.source(`, status = [0, "nonzero"]`)
	}
	return s.source("")
}

func (s *statement) render() string {
	options := ""
	if s.status != "" {
		options = ", status = " + s.status
	}
	for _, out := range s.written() {
		options += ", " + out.name + " = " + out.literal
	}
	return indent + s.source(options) + "\n"
}

// checked returns the streams that have an expectation, in the order in which a run checks them.
func (s *statement) checked() []*stream {
	return slices.DeleteFunc([]*stream{&s.stdout, &s.stderr}, func(out *stream) bool { return out.literal == "" })
}

// written returns the same streams as checked, in the order of the arguments: a multi-line literal comes last.
func (s *statement) written() []*stream {
	streams := s.checked()
	if strings.Contains(s.stdout.literal, "\n") && !strings.Contains(s.stderr.literal, "\n") {
		slices.Reverse(streams)
	}
	return streams
}

// render returns the function that holds the entries.
func render(name string, entries []entry) string {
	var b strings.Builder
	b.WriteString("def " + name + "():\n")
	for _, e := range entries {
		for _, comment := range e.comments {
			b.WriteString(indent + "#" + visible.Escape(strings.TrimRight(comment, " \t\\\n")) + "\n")
		}
		for _, s := range e.statements {
			b.WriteString(s.render())
		}
	}
	return b.String()
}

// commands returns the statements that run a command and check it.
func commands(entries []entry) (found []*statement) {
	for _, e := range entries {
		for _, s := range e.statements {
			if s.isCommand() {
				found = append(found, s)
			}
		}
	}
	return found
}
