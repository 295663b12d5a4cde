package suite_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/suite"
)

func TestAnUpdateMakesAnyBytesPassAndTouchesOnlyTheLiteral(t *testing.T) {
	const before, after = "\uFEFF# é \"\"\"\r\ndef test_a():\r\n\tcheck_lines(read(source('out')), ", ", strict = True)  # end\r\n\r\n"
	literals := []string{`""`, `r'a'`, "\"\"\"\r\n\t\ta\r\n\t\"\"\"", `["a", "b"]`}
	const alphabet = "ab \t\n\n\r{}{.\"'\\\x00\xff\xc3\xa9"
	random := rand.New(rand.NewPCG(7, 7))
	dir := t.TempDir()
	script, out := filepath.Join(dir, "t.star"), filepath.Join(dir, "out")
	run := func(update bool) suite.Result {
		result, err := suite.Run(t.Context(), suite.Config{Dir: dir, Update: update})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	for range 60 {
		output := make([]byte, random.IntN(40))
		for i := range output {
			output[i] = alphabet[random.IntN(len(alphabet))]
		}
		source := before + literals[random.IntN(len(literals))] + after
		if err := errors.Join(os.WriteFile(script, []byte(source), 0o600), os.WriteFile(out, output, 0o600)); err != nil {
			t.Fatal(err)
		}
		if !run(true).OK() || !run(false).OK() || run(true).Updated != nil {
			t.Fatalf("%q in %q does not settle", output, source)
		}
		if now, _ := os.ReadFile(script); !strings.HasPrefix(string(now), before) || !strings.HasSuffix(string(now), after) {
			t.Fatalf("%q became %q", source, now)
		}
		if err := os.WriteFile(out, append(output, 'a'), 0o600); err != nil || run(false).OK() {
			t.Fatalf("%q passes with another byte: %v", output, err)
		}
	}
}

func TestAnUpdateRewritesOnlyTheWrongOnesOfEqualLiterals(t *testing.T) {
	// Each route takes a case's number, its output and its literal.
	routes := []string{
		"def test_%[1]d():\n    check_lines(%[2]q, %[3]s)\n",
		"def test_%[1]d():\n    want = %[3]s\n    check_lines(%[2]q, want)\n",
		"WANT%[1]d = %[3]s\ndef test_%[1]d():\n    helper(%[2]q, WANT%[1]d)\n",
		"def test_%[1]d():\n    for got, want in [(%[2]q, %[3]s)]:\n        helper(got, want)\n",
		"test_%[1]d = each({'r': (%[2]q, %[3]s)}, helper)\n",
		"test_%[1]d = each([struct(got = %[2]q, want = %[3]s)], lambda r: helper(r.got, want = r.want))\n",
		"test_%[1]d = each({'r': {'got': %[2]q, 'want': %[3]s}}, lambda r: helper(**r))\n",
		"test_%[1]d = each(matrix(n = [1, 2], want = {'w': %[3]s}), lambda r: helper(%[2]q, r.want))\n",
	}
	literals := []struct{ matches, old, updated string }{
		{"a", `"a"`, `"b"`}, {"", `""`, `"b"`}, {"a", `["a"]`, `["b"]`}, {"", `[]`, `["b"]`},
	}
	random := rand.New(rand.NewPCG(8, 8))
	dir := t.TempDir()
	script := filepath.Join(dir, "t.star")
	for range 40 {
		before := "def helper(got, want):\n    check_lines(got, want)\ndef test_h():\n    helper('a', 'a')\n"
		after := before
		for n := range 8 {
			route, literal := routes[random.IntN(len(routes))], literals[random.IntN(len(literals))]
			got, want := literal.matches, literal.old
			if random.IntN(2) == 0 {
				got, want = "b", literal.updated
			}
			before += fmt.Sprintf(route, n, got, literal.old)
			after += fmt.Sprintf(route, n, got, want)
		}
		if err := os.WriteFile(script, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := suite.Run(t.Context(), suite.Config{Dir: dir, Update: true})
		if now, _ := os.ReadFile(script); err != nil || !result.OK() || string(now) != after {
			t.Fatalf("%v\n%s\nbecame\n%s\nwant\n%s", err, before, now, after)
		}
	}
}
