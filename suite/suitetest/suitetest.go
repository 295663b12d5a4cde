// Package suitetest runs starcheck's cases under go test.
package suitetest

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/suite"
)

// UpdateVariable turns on Config.Update when it is true, as strconv.ParseBool reads it.
const UpdateVariable = "STARCHECK_UPDATE"

// Run runs each case under paths as a parallel subtest of t, named by its id. With
// no paths it takes the project's own. Cases that -run leaves out cost nothing, and
// -parallel takes the place of cfg.Jobs. As with any parallel subtests, they run
// after the calling test function has returned.
func Run(t *testing.T, cfg suite.Config, paths ...string) {
	t.Helper()
	update, err := strconv.ParseBool(cmp.Or(os.Getenv(UpdateVariable), "0"))
	if err != nil {
		t.Fatalf("%s is %q; want 1 or 0", UpdateVariable, os.Getenv(UpdateVariable))
	}
	cfg.Update = cfg.Update || update
	if f := flag.Lookup("test.failfast"); f != nil && f.Value.String() == "true" {
		cfg.FailFast = true
	}
	if f := flag.Lookup("test.parallel"); f != nil { // go test does not schedule an update's second runs
		cfg.Jobs, _ = strconv.Atoi(f.Value.String())
	}
	ctx := beforeDeadline(t, &cfg)
	sel := project.Selection{Paths: paths, Short: testing.Short()}
	if err := withPrograms(&cfg, &sel); err != nil {
		t.Fatal(err)
	}
	session, err := project.Open(ctx, project.Config(cfg), sel)
	if f, ok := errors.AsType[*event.Failure](err); ok {
		t.Fatal("\n" + report.FormatFailure(*f, report.TextOptions{}))
	} else if err != nil {
		t.Fatal(err)
	}
	closing := false
	// A case that waits for its update ends after its subtest has, so t shows why it is refused.
	showRefusals := event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok && closing {
			for _, f := range end.Failures {
				if !f.Acceptable && f.Pos.File != "" { // the others are in Close's error
					fmt.Fprint(report.Quoting(t.Output()), end.ID+":\n"+report.FormatFailure(f, report.TextOptions{}))
				}
			}
		}
		return nil
	})
	d := session.Drive(ctx, append(slices.Clip(cfg.Reporters), showRefusals)...)
	t.Cleanup(func() {
		closing = true
		result, err := d.Close()
		for _, file := range result.Updated {
			fmt.Fprintln(t.Output(), "updated:", file)
		}
		if err != nil {
			t.Error(err)
		} else if result.Fail > 0 && !t.Failed() {
			t.Errorf("%d of the cases failed", result.Fail)
		}
	})
	touchProject(d.Root())
	for _, c := range d.Cases() {
		subtest(t, d, c, c.ID)
	}
}

func subtest(t *testing.T, d *runner.Driver, c event.Case, name string) {
	t.Run(name, func(t *testing.T) {
		d.Choose(c)
		t.Parallel()
		for _, row := range runCase(t, d, c) {
			subtest(t, d, row, row.Row)
		}
	})
}

// runCase shows one case as the text report would, or returns a table's rows.
func runCase(t *testing.T, d *runner.Driver, c event.Case) []event.Case {
	dir, _ := os.Getwd() // without it, files are named from the root
	var shown strings.Builder
	text := report.NewText(&shown, report.TextOptions{
		Verbose: testing.Verbose(), Quiet: !testing.Verbose(), Dir: dir,
		Rerun: func(event.Case, string) (rerun, accept string) {
			command := cmdline.Join(append(goTest(), "-run", selector(t.Name())))
			return command + " -v", UpdateVariable + "=1 " + command
		},
	})
	var end event.CaseEnd
	// A report into memory cannot fail.
	_ = text.Report(event.RunStart{Root: d.Root(), Plan: []event.Case{c}})
	rows, isTable, waits := d.Run(c, event.ReporterFunc(func(e event.Event) error {
		if ended, ok := e.(event.CaseEnd); ok {
			end = ended
		}
		if build, ok := e.(event.BuildEnd); ok && build.Failure != nil {
			t.Fail() // go test hides the output of a test that only skips
		}
		return text.Report(e)
	}))
	if isTable {
		return rows
	}
	_ = text.Report(event.RunEnd{})
	fmt.Fprint(report.Quoting(t.Output()), shown.String()[:strings.LastIndex(shown.String(), "SUMMARY")])
	switch end.Verdict {
	case event.Pass:
	case "":
		if !waits { // an update that is then refused fails t's parent
			t.Error("the case gave no verdict")
		}
	case event.Skip:
		t.Skip(end.Reason)
	case event.NotRun:
		t.Skip("not run, as the run had stopped") // for a reason that fails another subtest, or t's parent
	default:
		t.Fail()
	}
	return nil
}

// goTest is the command that tests the running package from anywhere in its module, with the same build
// tags and detectors.
func goTest() []string {
	words := []string{"go", "test"}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return words
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-tags":
			words = append(words, "-tags", setting.Value)
		case "-race", "-msan", "-asan":
			words = append(words, setting.Key)
		}
	}
	// The path ends in .test, except for a package main.
	if pkg := strings.TrimSuffix(info.Path, ".test"); pkg != "" && pkg != "command-line-arguments" {
		words = append(words, pkg)
	}
	return words
}

// selector is the argument of -run that selects only the named test.
func selector(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

// beforeDeadline returns a context that ends in time for cases to be reported and
// cleaned up before go test's own time-out, which would leave their processes behind.
func beforeDeadline(t *testing.T, cfg *suite.Config) context.Context {
	deadline, ok := t.Deadline()
	if !ok {
		return context.Background()
	}
	left := time.Until(deadline)
	margin := min(max(left/20, 5*time.Second), left/2)
	ctx, cancel := context.WithDeadlineCause(context.Background(), deadline.Add(-margin), &event.Failure{
		Kind: event.KindTimeout, Message: "stopped, as go test's -timeout is about to run out",
	})
	abort, cancelAbort := context.WithDeadline(context.Background(), deadline.Add(-margin/2))
	if cfg.Abort == nil {
		cfg.Abort = abort.Done()
	}
	t.Cleanup(cancel)
	t.Cleanup(cancelAbort)
	return ctx
}

// touchProject opens the project's directories. go test caches a result until
// something that the test opened changes, and counts a directory's entries as part
// of it; but it cannot see what the build and the cases' programs read.
func touchProject(root string) {
	// What can't be read matters to no case.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
}
