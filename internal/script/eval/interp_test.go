package eval

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.starlark.net/starlark"
	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/event"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// failureOf runs source with a few built-ins, and returns how it failed.
func failureOf(t *testing.T, source string) *event.Failure {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.star"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	in := New(Options{Root: root, Builtins: []Builtin{
		{Name: "show", Params: "first, second=2, *, named=3", Pure: true, Fn: func(c *Call) (starlark.Value, error) {
			return nil, fmt.Errorf("%d %v %v", c.Int("first", 0), c.Value("second"), c.Value("named"))
		}},
		{Name: "point", Params: "text, line, offset", Pure: true, Fn: func(c *Call) (starlark.Value, error) {
			f := &event.Failure{Kind: event.KindCheck, Message: "here"}
			c.LocateText(f, "text", Span{Line: c.Int("line", 0), Offset: c.Int("offset", 0), Length: 1})
			return nil, f
		}},
		{Name: "probe", Pure: true, Unused: "use it"},
		{Name: "crash", Pure: true, Fn: func(*Call) (starlark.Value, error) { panic("oops") }},
		{Name: "effect"},
	}})
	_, err := in.Open("a.star")
	if err == nil {
		err = in.Configure(t.Context(), "a.star")
	}
	f, ok := errors.AsType[*event.Failure](err)
	if !ok {
		t.Fatalf("%.60q gave %v", source, err)
	}
	return f
}

func wantFailures(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		if got := failureOf(t, source).Error(); !strings.Contains(got+"$", want) {
			t.Errorf("%.60q\ngot  %.200s\nwant %s", source, got, want)
		}
	}
}

func TestArgumentsBindAsInADef(t *testing.T) {
	wantFailures(t, map[string]string{
		"show(1)":                       "show: 1 2 3",
		"show(named = 5, first = 4)":    "show: 4 2 5",
		`show(*[1, 7], **{"named": 8})`: "show: 1 7 8",
		"show()":                        "needs the argument first",
		"show(1, 2, 3)":                 "at most 2 arguments by position, not 3",
		"show(1, first = 1)":            "1:9: show() got two values for first",
		"show(1, nmaed = 1)":            "1:9: show() has no parameter nmaed; did you mean named?",
		`show("1")`:                     "1:6: show: first must be a whole number, not string",
		"show(1 << 70)":                 "first is too large",
		"effect()":                      "can only be called by a case",
		"crash()":                       "the built-in crash crashed: oops",
	})
}

func TestTheDialectRefusesWhatWouldCheckNothing(t *testing.T) {
	wantFailures(t, map[string]string{
		"x = 1\nx == 2":                 "2:1: this comparison checks nothing",
		"[x in [] for x in []]":         "1:2: this comparison checks nothing",
		"while False:\n  show":          "2:3: this does nothing on its own",
		"probe()":                       "the result of probe() is dropped",
		"assert 1 == 1":                 "1:1: Starlark has no assert",
		`x = "a\d"`:                     `1:7: \d is not an escape`,
		`x = "{{uuid}} {}".format(1)`:   "1:19: .format would turn",
		"x = 1\n\x00show(1)":            "2:1: the script holds a NUL byte",
		"x = 'é\xff'":                   "1:7: the script is not UTF-8",
		"def tset_a(): pass":            "1:5: nothing refers to tset_a",
		"def test_a(x): pass":           "test_a takes parameters",
		"test_a = show\ntest_a = show":  "2:1: test_a is given twice",
		"for x in [1]:\n test_a = show": "test_a is given in a loop",
		"x = shwo":                      "did you mean show?",
		"x = factor":                    "factor is not defined$",
	})
}

func TestLimitsFailTheScriptAndSpareTheProcess(t *testing.T) {
	wantFailures(t, map[string]string{
		"x = list(range(1 << 33))":                      "10 million elements",
		"x = max(range(-(1 << 62), 1 << 62))":           "10 million elements",
		"x = [0] * ((1 << 30) - 1)":                     "10 million elements",
		"x = (0,)\nx *= 1 << 29":                        "10 million elements",
		"x = (1 << 29) * 'a'":                           "256 MiB",
		"def f(): f()\nf()":                             "limit of 1,000",
		"def f(x): sorted([1], key = f)\nf(1)":          "limit of 1,000",
		"x = 1" + strings.Repeat("+1", 20_000):          "limit of 10,000",
		"x = " + strings.Repeat("(", 20_000):            "a.star:1",
		"x = " + strings.Repeat("-", 20_000) + "1":      "a.star:1",
		strings.Repeat("#", maxSource+1):                "8 MiB",
		"def f(n): return n and f(n - 1)\nshow(f(990))": "show: 0",
	})
}

func TestAFailurePointsAtTheByteInsideAnyLiteral(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		prefix := []string{"", "r", "b", "rb"}[r.IntN(4)]
		quote := []string{`"`, `'`, `"""`, `'''`}[r.IntN(4)]
		pieces := [][2]string{ // as spelt, and as meant outside a raw literal
			{"a", "a"}, {" ", " "}, {"é", "é"}, {"😀", "😀"},
			{`\n`, "\n"}, {`\t`, "\t"}, {`\\`, `\`}, {`\"`, `"`}, {`\'`, `'`},
			{`\x41`, "A"}, {`\101`, "A"}, {`\7`, "\a"}, {`\u00e9`, "é"}, {`\U0001F600`, "😀"}, {"\\\n", ""},
		}
		if len(quote) == 3 {
			pieces = append(pieces, [2]string{"\n", "\n"}, [2]string{"\n  ", "\n  "})
		}
		before, meant := "# é\nx = 'é'; point("+prefix+quote, ""
		for range r.IntN(10) {
			piece := pieces[r.IntN(len(pieces))]
			if strings.Contains(prefix, "r") {
				piece[1] = piece[0]
			}
			before, meant = before+piece[0], meant+piece[1]
		}
		lastLine := func(text string) string { return text[strings.LastIndex(text, "\n")+1:] }
		source := fmt.Sprintf("%s@z%s, %d, %d)\n", before, quote, strings.Count(meant, "\n"), len(lastLine(meant)))
		source = []string{"", byteOrderMark}[r.IntN(2)] +
			strings.ReplaceAll(source, "\n", []string{"\n", "\r\n"}[r.IntN(2)])
		want := event.Position{
			File: "a.star", Line: strings.Count(before, "\n") + 1, Col: len([]rune(lastLine(before))) + 1,
		}
		if f := failureOf(t, source); f.Pos != want || f.Width != 1 || []rune(f.Source)[want.Col-1] != '@' {
			t.Fatalf("%q: got %v, %d wide, want %v", source, f, f.Width, want)
		}
	}
}

func TestAFailureSurvivesAnArgumentThatHasNoSuchLine(t *testing.T) {
	wantFailures(t, map[string]string{
		`point(["a"], 1, 0)`: "1:1: here", `point("a", 5, 0)`: "1:1: here", "point(7, 0, 0)": "1:1: here",
	})
}

func TestDurationsAreSecondsOrTexts(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1.1": 1100 * time.Millisecond, "0.067": 67 * time.Millisecond, "1m30s": 90 * time.Second, "0": 0,
		"-1": -1, "-1s": -1, "nan": -1, "inf": -1, "1e30": -1, "": -1,
	} {
		if got, err := ParseDuration(text); (err != nil) != (want < 0) || got != max(want, 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
