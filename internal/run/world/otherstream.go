package world

import (
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// OnOtherStream looks in a command's other stream for what a check expected of the stream called name. It returns
// the other's name and words for what it holds, or "" twice. An update must leave such an expectation alone.
// matches makes the check on a text, or with partly on a part of it, which counts only if actual is blank.
// diff is that of the check.
func OnOtherStream(
	name, actual, stdout, stderr string, diff event.Diff, matches func(text string, partly bool) bool,
) (other, finding string) {
	other, text := "stderr", stderr
	if name == other {
		other, text = "stdout", stdout
	}
	switch {
	case strings.TrimSpace(text) == "":
	case matches(text, false):
		return other, other + " does match"
	case strings.TrimSpace(actual) == "" && matches(text, true):
		return other, other + " has the expected lines"
	default:
		if line := movedLine(diff, actual, text); line != "" {
			return other, other + " has the missing line " + strconv.Quote(line)
		}
	}
	return "", ""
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
