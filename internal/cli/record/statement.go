package record

import (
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
	conditional    bool // it followed &&

	// The rest is for a command, once it has run.
	status         string // as Starlark; "" for 0
	stdout, stderr stream
}

func (s *statement) isCommand() bool { return s.function == "run" || s.function == "sh" }

// trial is the statement as it runs at the prompt, where its status and output are not known yet.
func (s *statement) trial() string {
	if s.isCommand() {
		return s.function + "(" + s.args + `, status = [0, "nonzero"])`
	}
	return s.function + "(" + s.args + ")"
}

func (s *statement) render(b *strings.Builder) {
	b.WriteString(indent + s.function + "(" + s.args)
	if s.status != "" {
		b.WriteString(", status = " + s.status)
	}
	for _, out := range s.streams() {
		b.WriteString(", " + out.name + " = " + out.literal)
	}
	b.WriteString(")\n")
}

// streams returns a command's streams in the order written.
func (s *statement) streams() []*stream {
	switch {
	case !s.isCommand() || s.stdout.literal == "":
		return nil
	case strings.Contains(s.stdout.literal, "\n") && !strings.Contains(s.stderr.literal, "\n"):
		return []*stream{&s.stderr, &s.stdout} // a block reads best at the end
	}
	return []*stream{&s.stdout, &s.stderr}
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
			s.render(&b)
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
