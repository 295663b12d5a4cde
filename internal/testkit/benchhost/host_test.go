// Package benchhost embeds starcheck, for the benchmark to build and time.
package benchhost

import (
	"os"
	"testing"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/suite/suitetest"
)

func work(t *testing.T) string {
	dir := os.Getenv("BENCH_WORK")
	if dir == "" {
		t.Skip("the benchmark writes the cases")
	}
	return dir
}

func TestSuitetest(t *testing.T) { suitetest.Run(t, suite.Config{Dir: work(t)}, "t.star") }

func TestExec(t *testing.T) {
	source, err := os.ReadFile(work(t) + "/t.star")
	testkit.Must(t, err)
	all, err := builtins.Standard(nil)
	testkit.Must(t, err)
	ends, err := interp.Exec(t.Context(), interp.Options{Builtins: all}, "t.star", string(source))
	testkit.Must(t, err)
	for _, end := range ends {
		if end.Verdict != event.Pass {
			t.Errorf("%s: %v", end.ID, end.Failures)
		}
	}
}
