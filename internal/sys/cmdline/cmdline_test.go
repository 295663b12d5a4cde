package cmdline

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/sys/proc"
)

func TestSplitReadsTextAsAShellDoes(t *testing.T) {
	for text, want := range map[string][]string{
		"\n  git\tstatus  \n\n":        {"git", "status"},
		`a '' "" b''`:                  {"a", "", "", "b"},
		`grep "\d\"\\\$" '\d' \d`:      {"grep", `\d"\$`, `\d`, "d"},
		"a \\\n b\\\nc \"d\\\ne\"":     {"a", "bc", "de"},
		"a 'b\\\nc' \"d\ne\"":          {"a", "b\\\nc", "d\ne"},
		"a \xff\xc3 é b\rc":            {"a", "\xff\xc3", "é", "b\rc"},
		`a b#c HEAD~1 \# '~' x=1 '$|'`: {"a", "b#c", "HEAD~1", "#", "~", "x=1", "$|"},
		`"A"=1 .[0] {} b\`:             {"A=1", ".[0]", "{}", `b\`},
	} {
		if got, err := Split(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestSplitRefusesWhatNeedsAShellAndSaysWhatToDo(t *testing.T) {
	cases := map[string]string{
		`a "$HOME"`: `"$"`, "a \"`b`\"": "\"`\"", "a #b": `"#"`, "a \\\n#b": `"#"`, "a ~/b": `"~"`,
		"A_1=x b": `"A_1="`, "A\\\n=x b": `"A="`, "a\nb": "newline", "a\n\\\n b": "newline",
	}
	for _, c := range "|&;<>()*?$`" {
		cases["a b"+string(c)] = `"` + string(c) + `"`
	}
	for text, name := range cases {
		_, err := Split(text)
		for _, want := range []string{name, "sh()", "list of words"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: want %s in: %v", text, want, err)
			}
		}
	}
}

func TestSplitRefusesBrokenText(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", " \t\n\\\n": "empty", "a 'b": "single quote",
		`a "b\"`: "double quote", `a "\`: "double quote", "a\x00": "NUL",
	} {
		if _, err := Split(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %s in: %v", text, want, err)
		}
	}
}

func TestJoinQuotesOnlyWhereNeeded(t *testing.T) {
	for want, words := range map[string][]string{
		"starcheck tests/a.star::test_x/row --flag=1": {"starcheck", "tests/a.star::test_x/row", "--flag=1"},
		"git HEAD~1 café a#b":                         {"git", "HEAD~1", "café", "a#b"},
		"'A=x' B=y":                                   {"A=x", "B=y"},
		"'if' if":                                     {"if", "if"},
		`a '' 'b c' '~' '#' '*' 'x=~'`:                {"a", "", "b c", "~", "#", "*", "x=~"},
		`"it's" 'it'\''s $5'`:                         {"it's", "it's $5"},
		`$'é\n\'\\' $'\x1b[m\xff' $'\001a'`:           {"é\n'\\", "\x1b[m\xff", "\x01a"},
	} {
		if got := Join(words); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func randomText(random *rand.Rand) string {
	pieces := []string{
		"a", "b", "0", "é", " ", " ", "\t", "\n", "\r", `\`, `\`, "\\\n", "'", "'", `"`, `"`, "''", `""`,
		"#", "~", "=", ":", "$", "`", "*", "|", "!", "%", "]", "\xff", "\xc3", "\x1b", "\u00a0", "\ufffd",
	}
	var text strings.Builder
	for range random.IntN(10) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// wordsByShell has a shell read each text as the arguments of a command.
func wordsByShell(t *testing.T, shell string, texts []string) [][]string {
	t.Helper()
	const script = `show() { printf '%s\0' "$@"; printf '\2'; }; for text do eval "show $text"; done`
	var g proc.Group
	defer g.Close()
	r, err := g.Run(t.Context(), proc.Spec{
		Path: shell, Args: append([]string{"sh", "-c", script, "sh"}, texts...), Dir: t.TempDir(),
	})
	lists := strings.Split(r.Stdout, "\x00\x02")
	if err != nil || r.Stderr != "" || len(lists) != len(texts)+1 {
		t.Fatalf("%d lists for %d texts; error %v; stderr %q", len(lists)-1, len(texts), err, r.Stderr)
	}
	words := make([][]string, len(texts))
	for i := range words {
		words[i] = strings.Split(lists[i], "\x00")
	}
	return words
}

func TestSplitAgreesWithTheShellOnRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	var split [][]string
	for len(texts) < 5000 {
		// Shells differ on a last backslash, so one more word follows.
		text := "x" + randomText(random) + " z"
		if words, err := Split(text); err == nil {
			texts, split = append(texts, text), append(split, words)
		}
	}
	for i, want := range wordsByShell(t, "/bin/sh", texts) {
		if !slices.Equal(split[i], want) {
			t.Errorf("%q: got %q, the shell %q", texts[i], split[i], want)
		}
	}
}

func TestJoinGivesOnePrintableLineThatReadsBack(t *testing.T) {
	bash, err := proc.LookPath("bash", os.Getenv("PATH"), "/") // not every sh knows $'...'
	if err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(3, 4))
	var texts []string
	var commands [][]string
	for range 2000 {
		words := []string{randomText(random), randomText(random)}
		text := Join(words)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%q is not printable", text)
		}
		if got, err := Split(text); !strings.Contains(text, "$'") && !slices.Equal(got, words) {
			t.Errorf("%s splits into %q, %v; want %q", text, got, err, words)
		}
		texts, commands = append(texts, text), append(commands, words)
	}
	for i, got := range wordsByShell(t, bash, texts) {
		if !slices.Equal(got, commands[i]) {
			t.Errorf("bash reads %s as %q, want %q", texts[i], got, commands[i])
		}
	}
}
