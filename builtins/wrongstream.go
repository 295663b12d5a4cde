package builtins

import (
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// wrongStreamHint returns a hint if what a check expects of actual is on the command's other stream.
// An update must then leave the expectation alone. matches makes the check on a text, or with partly
// on a part of it, which counts only if actual is empty. param is the parameter that holds the expectation,
// and diff is the check's.
func wrongStreamHint(
	w *world.World, actual subject, param string, diff event.Diff, matches func(text string, partly bool) bool,
) []event.Note {
	isEmpty := strings.TrimSpace(actual.text) == ""
	command, stream := actual.command, actual.stream
	if command == nil && actual.text == "" { // which has no origin
		command, stream = w.LatestEmptyStream()
	}
	if command == nil || world.IsMergedAway(command.Stderr) {
		return nil
	}
	other, text := "stderr", command.Stderr
	if stream == other {
		other, text = "stdout", command.Stdout
	}
	found := other + " does match"
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case matches(text, false):
	case isEmpty && matches(text, true):
		found = other + " has the expected lines"
	default:
		line := movedLine(diff, actual.text, text)
		if line == "" {
			return nil
		}
		found = other + " has the missing line " + strconv.Quote(line)
	}
	advice := "check the result's ." + other
	if param == stream {
		advice = "expect it with " + other + " ="
	}
	if other == "stderr" {
		advice += ", or run with merge = True"
	}
	return []event.Note{phrase.Hint(found + "; " + advice)}
}

// movedLine returns an expected line that diff misses, and that other has and actual has not, or "".
func movedLine(diff event.Diff, actual, other string) string {
	missing := map[string]bool{}
	for _, line := range diff {
		if line.Op == event.Want {
			missing[strings.TrimSpace(line.Text)] = true
		}
	}
	for line := range strings.Lines(actual) {
		delete(missing, strings.TrimSpace(line))
	}
	for line := range strings.Lines(other) {
		if line = strings.TrimSpace(line); line != "" && missing[line] {
			return line
		}
	}
	return ""
}
