package pyre

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func TestPatternsMeanWhatTheyDoInPython(t *testing.T) {
	for _, c := range []struct{ pattern, yes, no string }{
		{`\d+`, "٣4", "²"},
		{`\w+`, "größe²", "e\u0301"},
		{`(?a:\w+)`, "abc", "é"},
		{`\s`, "\x1c", "\u200b"},
		{`é\b.`, "é-", "éa"},
		{`a$\n`, "a\n", "a"},
		{`a\Z\n?`, "a", "a\n"},
		{`\u23CE\101\0`, "⏎A\x00", "u23CE"},
		{`a{,2}b{}c{x}`, "aab{}c{x}", "aaab{}c{x}"},
		{`a*+a?b|a++a`, "aab", "aa"},
		{`(?P<v>\w)(\w)(?P=v)\2`, "abab", "abba"},
		{`(?>a*)*(a)b\1`, "aba", "ab"},
		{`(<)?a(?(1)>)`, "<a>", "<a"},
		{`(?i:ik)x`, "İ\u212ax", "ikX"},
		{`(?x: a b \  c )`, "ab c", "abc"},
		{`[[:alpha:]]`, "a]", "b"},
		{`[^\W\d]`, "é", "٣"},
		{`a{1001}`, strings.Repeat("a", 1001), strings.Repeat("a", 1000)},
		{`(?!x)(?:a|b)*`, strings.Repeat("ab", 30_000), "abc"},
	} {
		re, err := Parse(c.pattern)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		for line, want := range map[string]bool{c.yes: true, c.no: false} {
			if got, err := re.FullMatch(line); got != want || err != nil {
				t.Errorf("%s on %.20q: got %v, %v", c.pattern, line, got, err)
			}
		}
	}
}

func TestAnInvalidPatternIsExplained(t *testing.T) {
	for pattern, want := range map[string]string{
		`(`: "not closed", `a)`: "closes nothing", `[a`: "not closed", `*`: "nothing to repeat",
		`\pL`: `no escape \p`, `(?<n>a)`: "(?<", `a(?i)`: "write (?i:...)", `(?<=a+)`: "fixed width",
		`[z-a]`: "z-a is not a range", `\N{DASH}`: "not supported", `\2`: "no group 2", `(?<=(a)\1)`: "its own group",
		strings.Repeat("(", 100_000): "nest",
	} {
		if _, err := Parse(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestEndlessBacktrackingIsAnError(t *testing.T) {
	t.Parallel()
	re, err := Parse(`(a|aa)+\1b`)
	if err != nil {
		t.Fatal(err)
	}
	if matched, err := re.FullMatch(strings.Repeat("a", 80) + "cb"); matched || err == nil {
		t.Errorf("got %v, %v", matched, err)
	}
}

// oracle prints, for each pattern, a 0 or 1 for each line, or "invalid".
const oracle = `
import json, re, sys, warnings
warnings.simplefilter("ignore")
if sys.version_info < (3, 11): sys.exit(3)
patterns, lines = json.loads(sys.stdin.buffer.read())
for p in patterns:
    try: r = re.compile(p)
    except (re.error, ValueError): print("invalid"); continue
    try: print("".join("1" if r.fullmatch(l) else "0" for l in lines))
    except SystemError: print("unknown")
`

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(from string) string {
		words := strings.Fields(from)
		return words[r.IntN(len(words))]
	}
	var pattern strings.Builder
	for range 1 + r.IntN(3) {
		switch n := r.IntN(20); {
		case n < 5 && depth > 0:
			pattern.WriteString(pick(
				`( ( (?: (?P<n> (?= (?! (?<= (?<! (?> (?i: (?s: (?m: (?x: (?-i: (?(1) (?#`) + randomPattern(r,
				depth-1) + ")")
		case n < 7:
			pattern.WriteString(pick(`[ [^`) + pick(`a ] - a-z \w \W \s \d é \b \101`) + pick(
				`b - ^ \D \S A-Z [ \n \- ١`) + "]")
		case n < 10:
			pattern.WriteString(pick(`^ $ \A \Z \b \B | | \1 (?P=n)`))
		case n == 10:
			pattern.WriteString(pick(
				`{ } {} {,} {2,1} ) ( [ ] \ \8 \x4 \x61 \u00e9 \U000000e9 \141 \0 \400 \e \- \é # (?i) (?P<1>a) (?P`))
		default:
			pattern.WriteString(pick(`a a b A é É 1 k . . \w \W \d \D \s \S \n`))
		}
		if r.IntN(3) == 0 {
			pattern.WriteString(pick(`* + ? *? +? ?? *+ ?+ {2} {,2} {1,} {1,2}?`))
		}
	}
	return pattern.String()
}

func TestRandomPatternsAgreeWithPython(t *testing.T) {
	t.Parallel()
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("there is no python3")
	}
	r := rand.New(rand.NewPCG(1, 2))
	var patterns, lines []string
	for range 700 {
		patterns = append(patterns, randomPattern(r, 2))
	}
	for _, a := range "abAé1 -" {
		lines = append(lines, string(a), string(a)+"\n", "aa"+string(a))
		for _, b := range "abÉ١\u212a\u00a0\x1c" {
			lines = append(lines, string(a)+string(b))
		}
	}
	input, _ := json.Marshal([][]string{patterns, lines}) // strings always can be
	cmd := exec.Command(python, "-c", oracle)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == 3 {
		t.Skip("python3 is older than 3.11")
	}
	answers := strings.Fields(string(output))
	if err != nil || len(answers) != len(patterns) {
		t.Fatalf("python3 gave %d answers: %v", len(answers), err)
	}
	for i, want := range answers {
		re, err := Parse(patterns[i])
		if (err != nil) != (want == "invalid") {
			t.Errorf("%s: got %v; Python says %.7s", patterns[i], err, want)
		}
		for j := 0; err == nil && len(want) == len(lines) && j < len(lines); j++ {
			if got, err := re.FullMatch(lines[j]); err != nil || got != (want[j] == '1') {
				t.Errorf("%s on %q: got %v, %v", patterns[i], lines[j], got, err)
				break
			}
		}
	}
}
