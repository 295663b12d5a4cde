package world

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// A StreamCheck is a check of one of a command's streams that has failed.
type StreamCheck struct {
	Name, Actual string
	Diff         event.Diff
	// Matches makes the check on another text, or with partly on a part of it.
	Matches func(text string, partly bool) bool
	// HasLine reports whether a text has one of the expected lines.
	HasLine func(text, line string) bool
}

// OnOtherStream looks in the command's other stream for what c expected. It returns the other's name and
// words for what it holds, or "" twice. An update must leave such an expectation alone.
func (c StreamCheck) OnOtherStream(stdout, stderr string) (other, finding string) {
	other, text := "stderr", stderr
	if c.Name == other {
		other, text = "stdout", stdout
	}
	switch {
	case strings.TrimSpace(text) == "":
		return "", ""
	case c.Matches(text, false):
		return other, other + " does match"
	case strings.TrimSpace(c.Actual) == "" && c.Matches(text, true):
		return other, other + " has the expected lines"
	}
	const mostSearches, shownBytes = 20, 100
	searches := 0
	for _, line := range c.Diff {
		// A rule or a bracket is on both streams by chance.
		if line.Op != event.Want || !strings.ContainsFunc(line.Text, unicode.IsLetter) {
			continue
		}
		if searches++; searches <= mostSearches && c.HasLine(text, line.Text) && !c.HasLine(c.Actual, line.Text) {
			shown := visible.Short(strings.TrimSpace(line.Text), shownBytes)
			return other, other + " has the missing line " + strconv.Quote(shown)
		}
	}
	return "", ""
}

// HasLine is a StreamCheck's HasLine for lines without patterns.
func HasLine(text, line string) bool { return strings.Contains("\n"+text+"\n", "\n"+line+"\n") }
