package builtins_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/interp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// runner returns a function that runs a script as a case of one empty project.
func runner(t *testing.T) func(source string) world.Outcome {
	t.Helper()
	root := testkit.RealTempDir(t)
	host := must(world.NewHost(world.Settings{Root: root}))
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	in := eval.New(eval.Options{Root: root, Builtins: must(project.Builtins(project.Config{}, nil))})
	return func(source string) world.Outcome {
		script, err := in.Compile("a.star", source)
		if refusal, ok := errors.AsType[*event.Failure](err); ok {
			return world.Outcome{CaseEnd: event.CaseEnd{Failures: []event.Failure{*refusal}}}
		}
		w := must(host.New(t.Context(), event.Case{ID: "a.star", File: "a.star"}))
		return w.End(script.Run(w))
	}
}

func parameters(b interp.Builtin) *starlark.Function {
	source := "lambda " + b.Params + ": 0"
	fn := must(starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, b.Name, source, nil))
	return fn.(*starlark.Function)
}

func TestEveryBuiltinIsDeclaredOnceWithDocsAndParameters(t *testing.T) {
	seen := map[string]bool{}
	for _, b := range must(builtins.Standard(nil)) {
		summary, _, _ := strings.Cut(b.Doc, "\n\n")
		if seen[b.Name] || !strings.HasSuffix(summary, ".") || (b.Fn == nil) == (b.Value == nil) {
			t.Errorf("%s needs a name of its own, a first sentence, and one of Fn and Value", b.Name)
		}
		seen[b.Name] = true
		fn, found := parameters(b), b.Pattern == ""
		for i := range fn.NumParams() {
			name, _ := fn.Param(i)
			found = found || name == b.Pattern
		}
		if !found {
			t.Errorf("%s has no parameter %s", b.Name, b.Pattern)
		}
	}
}

func TestNoBuiltinCrashesOnWrongArguments(t *testing.T) {
	run := runner(t)
	for _, b := range must(builtins.Standard(nil)) {
		if b.Method {
			continue
		}
		fn := parameters(b)
		for _, arg := range []string{"None", "-1", `""`, "[None]", "{1: None}", "len"} {
			for count := 1; count <= fn.NumParams(); count++ {
				source := "x = " + b.Name + "(" + strings.Repeat(arg+",", count) + ")"
				for _, f := range run(source).Failures {
					if strings.Contains(f.Message, "crashed") || strings.Contains(f.Message, "declared parameters") {
						t.Errorf("%s: %s", source, f.Message)
					}
				}
			}
		}
	}
}

func TestNoFileBuiltinLeavesTheSandboxThroughALink(t *testing.T) {
	run, elsewhere := runner(t), t.TempDir()
	if err := os.WriteFile(elsewhere+"/f", []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	setUp := "symlink(" + syntax.Quote(elsewhere, false) +
		`, "out"); write("d/out/f", "new"); symlink("out/f", "f")` + "\nx = "
	for _, call := range []string{
		`read("f")`, `exists("out/f")`, `glob("out/*")`, `tree("out")`, `cd("out")`,
		`write("f", "")`, `files({"out/g": ""})`, `mkdir("out/d")`, `remove("out/f")`,
		`chmod("f", 0)`, `symlink("a", "out/l")`,
		`copy("f", "g")`, `copy("d")`, `copy("d/out/f")`, `copy("d", "out")`,
	} {
		if out := run(setUp + call); len(out.Failures) != 1 ||
			!strings.Contains(out.Failures[0].Message, "outside the sandbox") {
			t.Errorf("%s: %+v", call, out.Failures)
		}
	}
	if entries := must(os.ReadDir(elsewhere)); len(entries) != 1 ||
		string(must(os.ReadFile(elsewhere+"/f"))) != "kept" {
		t.Errorf("the other directory has changed: %v", entries)
	}
}

func TestComparisonsFailAsWhatTheyAre(t *testing.T) {
	run := runner(t)
	const trees = `write("a/f", "1\n2\n"); write("b/f", "1\n3\n")` + "\n"
	for source, want := range map[string]string{
		trees + `assert_eq(tree("a"), tree("b"))`:                  `check: got "file f`,
		trees + `assert_true(tree("a") != tree("a"))`:              "check: got False",
		`x = "a" * 44 + "😀" * 9` + "\nassert_eq(x + 'a', x + 'b')": "check: text differs at line 1",
		"x = []\nx.append(x)\nassert_contains(x, x)":               "error: assert_contains",
	} {
		out := run(source)
		if len(out.Failures) != 1 ||
			!strings.HasPrefix(string(out.Failures[0].Kind)+": "+out.Failures[0].Message, want) {
			t.Errorf("%s: got %+v, want %s", source, out.Failures, want)
		}
	}
}
