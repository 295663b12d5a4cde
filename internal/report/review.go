package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Review lays out the texts of a review.
type Review struct{ *formatter }

// A ReviewTally counts the decisions of a review.
type ReviewTally struct {
	Total, Accepted, Rejected int
	NeedUpdate                []event.Case // those with an expectation that only an update can accept
}

// NewReview returns the layout for the project at root.
func NewReview(root string, o TextOptions) *Review { return &Review{newFormatter(root, o)} }

// Heading introduces the nth value.
func (r *Review) Heading(n, total int, c event.Case) string {
	return r.faint(fmt.Sprintf("[%d/%d]", n, total)) + " " + r.strong(short(r.id(c))) + "\n"
}

// Value shows a value as a diff from its golden file. obstacle says why it cannot be accepted, or is nil.
func (r *Review) Value(v event.Golden, obstacle error) string {
	var p page
	d, file := explain.Lines(v.Old, v.New), short(r.file(v.File))
	switch {
	case !v.Exists && v.New == "":
		p.line(r.warning("new, and empty:"), " ", file)
	case !v.Exists:
		p.line(r.warning("new:"), " ", file)
	case v.Old == v.New:
		p.line(r.good("accepted already, for another case:"), " ", file)
	case d.Only != "":
		p.line(r.bad("changed only in "+d.Only+":"), " ", file)
	default:
		p.line(r.bad("changed:"), " ", file)
	}
	r.diff(&p, d.Diff)
	if obstacle != nil {
		p.line(r.warningHead("cannot be accepted:"), " ", short(obstacle.Error()))
	}
	return p.String()
}

// Whole shows every line of a value, of which a diff may leave some out.
func (r *Review) Whole(v event.Golden) string {
	var p page
	for _, line := range visible.Lines(v.New, visible.Limit{Head: math.MaxInt32, LineBytes: math.MaxInt32}) {
		p.line("  ", r.faint("|"), " ", line)
	}
	return p.String()
}

// Prompt names the keys.
func (r *Review) Prompt() string {
	var text strings.Builder
	for _, action := range []string{"accept", "reject", "skip", "view all", "quit"} {
		text.WriteString("[" + r.strong(action[:1]) + "] " + action + "  ")
	}
	return text.String() + "> "
}

// Problem says why a value was left as it was.
func (r *Review) Problem(why string) string {
	return r.notice(event.Notice{Text: why}) + "\n"
}

// Closing sums a review up.
func (r *Review) Closing(t ReviewTally) string {
	var p page
	for _, c := range t.NeedUpdate {
		p.line("only --update can accept a failing check_lines: starcheck ", visible.Escape(cmdline.Quote(r.target(c))),
			" --update")
	}
	if t.Total == 0 {
		p.line("no value is waiting")
	} else {
		p.line(fmt.Sprintf("%d accepted, %d rejected, %d still waiting", t.Accepted, t.Rejected,
			t.Total-t.Accepted-t.Rejected))
	}
	return p.String()
}
