// Package scripts is testscript under go test, for the benchmark to build and time.
package scripts

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	if _, err := os.Stat("txtar"); err != nil {
		t.Skip("the benchmark writes the scripts")
	}
	testscript.Run(t, testscript.Params{Dir: "txtar"})
}
