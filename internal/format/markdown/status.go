package markdown

import (
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// statusFailure returns the failure of a command whose status is not the one that the page gives, or nil.
func statusFailure(c command, r world.SessionResult) *event.Failure {
	status, hidden := r.Status, r.Hidden
	if hidden != nil {
		status = hidden.Status
	}
	kind, how, reported := ending(status, r.Command)
	f := &event.Failure{Kind: kind, Message: "the command " + how, Command: &r.Command}
	switch {
	case r.Signal != "" || r.Exited && !r.ExitMeant:
		f.Message = "the shell itself " + how
		f.Notes = phrase.Hints("if that is meant, run the command in a subshell: ( COMMAND )")
	case hidden != nil && hidden.Command != r.Text && (reported || !hidden.Stopped || status != c.status):
		f.Message, f.Notes = hidden.Headline(how), []event.Note{phrase.Hint(hidden.Advice())}
		if !hidden.Stopped && kind == event.KindStatus {
			f.Kind = event.KindError
		}
	case reported:
	case status == c.status:
		words, found := crash.NoticeOfShell(r.Stdout)
		if !found || kind == event.KindCrash { // the page expects that very signal
			return nil
		}
		f.Kind, f.Message = event.KindCrash, "a program that the command ran crashed: "+words
	default:
		if f.Message += fmt.Sprintf(", want %d", c.status); status == 0 {
			f.Notes = phrase.Hints(
				`if that is meant, remove line %d; if that line is output, write its [ as {{"["}}`, c.statusLine)
		} else if kind == event.KindStatus {
			f.Notes = phrase.Hints("if that is meant, end its output with the line [%d]", status)
		}
	}
	return f
}

// ending describes a status of done or of a part of it, and gives the kind of failure that it is if unwanted. reported
// says that the output holds a crash report.
func ending(status int, done event.Command) (kind event.Kind, how string, reported bool) {
	if report, found := crash.Find(status, done.Stdout); found {
		return event.KindCrash, "crashed with " + report.String(), true
	}
	done.Status = status
	kind, how = world.Ending(done, true)
	return kind, how, false
}
