package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestOnlyLongValuesOfSecretNamesCount(t *testing.T) {
	set := FromEnv([]string{"GH_TOKEN=aaaaaaaa", "db_password=bbbbbbbb", "A_KEY=cccccccc", "KEYBOARD=dddddddd", "MY_SECRET=short"})
	if got, want := set.Mask("aaaaaaaa bbbbbbbb cccccccc dddddddd short"), "*** *** *** dddddddd short"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoEventCarriesASecretInAnyFormThatReportsUse(t *testing.T) {
	const value = "hidden-\"one\"\nhidden-two-and-more"
	set := FromEnv([]string{"PEM_KEY=" + value})
	command := &event.Command{Text: value, Stdout: value, Stderr: value}
	row := event.Case{ID: "a.star::test_a/" + value, Row: value}
	failure := event.Failure{
		Message: fmt.Sprintf("got %q, want hidden-two...", value), Command: command,
		Diff: event.Diff{{Text: "hidden-two-and-more"}}, Notes: []event.Note{{Text: value}},
	}
	end := set.MaskEvent(event.CaseEnd{Case: row, Reason: value, Failures: []event.Failure{failure}, Golden: []event.Golden{{New: value}}}).(event.CaseEnd)
	step := set.MaskEvent(event.Step{ID: row.ID, Command: command, Print: value}).(event.Step)
	if all := fmt.Sprint(end, end.Failures[0].Command, step, step.Command); strings.Contains(all, "hidden") {
		t.Errorf("got %s", all)
	}
	if command.Stdout != value || failure.Notes[0].Text != value {
		t.Error("the original was changed")
	}
}
