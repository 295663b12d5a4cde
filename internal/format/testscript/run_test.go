package testscript_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/testkit"
)

// runAll runs the scripts in dir, and returns how each ended, by its name.
func runAll(t *testing.T, dir string, update bool) map[string]event.CaseEnd {
	t.Helper()
	ends := map[string]event.CaseEnd{}
	keep := event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok {
			ends[end.File] = end
		}
		return nil
	})
	cfg := project.Config{Dir: dir, Update: update, Reporters: []event.Reporter{keep}}
	_, err := project.Run(t.Context(), cfg, project.Selection{Paths: []string{"."}, As: "testscript"})
	testkit.Must(t, err)
	return ends
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func TestAnUpdatePassesNextTimeOrIsRefusedWithItsReason(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	type sample struct {
		head, tail string
		spellable  bool
	}
	files, samples := map[string]string{}, map[string]sample{}
	for i := range 150 {
		var output string
		for range r.IntN(5) {
			output += pick(r, "a\n", "\n", "-- b --\n", ">c\n", "d\r\n", "$WORK\n", "é\xff\x00\n", " \t\n", "\ufeff\n")
		}
		output += pick(r, "", "", "", "", "end")
		files[fmt.Sprintf("%d.out", i)] = output
		unquote, eol := pick(r, "", "unquote want\n"), pick(r, "\n", "\r\n")
		head := fmt.Sprintf("%s%scp $ROOT/%d.out got\ncmp got want\n\n--  want  --", pick(r, "", "\ufeff"), unquote, i)
		old, tail := "\n>old\n", pick(r, "", "-- other --\nkept")
		if tail == "" {
			old = pick(r, old, "\n>old", "")
		}
		name, saved := fmt.Sprintf("%d.txtar", i), strings.NewReplacer("\n", eol).Replace
		files[name] = saved(head + old + tail)
		samples[name] = sample{saved(head), saved(tail),
			!strings.HasSuffix(output, "end") && (unquote != "" || !strings.Contains(output, "-- b --"))}
	}
	dir := testkit.WriteTree(t, files)
	first, second := runAll(t, dir, true), runAll(t, dir, false)
	for name, s := range samples {
		data, err := os.ReadFile(filepath.Join(dir, name))
		testkit.Must(t, err)
		now := string(data)
		if !s.spellable {
			if now != files[name] || !strings.Contains(fmt.Sprint(first[name].Failures), "no update") {
				t.Errorf("%q became %q, with %+v", files[name], now, first[name])
			}
		} else if first[name].Verdict != event.Pass || second[name].Verdict != event.Pass ||
			!strings.HasPrefix(now, s.head) || !strings.HasSuffix(now, s.tail) {
			t.Errorf("%q became %q, with %+v and then %+v", files[name], now, first[name], second[name])
		}
	}
}

func TestAnArchivePastTheLimitIsRefused(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{"a.txtar": "exec true\n"})
	testkit.Must(t, os.Truncate(dir+"/a.txtar", 64<<20+1))
	if end := runAll(t, dir, false)["a.txtar"]; !strings.Contains(fmt.Sprint(end.Failures), "the limit is 64 MiB") {
		t.Errorf("got %+v", end)
	}
}

// randomLines returns a few lines that mostly hold, so that scripts get past their start.
func randomLines(r *rand.Rand) string {
	file := func() string { return pick(r, "a", "b", "d/c", "q", "a", "b", "none", "d") }
	source := func() string { return pick(r, file(), "stdout", "stderr") }
	not := func() string { return pick(r, "", "", "! ") }
	word := func() string {
		return pick(r, "one", "$V", "${V@R}", "'$V'", "'it''s'", "''", `"x"`, "a#b", "${/}$$", "$NONE", "^o", "o'n'e$")
	}
	switch r.IntN(14) {
	case 0:
		return "exec echo " + word() + " " + word() + "\n" + not() + "stdout " + word()
	case 1:
		return not() + "grep " + pick(r, "", "", "-count=1 ", "-count=2 ", "-count=0 ") + word() + " " + file()
	case 2:
		return not() + pick(r, "cmp ", "cmpenv ") + source() + " " + file()
	case 3:
		return not() + "exists " + pick(r, "", "", "-readonly ") + file()
	case 4:
		return "cp " + source() + " " + pick(r, file(), "b d")
	case 5:
		return pick(r, "rm ", "mkdir ", "unix2dos ", "unquote ", "chmod 555 ", "cd ", "mv a ", "symlink none -> ") +
			file()
	case 6:
		return "env V=" + word()
	case 7:
		return "stdin " + source() + "\nexec cat\n" + not() + "stdout one"
	case 8:
		return not() + "exec cat " + file() + pick(r, " &\nwait", " &j&\nwait j", " '&'\nwait") +
			"\n" + not() + "stdout ."
	case 9:
		return pick(r, "[unix]", "[!linux]", "[exec:cat] [gc]", "[go1.999]", "[!go1.9]", "[arm]", "[odd]") + " " +
			pick(r, "exec true", "! exec false", "odd", "stop", "")
	case 10:
		return pick(r, "stop", "skip", "stop a b", "! env", "wait", "wait j", "kill", "kill -HUP",
			"!", "exec", "env 'a")
	case 11:
		return "! exec sleep 9 &s&\nkill " + pick(r, "", "s", "-KILL s") + "\nwait"
	}
	return pick(r, "# phase", "", "\t! stderr .", "exec cat a", "exec true # 'a")
}

func TestVerdictsAreThoseOfTheTestscriptCommand(t *testing.T) {
	original, err := exec.LookPath("testscript")
	if err != nil {
		original, _ = filepath.Abs("../../../bin/testscript")
		if _, err := os.Stat(original); err != nil {
			t.Skip("there is no testscript on PATH or in bin/; .ci/run installs it")
		}
	}
	// Without go on its PATH, the original starts far sooner.
	tools := t.TempDir()
	for _, name := range []string{"echo", "cat", "true", "false", "sleep"} {
		path, err := exec.LookPath(name)
		testkit.Must(t, err)
		testkit.Must(t, os.Symlink(path, filepath.Join(tools, name)))
	}
	t.Setenv("PATH", tools)

	r := rand.New(rand.NewPCG(3, 4))
	files := map[string]string{}
	for i := range 150 {
		script := "env V=o.e\n"
		for range 1 + r.IntN(3) {
			script += randomLines(r) + "\n"
		}
		files[fmt.Sprintf("%d.txtar", i)] = script +
			"-- a --\none\none\n-- b --\no.e\n-- d/c --\n$V\n-- q --\n>one\n>one"
	}
	dir := testkit.WriteTree(t, files)
	ends, failed := runAll(t, dir, false), 0
	for name, text := range files {
		out, err := exec.CommandContext(t.Context(), original, filepath.Join(dir, name)).CombinedOutput()
		end := ends[name]
		if err != nil {
			failed++
		}
		if (err != nil) != (end.Verdict == event.Fail) ||
			err != nil && !strings.Contains(string(out), fmt.Sprintf("%s:%d: ", name, end.Failures[0].Pos.Line)) {
			t.Errorf("for\n%s\ntestscript says\n%s\nbut got %+v", text, out, end)
		}
	}
	if len(ends) != len(files) || failed < len(files)/4 || failed > len(files)*3/4 {
		t.Errorf("%d scripts ran, and %d of %d failed; want a mix", len(ends), failed, len(files))
	}
}
