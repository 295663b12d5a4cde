package builtins

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// wrongStreamHint returns a hint if what a check expects of actual is on the command's other stream.
// param is the parameter that holds the expectation.
func wrongStreamHint(w *world.World, actual subject, param string, check world.StreamCheck) []event.Note {
	command, stream := actual.command, actual.stream
	if command == nil && actual.text == "" { // which has no origin
		command, stream = w.LatestEmptyStream()
	}
	if command == nil || world.IsMergedAway(command.Stderr) {
		return nil
	}
	check.Name, check.Actual = stream, actual.text
	other, found := check.OnOtherStream(command.Stdout, command.Stderr)
	if other == "" {
		return nil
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
