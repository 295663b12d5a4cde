package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestOnlyLongValuesOfSecretNamesCount(t *testing.T) {
	set := FromEnv([]string{"GH_TOKEN=aaaaaaaa", "db_password=bbbbbbbb", "A_KEY=cccccccc", "KEYBOARD=dddddddd",
		"MY_SECRET=short"})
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
	end := set.MaskEvent(event.CaseEnd{Case: row, Reason: value, Failures: []event.Failure{failure},
		Golden: []event.Golden{{New: value}}}).(event.CaseEnd)
	step := set.MaskEvent(event.Step{ID: row.ID, Command: command, Print: value}).(event.Step)
	if all := fmt.Sprint(end, end.Failures[0].Command, step, step.Command); strings.Contains(all, "hidden") {
		t.Errorf("got %s", all)
	}
	if command.Stdout != value || failure.Notes[0].Text != value {
		t.Error("the original was changed")
	}
}

func TestThePasswordOfAURLIsMaskedInEachSpelling(t *testing.T) {
	for _, c := range []struct{ url, text, want string }{
		{"pg://me:a%2Fb%20cdefg@h/x", "a%2Fb%20cdefg, a/b cdefg, a%2Fb+cdefg", "***, ***, ***"},
		{"pg://me:raw@sign1@h/x", "raw@sign1 raw%40sign1", "*** ***"},
		{"pg://me:pw@h", "pw me:pw@h", "pw me:***@h"},
		{"redis://:pw@h", "redis://:pw@h", "redis://:***@h"},
		{"a://u:one@h,b://v:two@h", "u:one@ v:two@", "u:***@ v:***@"},
		{"jdbc:pg://h/x?user=me&password=pw&ssl=1", "pw password=pw&ssl", "pw password=***&ssl"},
		{"postgres://postgres:postgres@h", "postgres://postgres:postgres@h", "postgres://postgres:***@h"},
		{"http://host:8080/to/me@example.com", "host:8080/to/me@", "host:8080/to/me@"},
		{"http://host:8080?to=me@example.com", "host:8080?to=me@", "host:8080?to=me@"},
	} {
		if got := FromEnv([]string{"ANY=" + c.url}).Mask(c.text); got != c.want {
			t.Errorf("with %s, got %q, want %q", c.url, got, c.want)
		}
	}
}

func TestMaskedRowsStayApartAndAreNotMaskedAgain(t *testing.T) {
	set := FromEnv([]string{"A_PASSWORD=PASSWORD", "B_KEY=line-one\nline-two"})
	seen := map[string]bool{}
	for _, row := range []string{"PASSWORD", "line-one", "line-two"} {
		masked := set.MaskRow(row)
		if seen[masked] || !IsMasked(masked) || set.MaskRow(masked) != masked {
			t.Errorf("%q becomes %q, and then %q", row, masked, set.MaskRow(masked))
		}
		seen[masked] = true
	}
}

func TestAPercentEncodedValueIsMaskedInEitherCase(t *testing.T) {
	set := FromEnv([]string{"API_TOKEN=Ab/Cd+Ef Gh"})
	for _, form := range []string{"Ab%2FCd%2BEf+Gh", "Ab%2fCd%2bEf+Gh", "Ab%2fCd%2bEf%20Gh", "Ab/Cd%2BEf%20Gh"} {
		if got := set.Mask("key=" + form); got != "key=***" {
			t.Errorf("%s became %s", form, got)
		}
	}
}
