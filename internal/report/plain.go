package report

import (
	"cmp"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// plainFormatter returns the formatter for a report that programs read: no colour, and not verbose.
func plainFormatter(o TextOptions) *formatter {
	return newFormatter("", TextOptions{Dir: o.Dir, Rerun: o.Rerun})
}

// primaryFailure is the failure that best explains a verdict.
func primaryFailure(e event.CaseEnd) event.Failure {
	for _, f := range e.Failures {
		if f.Kind != event.KindNew || e.Verdict == event.Unclassified {
			return f
		}
	}
	if len(e.Failures) > 0 {
		return e.Failures[0]
	}
	return event.Failure{Kind: event.KindError, Message: string(e.Verdict)}
}

// whyNotRun explains the verdict NotRun.
func whyNotRun(e event.CaseEnd) string { return "not run: " + cmp.Or(e.Reason, "the run ended first") }

// escapeForXMLAndYAML escapes the characters that visible.Escape leaves but XML or YAML forbids or reads as a line end.
var escapeForXMLAndYAML = strings.NewReplacer(
	"\ufffe", `\ufffe`, "\uffff", `\uffff`, "\u2028", `\u2028`, "\u2029", `\u2029`,
).Replace

// firstLines cuts whole lines to about limit bytes, saying how many it leaves out.
func firstLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.LastIndexByte(text[:max(limit, 0)], '\n') + 1
	return text[:kept] + notShown(strings.Count(text[kept:], "\n"), "line") + "\n"
}
