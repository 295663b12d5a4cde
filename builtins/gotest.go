package builtins

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/dox"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/gocmd"
)

func goTests() []eval.Builtin {
	return []eval.Builtin{{
		Name: "gotest_dox", Params: "*args, dir=None, events=None, check=True", Fn: gotestDox,
		Doc: `Runs go test -json with args, and fails the case unless a test or benchmark passed and nothing went wrong.

go gets the caller's environment, and -count=1 unless args give a count. The result
has ok, problem (why not, or ""), text (the sentences without times, fit for golden)
and tests, each with package, name, sentence, status, elapsed and output.

- dir: the directory to run in. By default it is the project root.
- events: a text of events, or a result for its stdout, to read instead of running go.
- check: False returns the result whatever it is.`,
	}, {
		Name: "sentence", Params: "name", Pure: true,
		Doc: `Returns the name of a Go test as a sentence: "HTML escape" for "TestHTMLEscape".`,
		Fn:  editing("name", dox.Sentence),
	}}
}

// A goTestRun holds what was read from one stream of go test events.
type goTestRun struct {
	packages    []dox.Package
	diagnostics []string
	summary     dox.Summary
	command     *event.Command // nil if go was not run
}

func gotestDox(c *eval.Call) (starlark.Value, error) {
	args, dir, check := c.TextsOf("args", c.Rest()), c.Text("dir"), c.Bool("check")
	var events string
	if c.Given("events") {
		events = subjectOf(c, "events").text
		if len(args) > 0 || c.Given("dir") {
			_ = c.Invalid("events", "is read instead of running go, so it cannot go with arguments or dir")
		}
	}
	if err := c.Err(); err != nil {
		return nil, err
	}

	var run goTestRun
	var err error
	if c.Given("events") {
		run.summary, err = dox.Read(strings.NewReader(events), run.handler())
	} else {
		err = run.runGo(c.World(), cmp.Or(dir, c.Root()), args)
	}
	run.summary.Listed = 0 // a list of names checks nothing
	// Packages end in an order that varies.
	slices.SortStableFunc(run.packages, func(a, b dox.Package) int { return cmp.Compare(a.Name, b.Name) })
	if stopped, ok := errors.AsType[*event.Failure](err); ok {
		explained := *stopped
		explained.Notes = slices.Concat(stopped.Notes, run.notes())
		return nil, &explained
	}
	switch {
	case err != nil:
		return nil, err
	case check && !run.summary.OK():
		return nil, &event.Failure{
			Kind: event.KindCheck, Message: "go test: " + run.summary.Problem(),
			Command: run.command, Notes: run.notes(),
		}
	case check:
		passed := run.summary.Passed + run.summary.Measured
		c.World().Checked(fmt.Sprintf("go test: %d passed, %d skipped", passed, run.summary.Skipped))
	}
	return run.result(), nil
}

func (r *goTestRun) handler() dox.Handler {
	return dox.Handler{
		Package: func(p dox.Package) error { r.packages = append(r.packages, p); return nil },
		Text:    func(line string) error { r.diagnostics = append(r.diagnostics, line); return nil },
	}
}

func (r *goTestRun) runGo(w *world.World, dir string, args []string) error {
	reader := dox.NewReader(r.handler())
	done, err := w.Run(world.Command{
		Args: gocmd.UncachedTest(args...), Dir: dir, Stdout: reader, AsCaller: true,
		// A go that is stopped leaves its work directory, so put that in the case's, which is removed.
		Env: map[string]string{"GOTMPDIR": w.Dirs()["TMPDIR"]},
	})
	r.summary, _ = reader.Finish() // the handler never fails
	r.summary.ExitStatus, r.command = done.Status, &done
	return err
}

func (r *goTestRun) notes() []event.Note {
	notes := report.DoxNotes(r.packages)
	if len(r.diagnostics) > 0 {
		notes = append(notes, event.Note{Label: "other output", Text: strings.Join(r.diagnostics, "\n")})
	}
	return notes
}

func (r *goTestRun) result() starlark.Value {
	var tests []starlark.Value
	for _, p := range r.packages {
		for _, t := range p.Tests {
			tests = append(tests, value.NewStruct("go_test", starlark.StringDict{
				"package":  starlark.String(p.Name),
				"name":     starlark.String(t.Name),
				"sentence": starlark.String(t.Sentence),
				"status":   starlark.String(t.Status),
				"elapsed":  starlark.Float(t.Elapsed.Seconds()),
				"output":   starlark.String(t.Output()),
			}))
		}
	}
	return value.NewStruct("go_tests", starlark.StringDict{
		"ok":      starlark.Bool(r.summary.OK()),
		"problem": starlark.String(r.summary.Problem()),
		"text":    starlark.String(report.DoxSentences(r.packages)),
		"tests":   starlark.NewList(tests),
	})
}
