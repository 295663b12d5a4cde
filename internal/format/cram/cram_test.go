package cram_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/cram"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/testkit"
)

func run(t *testing.T, dir string, update bool, paths ...string) event.Counts {
	t.Helper()
	options := cram.Options{Shell: "/bin/sh", Indent: 2, AsCaller: true}
	result, err := project.Run(t.Context(), project.Config{Dir: dir, Update: update},
		project.Selection{Paths: paths, Only: options})
	testkit.Must(t, err)
	return result.Counts
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// printing returns a command that prints awkward bytes.
func printing(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(7) {
		for _, c := range []byte(pick(r, "a", "foo", "\n", "\n", "\r", "\r\n", "\t", `\`, `\x4`, "é", "\xff", "\x00",
			"$ ", "> ", " (re)", " (glob)", " (esc)", " (no-eol)", "*", "[1]", " ")) {
			fmt.Fprintf(&text, `\%03o`, c)
		}
	}
	return "  $ printf '" + text.String() + "'" + pick(r, "", "", "; (exit 3)", " >&2") + "\n"
}

// updated returns a directory of random files that an update has been run on.
func updated(t *testing.T, r *rand.Rand, save func(string) string) (dir string, before map[string]string) {
	t.Helper()
	before = map[string]string{}
	for i := range 60 {
		text := "Prose.\n  $ echo 12\n  \\d+ (re)\n"
		for range 1 + r.IntN(3) {
			text += printing(r) + pick(r, "", "", "  stale\n", "  * (glob)\n") + pick(r, "", "\n", "More.\n")
		}
		text += pick(r, "", "", "  $ echo $PWD $TESTFILE\n", "  $ echo bye; exit 3\n", "  $ trap 'echo end' EXIT\n",
			"  $ trap 'echo end' EXIT\nLast.\n")
		before[fmt.Sprint(i, ".t")] = save(text)
	}
	dir = testkit.WriteTree(t, before)
	if counts := run(t, dir, true, "."); counts.Pass != len(before) {
		t.Fatalf("the update gave %+v", counts)
	}
	return dir, before
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(t, err)
	return string(data)
}

func TestAnUpdatedFilePassesAndKeepsItsOtherLines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	dir, before := updated(t, r, func(text string) string {
		if r.IntN(2) == 0 {
			text = strings.TrimRight(text, "\n")
		}
		return pick(r, "", "\ufeff") + strings.ReplaceAll(text, "\n", pick(r, "\n", "\r\n"))
	})
	if counts := run(t, dir, false, "."); counts.Pass != len(before) {
		t.Errorf("the next run gave %+v", counts)
	}
	kept := func(text string) (lines string) {
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "  $ ") || strings.HasPrefix(line, `  \d+`) {
				lines += strings.TrimRight(line, "\r\n") + "\n"
			}
		}
		return lines
	}
	for name, old := range before {
		text := read(t, dir, name)
		mixed := strings.Contains(old, "\r") && strings.Count(text, "\r\n") != strings.Count(text, "\n")
		if kept(text) != kept(old) || mixed || strings.HasSuffix(text, "\n") != strings.HasSuffix(old, "\n") {
			t.Errorf("%q became %q", old, text)
		}
	}
}

func TestVerdictsAreThoseOfCram(t *testing.T) {
	original, err := exec.LookPath("cram3")
	if err != nil {
		t.Skip("cram3 is not installed")
	}
	r := rand.New(rand.NewPCG(3, 4))
	dir, files := updated(t, r, func(text string) string { return text })
	for name := range len(files) {
		name := fmt.Sprint(name, ".t")
		lines := strings.Split(read(t, dir, name), "\n")
		if i := 3 + r.IntN(len(lines)-4); strings.HasPrefix(lines[i], "  ") && !strings.HasPrefix(lines[i], "  $ ") {
			lines[i] = pick(r, lines[i]+" (re)", lines[i]+" (glob)", lines[i]+" ",
				"  .* (re)", "  a|x (re)", "  ? (glob)",
				`  \w+ (re)`, `  *\\* (glob)`, "  ( (re)", "\n"+lines[i], lines[i]+"\n"+lines[i], "")
		} else if r.IntN(3) == 0 {
			lines = append(lines, pick(r, "  extra", "  > true"))
		}
		files[name] = strings.Join(lines, "\n")
	}
	dir = testkit.WriteTree(t, files)
	report := ""
	for names := slices.Sorted(maps.Keys(files)); len(names) > 0; {
		cmd := exec.CommandContext(t.Context(), original, append([]string{"-v"}, names...)...)
		cmd.Dir = dir
		output, _ := cmd.Output() // some files fail
		report += "\n" + string(output)
		// cram dies of a malformed escape, so go on after the last file that it began.
		names = slices.DeleteFunc(names[1:], func(name string) bool { return strings.Contains(report, "\n"+name+": ") })
	}
	passed := 0
	for name, text := range files {
		want := strings.Contains(report, "\n"+name+": passed")
		if !want && !strings.Contains(report, "\n"+name+": failed") {
			continue
		}
		if got := run(t, dir, false, name).Pass == 1; got != want {
			t.Errorf("passed: %v, but under cram: %v\n%s", got, want, text)
		}
		if want {
			passed++
		}
	}
	if passed < 10 || passed > len(files)-10 {
		t.Errorf("cram passed %d files, which is too one-sided:\n%s", passed, report)
	}
}
