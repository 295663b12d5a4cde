// Package scripts is testscript under go test, for the benchmark to build and time.
package scripts

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	work := os.Getenv("BENCH_WORK")
	if work == "" {
		t.Skip("the benchmark writes the scripts")
	}
	testscript.Run(t, testscript.Params{Dir: work + "/txtar", Setup: func(env *testscript.Env) error {
		env.Setenv("LANG", "C.UTF-8") // as in a case: loading a locale is the program's cost, not the runner's
		return nil
	}})
}
