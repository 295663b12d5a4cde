package shell

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

var scripts = flag.Int("scripts", 40, "how many random scripts to compare")

// forEachShell runs test under those of the shells that are installed.
func forEachShell(t *testing.T, shells []string, test func(t *testing.T, shell string)) {
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			test(t, shell)
		})
	}
}

type outcome struct {
	stdout, stderr string
	status         int
	files          map[string]string
}

func runText(t *testing.T, shell, text string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(shell, "-e", "-c", text, "sh", "one", "two words")
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &stdout, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	out := outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), map[string]string{}}
	entries, err := os.ReadDir(cmd.Dir)
	testkit.Must(t, err)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(cmd.Dir, entry.Name())) // none for a directory
		out.files[entry.Name()] = string(content)
	}
	return out
}

func runStrictly(t *testing.T, shell, text string) (outcome, *Finding) {
	t.Helper()
	script, err := Parse(text, shell)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	notes := filepath.Join(t.TempDir(), "it's notes")
	out := runText(t, shell, script.Strict(notes))
	return out, script.Explain(notes, out.status, out.stderr)
}

func TestHiddenFailuresAreFoundAndNamed(t *testing.T) {
	const segv = `sh -c 'kill -SEGV $$'`
	cases := []struct {
		text, command string
		status        int
		stopped       bool
	}{
		{"mytoool | sort", "mytoool", 127, true},
		{segv + " | cat", segv, 139, true},
		{"echo a | (exit 3) | (exit 4) | cat", "(exit 3)", 3, true},
		{"(exit 3) | grep x", "(exit 3)", 3, true},
		{"exec false | cat", "exec false", 1, true},
		{"{ trap 'echo bye' EXIT; exit 5; } | cat", "{ trap 'echo bye' EXIT; exit 5; }", 5, true},
		{"{ false; echo a; } | cat", "{ false; echo a; }", 1, true},
		{"{ (exit 3) | cat; } | cat", "(exit 3)", 3, true},
		{"grep x <<E | cat\ny\nE", "grep x <<E", 1, true},
		{"set -C; for i in 0 0 6; do (exit $i) | cat; done", "(exit $i)", 6, true},
		{"f() { (exit 3) | cat; echo a; }; f || true; f", "(exit 3)", 3, true},
		{"x=$( (exit 3) | cat; echo a)", "(exit 3)", 3, true},
		{"false || (exit 3) | cat", "(exit 3)", 3, true},
		{"case a in a) (exit 3)|cat;; esac", "(exit 3)", 3, true},
		{"! true", "! true", 1, true},
		{"! echo a | grep -q a", "! echo a | grep -q a", 1, true},
		{"! (exit 3) | grep -q a", "(exit 3)", 3, true},
		{"! (exit 3) | cat", "(exit 3)", 3, true},
		{"! mytoool", "! mytoool", 127, false},
		{"! " + segv, "! " + segv, 139, false},
		{"cat nothing && echo a", "cat nothing", 1, true},
		{"true && false && echo a", "false", 1, true},
		{"[ a ] && false && echo a", "false", 1, true},
		{"[ -f nothing ] && [ a ]", "[ -f nothing ]", 1, true},
		{"(exit 3) | cat && echo a", "(exit 3)", 3, true},
		{"! true && echo a", "! true", 1, true},
		{`echo "v=$(mytoool)"`, "mytoool", 127, false},
		{"echo `mytoool`", "mytoool", 127, false},
		{"echo $(mytoool | sort)", "mytoool", 127, false},
		{`[ -n "$(mytoool)" ] && exit 9`, "mytoool", 127, false},
		{`c=false; "$c" && echo a`, `"$c"`, 1, true},
		{"for i in 1; do [ a ] && (exit 3); done | cat", "for i in 1; do [ a ] && (exit 3); done", 3, true},
		{"export x=$(" + segv + ")", segv, 139, false},
		{"x=$(mytoool) y=$(true)", "mytoool", 127, false},
		{"for f in $(mytoool); do :; done", "mytoool", 127, false},
		{"cat <<-E\n\ta $(mytoool)\n\tE", "mytoool", 127, false},
		{`[ "$(mytoool)" = "" ]`, "mytoool", 127, false},
		{`! [ "$(mytoool)" = a ]`, "mytoool", 127, false},
		{`eval "$(false)"`, "false", 1, false},
		{"eval `echo :; false`", "echo :; false", 1, false},
		{`eval "$(false | cat)"`, "false", 1, false},
		{`sh -c "$(false)"`, "false", 1, false},
	}
	forEachShell(t, []string{"dash", "bash", "zsh"}, func(t *testing.T, shell string) {
		for _, c := range cases {
			out, f := runStrictly(t, shell, c.text+"\necho after")
			if f == nil || f.Command != c.command || f.Status != c.status || f.Stopped != c.stopped {
				t.Errorf("%s: found %+v, after %+v", c.text, f, out)
			}
			if strings.Contains(out.stdout, "after") == c.stopped {
				t.Errorf("%s: printed %q", c.text, out.stdout)
			}
		}
	})
}

func TestOnlyOutputThatIsRunMustComeFromASuccess(t *testing.T) {
	forEachShell(t, []string{"bash", "zsh"}, func(t *testing.T, shell string) {
		for text, fails := range map[string]bool{
			`. <(false)`: true, `source /dev/stdin <<< "$(false)"`: true, `sh < <(false)`: true,
			`eval "$(false || true)"`: false, `eval "$(false)" || true`: false, `eval "x=$(false)"`: false,
			`eval "$([ -f no ] && cat no)"`: false, `eval "$(echo : $(false))"`: false,
			`sh -c : "$(false)"`: false, `. /dev/null <(false)`: false, `eval "$(yes : | head -1)"`: false,
		} {
			if out, f := runStrictly(t, shell, text); (f != nil) != fails || out.status != 0 {
				t.Errorf("%s: found %+v, after %+v", text, f, out)
			}
		}
	})
}

func TestAnOpenHereDocumentIsFound(t *testing.T) {
	for text, want := range map[string]bool{
		"cat <<E": true, "cat <<E\na\n": true, "cat <<E\na\nE \n": true, "cat <<E <<F\nE\n": true,
		"cat <<E\nE": false, "cat <<'E'\nE\n": false, "cat <<-E\n\ta\n\tE": false, "x=$(cat <<E\na\nE\n)": false,
		"cat <<\\E\na\nE": false, "x=`cat <<E\na\nE\n`": false, "cat <<< a; echo '<<E' $((1<<2))": false,
	} {
		if _, open := OpenHereDocument(text); open != want {
			t.Errorf("%q: open is %v", text, open)
		}
	}
}

func TestStatementsInsideAnOperandMustSucceed(t *testing.T) {
	forEachShell(t, []string{"dash", "bash"}, func(t *testing.T, shell string) {
		for _, text := range []string{
			"f() { (exit 3); true; }; f && true", "(true; exit 3) && true", "x=$(sh -c 'exit 3'; true)",
			"echo | sh -c 'exit 3' && true", "false || sh -c 'exit 3' && true", "true && (exit 3) && true",
		} {
			if out, _ := runStrictly(t, shell, text+"\necho after"); out.status != 3 || out.stdout != "" {
				t.Errorf("%s: %+v", text, out)
			}
		}
	})
}

func TestAMissingProgramAnywhereInAnArgumentIsFound(t *testing.T) {
	forEachShell(t, []string{"dash", "bash"}, func(t *testing.T, shell string) {
		if _, f := runStrictly(t, shell, "echo $(mytoool; echo a)"); f == nil || f.Status != NotFound {
			t.Errorf("found %+v", f)
		}
	})
}

// wantAsPlain checks that text behaves as it does under plain -e.
func wantAsPlain(t *testing.T, shell, text string) {
	t.Helper()
	plain := runText(t, shell, text)
	strict, f := runStrictly(t, shell, text)
	if plain.status != 0 {
		t.Fatalf("%s\nfails by itself: %+v", text, plain)
	}
	if f != nil || strict.status != 0 || strict.stdout != plain.stdout || strict.stderr != plain.stderr ||
		!maps.Equal(strict.files, plain.files) {
		t.Errorf("%s\nstrict: %+v, %+v\n plain: %+v", text, strict, f, plain)
	}
}

func TestTheShellsOwnStateIsKept(t *testing.T) {
	texts := []string{
		"yes | head -1",
		"while echo y; do :; done | head -1",
		"if false | cat; then echo a; fi; false | cat || true; until false | cat; do :; done",
		"f() { false | cat; }; if f; then echo a; fi",
		"f() { true | false; }; f || echo $?",
		`not() { ! "$@"; }; if not true; then exit 9; fi; not false`,
		"f() { false && echo no; }; f || echo $?",
		"set +e; false | cat; echo $?; ! true; echo $?; (exit 3) && :; echo $?; (exit 4); echo $? | cat",
		"(exit 3) || echo $(echo $?)",
		"[ -f no ] && [ -f no ] && rm no; ! [ a ] && exit 9; { [ '' ] || [ '' ]; } && exit 9; echo a",
		"! command -v mytoool; echo a$(command -v mytoool) $(false) $(grep -c x /dev/null | cat)",
		"echo $$ >p; echo $$ | cmp - p; rm p",
		"echo a | sh -c 'echo $$ >p' & wait; [ $! = $(cat p) ]; rm p",
		"trap 'echo bye' EXIT; echo a | cat; true && echo $(echo b)",
		"exec 3>f; echo a >&3 | cat; { echo b >&3; } | cat; ls /dev/fd | cat",
		"set -x; true && echo a; ! false; x=$(echo b); echo $(echo c) 2>&1",
		"set -au; echo a | cat && env | grep -v -e PWD -e SHLVL | sort",
		"IFS=01; echo a | cat; ! false",
		"true | true\nmytoool || true # the shell's message has the line",
		"cat <<A | cat && cat <<'B'\n$(echo a | cat)\nA\n$(b)\nB",
		"echo \"`echo \\`echo a\\` | cat`\" `echo \"b\" | cat`",
		"echo $(\n# comment\necho a # more\n) $(cat <<E\nb\nE\n)",
		"if true;then(echo a)|(cat)fi;for i in 1;do(echo é)|cat;done",
		"x=$(cat <<E | sort && echo c\nb\na\nE\n); echo $x; x=$(cat <<E && echo b\na\nE\n); echo $x",
		"for f in a b; do [ $f = a ] && echo $f; done | sort",
		"for i in 1 2; do false && break; echo $i; done; command -v mytoool && exit 9; :",
		`echo "$(false; echo rc=$?)"`,
		"echo a |\n# comment\ncat &&\n\necho b \\\n| cat",
		"echo $(( $(echo 1) + 1 )) ${no:-$(echo d)} >$(echo f)",
	}
	forEachShell(t, []string{"dash", "bash"}, func(t *testing.T, shell string) {
		for _, text := range texts {
			wantAsPlain(t, shell, text)
		}
	})
}

func TestWhatOnlyBashHasIsKept(t *testing.T) {
	forEachShell(t, []string{"bash"}, func(t *testing.T, shell string) {
		for _, text := range []string{
			"false | true; echo ${PIPESTATUS[@]}",
			"mkdir d && echo $_ && echo $_ | cat",
			"f() { echo a | cat; }; export -f f; bash -c f",
			"echo a >f; echo $(<f) $LINENO |& cat\necho $LINENO | cat",
			"diff <(echo a | cat) <(echo a); [[ a == b ]] && exit 9; (( 0 )) && exit 9; :",
			"shopt -s lastpipe; echo a | read x; echo $x",
			"sleep 9 & jobs -p | wc -l; kill $(jobs -p)",
		} {
			wantAsPlain(t, shell, text)
		}
	})
}

// A generator writes random scripts in which nothing fails that is not tested.
type generator struct {
	*rand.Rand
	names int
}

func (g *generator) pick(forms ...string) string { return forms[g.IntN(len(forms))] }

// expand fills in a form: S is a statement, P a pipeline, C a command, W a word and N a fresh name.
func (g *generator) expand(form string, depth int) string {
	var out strings.Builder
	g.names++
	name := fmt.Sprint("n", g.names)
	for _, r := range form {
		switch {
		case r == 'N':
			out.WriteString(name)
		case r == 'W' && depth <= 0:
			out.WriteString(g.pick("a", "'b | c'", `"$2"`, "$?", "é", `\!`))
		case r == 'W':
			out.WriteString(g.expand(g.pick("W", `"$( S )"`, "\"$( S\n)\"", "a$(false)"), depth-1))
		case r == 'C' && depth <= 0:
			out.WriteString(g.expand(g.pick("echo W", "echo W >N", "true", "N=W"), 0))
		case r == 'C':
			out.WriteString(g.expand(g.pick(
				"echo W", "{ S; S; }", "( S\nS )", "if S; then S; fi", "if false | false; then :; else S; fi",
				"for N in 1 2; do S; done", "case W in *) S;; esac", "{ N() { S; }; N; N || exit 9; }",
				"{ N=$( S ); echo $N; }", "{ cat <<N | cat\n$( echo a | cat )\nN\n}",
			), depth-1))
		case r == 'P':
			out.WriteString(g.expand(g.pick("C", "C | cat", "C|sort|cat >>N", "C |\n{ cat; C; }"), depth))
		case r == 'S':
			out.WriteString(g.expand(g.pick(
				"P", "P", "P && P", "C && C&&P", "false || P", "! false", "! C | grep zz", "[ a ] && P",
				"false | cat && false || P", "{ [ '' ] && P; :; }",
			), depth))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func TestAScriptInWhichNothingFailsRunsAsUnderPlainE(t *testing.T) {
	forEachShell(t, []string{"dash", "bash"}, func(t *testing.T, shell string) {
		for seed := range uint64(*scripts) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			// bash 5.2 misreads some here-documents inside $(...), and then complains.
			if text := g.expand("S", 2); runText(t, shell, text).stderr == "" {
				wantAsPlain(t, shell, text)
			}
		}
	})
}

func TestAPlainScriptIsLeftAsItIs(t *testing.T) {
	for _, text := range []string{"echo a; cat b >c", "x=$(cat f)", "if a | b; then c; fi", "a || b", "echo 'a | b!'"} {
		script, err := Parse(text, Default)
		if err != nil || script.Strict("notes") != text {
			t.Errorf("%s: %v, %+v", text, err, script)
		}
	}
}

func FuzzProbesMoveNoLine(f *testing.F) {
	seeds := []string{"a | b && ! c $(d | e) <<E\n`f`\nE\n", "f() { case $(a) in b) c|d;; esac; }; x=$(a && b)"}
	fuzztest.Text(f, 2000, seeds, func(t *testing.T, text string) {
		script, err := Parse(text, "bash")
		if err != nil {
			return
		}
		if strict := script.Strict("notes"); strings.Count(strict, "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines of %q moved: %q", text, strict)
		}
	})
}
