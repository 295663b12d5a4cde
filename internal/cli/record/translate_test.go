package record

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/literal"
)

func TestLinesBecomeCalls(t *testing.T) {
	for line, want := range map[string]string{
		`ls -l 'a b'`:           `run("ls -l 'a b'")`,
		`ls [ab]`:               `sh("ls [ab]")`,
		`[ -f a ]`:              `run("[ -f a ]")`,
		`! true`:                `sh("! true")`,
		`true &`:                `sh("true &")`,
		`true;`:                 `run("true")`,
		`type ls`:               `sh("type ls")`,
		`a && b; c`:             `sh("a && b; c")`,
		`a | b && cd c; d > e`:  `sh("a | b") cd("c") sh("d > e")`,
		`(cd a; b)`:             `sh("(cd a; b)")`,
		`A=$B c`:                `sh("A=$B c")`,
		`A= c`:                  `run("c", env = {"A": ""})`,
		`A=`:                    `setenv("A", "")`,
		`A=''$B`:                `setenv("A", "" + getenv("B", ""))`,
		`A="\$B \x"`:            `setenv("A", r"$B \x")`,
		`A=$PWD/b`:              `setenv("A", abspath() + "/b")`,
		`A=${#B}`:               `setenv("A", sh('A=${#B}; printf %s "$A"').stdout)`,
		`A=a:~/b`:               `setenv("A", sh('A=a:~/b; printf %s "$A"').stdout)`,
		`export A B=1`:          `setenv("B", "1")`,
		`export A`:              ``,
		`export -p`:             `sh("export -p")`,
		`unset -v A B`:          `setenv("A", None) setenv("B", None)`,
		`unset -f a`:            `sh("unset -f a")`,
		`cd`:                    `cd("~")`,
		`cd ~/a`:                `cd(getenv("HOME") + "/a")`,
		`cd '$HOME'`:            `cd("./$HOME")`,
		`cd a*`:                 `cd(sh("cd a*; pwd").stdout.rstrip("\n"))`,
		`echo '")' "'" # x`:     `run('''echo '")' "'"''')`,
		"echo 'a\n  b' \\\n  c": `run("echo 'a\n  b' c")`,
	} {
		e, err := (&translator{text: line}).entry()
		var calls []string
		for _, s := range e.statements {
			calls = append(calls, s.source(""))
		}
		if got := strings.Join(calls, " "); err != nil || got != want {
			t.Errorf("%s gives %s (%v), want %s", line, got, err, want)
		}
	}
}

func TestAnEntryGoesOnWhereAShellWouldAskForMore(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "a": false, "# a \\": false, `a \\`: false, "a )": false, "a <<E\nb\nE": false, "a &": false,
		`a \`: true, "a |": true, "a &&": true, "a 'b": true, `a "b`: true, "if a; then": true, "a $(b": true,
		"a <<E": true, "a <<'E'": true, "a <<'E'\nb": true, "a <<-E\n\tb": true, "case a in": true, "f() {": true,
	} {
		if got, _ := isIncomplete(text); got != want {
			t.Errorf("isIncomplete(%q) = %v", text, got)
		}
	}
}

func TestAnOpenHereDocumentNamesItsEnd(t *testing.T) {
	for text, want := range map[string]string{
		"a <<E": "E", "a <<'E F' | b\nc": "E F", "a <<-\\E\n\tb": "E", "a <<E <<F\nb\nE": "F", "a <<E\nE": "",
	} {
		if _, got := isIncomplete(text); got != want {
			t.Errorf("%q awaits %q, want %q", text, got, want)
		}
	}
}

func TestDirectoriesBecomeVariablesInAnyQuotes(t *testing.T) {
	dirs := map[string]string{"ROOT": "/t", "WORK": "/t/w"}
	for text, want := range map[string]string{
		"ls /t/w /t/x":       `ls "$WORK" "$ROOT"/x`,
		`ls "/t/w/a" '/t/w'`: `ls "$WORK/a" ''"$WORK"''`,
		"ls --in=/t/w":       `ls --in="$WORK"`,
		"cat <<E\n/t/w\nE":   "cat <<E\n$WORK\nE",
		"cat <<'E'\n/t/w\nE": "cat <<'E'\n/t/w\nE",
		"ls /tmp a/t # /t":   "ls /tmp a/t # /t",
		`ls "$A"/t $(b)/t`:   `ls "$A"/t $(b)/t`,
	} {
		if got := withVariables(text, dirs); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextIsSpeltAsItself(t *testing.T) {
	pieces := []string{`"`, `'`, `"""`, `'''`, `\`, "\n", "\t", "\r", " ", "a", "é", "\x1b", "\u202e", ")", "#"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := "x"
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		if value, ok := literal.Text(quote(text)); !ok || value != text {
			t.Fatalf("%q is spelt %s", text, quote(text))
		}
		source := quoteScript(text)
		value, ok := literal.Text(source)
		if !ok || !isReadable(source) || value != text && match.Dedent(value) != text+"\n" {
			t.Fatalf("the script %q is spelt %s", text, source)
		}
	}
}
