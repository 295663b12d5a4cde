package markdown

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	storeupdate "github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

// runPage runs dir/a.md, and writes what an update accepts.
func runPage(t *testing.T, dir string, updating bool) []event.Failure {
	t.Helper()
	project := &format.Project{Root: dir, Interpreter: eval.New(eval.Options{Root: dir})}
	cases, err := Definition.New(project, nil).Cases(format.File{Name: "a.md", Abs: dir + "/a.md"})
	testkit.Must(t, err)
	host, err := world.NewHost(world.Settings{Root: dir, Update: updating})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, host.Close()) }()
	w, err := host.New(t.Context(), event.Case{ID: "a.md", File: "a.md"})
	testkit.Must(t, err)
	outcome := w.End(cases[0].Run(w, ""))
	if slices.ContainsFunc(outcome.Failures, func(f event.Failure) bool { return !f.Acceptable }) || !updating {
		return outcome.Failures
	}
	batch := storeupdate.NewBatch(dir)
	for _, v := range outcome.Values {
		batch.Propose("a.md", v)
	}
	if _, refused := batch.Commit(); len(refused) > 0 {
		t.Fatal(refused)
	}
	return nil
}

// withoutOutput returns a page's source, less its output lines.
func withoutOutput(t *testing.T, source string) string {
	t.Helper()
	p, err := parse("a.md", source)
	testkit.Must(t, err)
	for _, c := range slices.Backward(slices.Concat(p.sections...)) {
		part, _ := p.replacement(update{command: c})
		source = source[:part.Start] + source[part.End:]
	}
	return source
}

func TestAnUpdatedPagePassesAndKeepsAllButItsOutput(t *testing.T) {
	pieces := []string{
		"a", "b c", "7", "é", "\xff", "\t", "  ", "\r", "\x1b[1m", "\x00", "$ ", "$", "> ", ">", "[1]", "[300]", "...",
		"```", "````", "~~~", "{{", "}}", "{{number}}", "<!-- starcheck skip -->", "- ", "\n", "\n", "\n", "\n", "\n",
	}
	margins := [][2]string{
		{"", ""}, {"  ", "  "}, {"> ", "> "}, {">", "> "}, {"- ", "  "}, {"10. ", "    "}, {"> - > ", ">   > "},
		{"-\t", "\t"},
	}
	const rounds = 100
	refusals := 0
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		files, source := map[string]string{}, pick("", format.BOM)
		for i := range 3 {
			name := fmt.Sprint("out", i)
			files[name] = ""
			for range random.IntN(10) {
				files[name] += pick(pieces...)
			}
			margin, marker := margins[random.IntN(len(margins))], pick("```", "````", "~~~")
			command, status := `$ cat "$ROOT/`+name+`"`, ""
			if random.IntN(3) == 0 {
				command, status = command+"\n> (exit 3)", "[3]\n"
			}
			body := command + "\n" + pick("", "old\n", "{{number}}\n\na\n", "a\n...\n", "a\n> b\n", "[1]\na\n") + status
			source += "\nText.\n\n" + margin[0] + marker + "console\n"
			for line := range strings.Lines(body + pick("", "\n") + marker) {
				source += margin[1] + line
			}
			source += pick("\n", "\n\n")
		}
		source = strings.ReplaceAll(strings.TrimRight(source, pick("", "\n")), "\n", pick("\n", "\r\n"))
		files["a.md"] = source
		dir := testkit.WriteTree(t, files)

		refused := runPage(t, dir, true)
		bytes, err := os.ReadFile(dir + "/a.md")
		testkit.Must(t, err)
		after := string(bytes)
		if refused != nil {
			refusals++
			notes := refused[len(refused)-1].Notes
			explained := slices.ContainsFunc(notes, func(n event.Note) bool { return n.Label == notUpdated })
			if after != source || !explained {
				t.Fatalf("seed %d: %q is refused without a reason: %+v", seed, files, refused)
			}
		} else if failures := runPage(t, dir, false); failures != nil {
			t.Fatalf("seed %d: %q became %q, which fails: %+v", seed, files, after, failures)
		}
		if withoutOutput(t, after) != withoutOutput(t, source) ||
			strings.Contains(source, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Fatalf("seed %d: %q became %q", seed, source, after)
		}
	}
	if refusals > rounds/10 {
		t.Errorf("%d of %d updates were refused", refusals, rounds)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, marker := range []string{">", "- ", "> 1. "} {
		_, err := parse("a.md", "\n"+strings.Repeat(marker, 100_000)+"a\n")
		if f, ok := errors.AsType[*event.Failure](err); !ok || f.Kind != event.KindLimit || f.Pos.Line != 2 {
			t.Errorf("%q: got %v", marker, err)
		}
	}
}

func FuzzAPageReadsTheSameHoweverItIsSaved(f *testing.F) {
	in := eval.New(eval.Options{Root: "/"})
	fuzztest.Text(f, 6000, []string{
		"```console\n$ echo é \\\n> b\né b\n[1]\n\n$ true\n```\n<!-- starcheck x = 1 -->\n~~~~console\n$ a\n~~~~\n",
		"- a\n\n  <!-- starcheck\n  if 1:\n  \tx = 2\n  -->\n  > ```console\n  > $ a\n  >\tb\n  > ```\n",
		"<!-- starcheck skip -->\n```console\na\n```\n`<!-- starcheck -->`\n\n1.\t```console\n\t$ b\n\t```\n",
	}, func(t *testing.T, text string) {
		text = strings.Trim(strings.ReplaceAll(text, "\r", ""), format.BOM+"\n")
		got, err := parse("a.md", text+"\n")
		saved, savedErr := parse("a.md", format.BOM+strings.ReplaceAll(text, "\n", "\r\n"))
		if (err == nil) != (savedErr == nil) || err == nil && !reflect.DeepEqual(got.sections, saved.sections) {
			t.Fatalf("%+v, %v with LF, but %+v, %v with CRLF", got, err, saved, savedErr)
		}
		if err != nil {
			return
		}
		for _, c := range slices.Concat(got.sections...) {
			for i, line := range slices.Concat(strings.Split(c.text, "\n"), c.output) {
				if !strings.HasSuffix(got.text(c.first+i), strings.TrimLeft(line, " ")) {
					t.Errorf("%q is not on line %d", line, c.first+i)
				}
			}
		}
		_, err = in.CompileEmbedded("a.md", got.lines, []int{got.sections[0][0].first})
		if f, ok := errors.AsType[*event.Failure](err); ok && f.Pos.Line > 0 && f.Source != got.text(f.Pos.Line) {
			t.Errorf("%v shows %q for line %d", f, f.Source, f.Pos.Line)
		}
	})
}
