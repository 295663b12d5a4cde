package suitetest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/suite"
)

// programs holds the names that were given to Main.
var programs []string

// Main is for TestMain. It makes each function a program in the $BIN of every case that [Run]
// runs, with no build: the test binary stands in for it, so -race and -cover hold for it too. It
// then runs the tests, and does not return.
func Main(m *testing.M, mains map[string]func()) {
	self, _ := os.Executable() // without it, Run says so
	for _, path := range []string{self, os.Args[0]} {
		if main := mains[filepath.Base(path)]; main != nil {
			dropTestFlags()
			main()
			os.Exit(0)
		}
	}
	for name, main := range mains {
		if main == nil || name != filepath.Base(name) || !filepath.IsLocal(name) || name == "." {
			fmt.Fprintf(os.Stderr, "suitetest.Main: %q needs a function, and must be a name without a directory\n", name)
			os.Exit(2)
		}
		programs = append(programs, name)
	}
	os.Exit(m.Run())
}

// dropTestFlags leaves the program only the flags that its own packages have declared.
func dropTestFlags() {
	own := flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	own.Usage = func() { flag.Usage() }
	flag.VisitAll(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") {
			own.Var(f.Value, f.Name, f.Usage)
		}
	})
	flag.CommandLine = own
}

// withPrograms gives a run the programs of Main, and what they need to report as the test binary does.
func withPrograms(cfg *suite.Config, sel *project.Selection) error {
	if len(programs) == 0 {
		return nil
	}
	self, err := os.Executable()
	sel.Programs = map[string]string{}
	for _, name := range programs {
		sel.Programs[name] = self
	}
	// A program built with -race otherwise sleeps for a second before it exits.
	race, _ := world.LookupEnv(cfg.Env, "GORACE")
	var env []string
	if race == "" {
		env = append(env, "GORACE=atexit_sleep_ms=0")
	}
	if dir := flag.Lookup("test.gocoverdir"); dir != nil && dir.Value.String() != "" {
		abs, _ := filepath.Abs(dir.Value.String())
		env, cfg.Writable = append(env, "GOCOVERDIR="+abs), append(slices.Clip(cfg.Writable), abs)
	}
	cfg.CaseEnv = append(env, cfg.CaseEnv...)
	return err
}
