package testscript

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// match is stdout, stderr, ttyout and grep.
func (s *state) match(c call) error {
	count, args, err := cutCount(c)
	if err != nil {
		return err
	}
	name, read, operands := c.name, s.read, 1
	if c.name == "grep" {
		name, read, operands = args[len(args)-1], s.readFile, 2
	}
	if len(args) != operands {
		return errUsage
	}
	pattern := args[0]
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return fmt.Errorf("the pattern is wrong: %s", strings.Replace(err.Error(), "(?m)", "", 1))
	}
	text, err := read(name)
	if err != nil {
		return err
	}
	var f *event.Failure
	focus := 0 // the index of the line to show
	switch found := re.MatchString(text); {
	case found && c.negated:
		focus = strings.Count(text[:re.FindStringIndex(text)[0]], "\n")
		f = failed("%s matches %#q at line %d, but ! wants no match", name, pattern, focus+1)
	case !found && !c.negated:
		f = failed("%s has no match for %#q", name, pattern)
		focus = explainMiss(f, re, pattern, text)
	case count > 0:
		if n := len(re.FindAllStringIndex(text, -1)); n != count {
			f = failed("%s matches %#q %s, want %d", name, pattern, phrase.Count(n, "time"), count)
		}
	}
	if f == nil {
		return nil
	}
	f.Diff = excerpt(text, focus)
	if c.name == "grep" {
		return f
	}
	return s.attachCommand(f, name)
}

// cutCount takes -count=N off the arguments. Without it, count is 0.
func cutCount(c call) (count int, rest []string, err error) {
	number, given := strings.CutPrefix(c.args[0], "-count=")
	if !given {
		return 0, c.args, nil
	}
	if count, err = strconv.Atoi(number); err != nil || count < 1 {
		return 0, nil, fmt.Errorf("%s needs a number from 1 up; for no match, put ! before %s", c.args[0], c.name)
	} else if c.negated {
		return 0, nil, fmt.Errorf("! cannot be used with %s", c.args[0])
	}
	return count, c.args[1:], nil
}

// explainMiss notes the line that comes nearest to matching, and returns its index, or 0.
func explainMiss(f *event.Failure, re *regexp.Regexp, pattern, text string) int {
	if text == "" {
		f.Message += ": it is empty"
		return 0
	}
	fixed := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(`\.+*?()|[]{}^$`, r) })
	nearest := explain.Nearest(fixed, true, explain.Similar, explain.Numbered(text))
	if nearest < 0 {
		return 0
	}
	line := explain.TextRows(text, false)(nearest).Text
	note := event.Note{Label: "nearest", Text: fmt.Sprintf("line %d", nearest+1)}
	if only := explain.Only(line, re.MatchString, explain.Literal(strings.Join(fixed, ""), line)); only != "" {
		note.Text += ", which differs only in " + string(only)
	}
	f.Notes = append(f.Notes, note)
	return nearest
}

// excerpt shows the lines of text round the one with the index focus.
func excerpt(text string, focus int) event.Diff {
	const reach = 10
	total := explain.CountLines(text)
	focus = min(focus, total)
	rows := explain.Rows{Actual: explain.TextRows(text, false)}
	rows.Same(0, focus, 0, reach)
	rows.Same(focus, total, reach, 0)
	return rows.Diff // trimming would drop every line, as none is a difference
}

// attachCommand adds to f the command that wrote the stream called name. For a file it does nothing.
func (s *state) attachCommand(f *event.Failure, name string) *event.Failure {
	if isStream(name) {
		if f.Command = s.output.command; f.Command != nil && len(f.Diff) > 0 && name != "ttyout" {
			f.Stream = name
		}
	}
	return f
}
