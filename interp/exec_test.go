package interp_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/interp"
)

func TestExecReadsNoProjectUnlessGivenOne(t *testing.T) {
	for root, want := range map[string]event.Verdict{"": event.Fail, ".": event.Pass} {
		o := interp.Options{Root: root, Builtins: builtins.Only("assert_true", "exists", "source")}
		ends, err := interp.Exec(t.Context(), o, "a.star", `assert_true(exists(source("exec.go")))`)
		if err != nil || ends[0].Verdict != want {
			t.Errorf("with the root %q: %+v, %v", root, ends, err)
		}
	}
}

func TestExecGivesEveryCaseAnEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := interp.Options{Builtins: builtins.Only("sleep"), Timeout: time.Millisecond}
	o.Reporter = event.ReporterFunc(func(e event.Event) error {
		if _, ended := e.(event.CaseEnd); ended {
			cancel()
		}
		return nil
	})
	ends, err := interp.Exec(ctx, o, "a.star", "def test_a(): sleep(60)\ndef test_b(): sleep(60)")
	if err == nil || len(ends) != 2 || ends[0].Failures[0].Kind != event.KindTimeout || ends[1].Verdict != event.NotRun {
		t.Errorf("got %+v, %v", ends, err)
	}
}

func TestAMisspeltNameForOnlyIsAnError(t *testing.T) {
	_, err := interp.Exec(t.Context(), interp.Options{Builtins: builtins.Only("chek_lines")}, "a.star", "")
	if err == nil || !strings.Contains(err.Error(), "did you mean check_lines") {
		t.Errorf("got %v", err)
	}
}
