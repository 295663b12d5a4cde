package markdown

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

var (
	quotedText = lazy.Regexp(`"[^"]*"|'[^']*'`)
	skipMark   = lazy.Regexp(`(?i)[\s,{]\.?(ignore|skip|no[_-]?run)(?:$|[\s,}=])`)
	// nearPrompt matches a prompt that is indented or lacks its space. It leaves out prices and names such as $HOME.
	nearPrompt = lazy.Regexp(`^[ \t]*\$(?:[\t\pZ]+\S|[a-z./~])`)
)

// skipMarkIn returns the word of a fence's info string by which other tools leave a fence out, or "".
func skipMarkIn(info string) string {
	if found := skipMark().FindStringSubmatch(quotedText().ReplaceAllString(info, "")); found != nil {
		return found[1]
	}
	return ""
}

// mistypedCommand returns the index of an output line of c that looks like a command and is not in actual, or -1.
func (r *run) mistypedCommand(c command, actual string, diff event.Diff) int {
	var lines []string
	var indexes []int
	for i, line := range c.output {
		if nearPrompt().MatchString(line) {
			lines, indexes = append(lines, strings.TrimSpace(line)), append(indexes, i)
		}
	}
	if lines == nil {
		return -1
	}
	want := match.Expectation{Lines: lines, IsList: true}
	outcome, err := r.scope.Check(r.world.Context(), actual, want, match.Options{Mode: match.Ordered})
	switch {
	case err != nil: // as for a name that another line captures
		for i, line := range lines {
			isMissed := func(d event.DiffLine) bool { return d.Op == event.Want && strings.TrimSpace(d.Text) == line }
			if slices.ContainsFunc(diff, isMissed) {
				return indexes[i]
			}
		}
	case outcome.Mismatch != nil:
		return indexes[max(outcome.Mismatch.Index, 0)]
	}
	return -1
}

// quoteNearPrompts quotes the $ of each new line that a later update would take for a mistyped command.
func quoteNearPrompts(lines, old []string) {
	for i, line := range lines {
		if nearPrompt().MatchString(line) && !slices.Contains(old, line) {
			lines[i] = strings.Replace(line, prompt, `{{"$"}}`, 1)
		}
	}
}
