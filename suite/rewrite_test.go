package suite_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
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
	run := func(update bool) suite.Result {
		result, err := suite.Run(t.Context(), suite.Config{Dir: dir, Update: update})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	outputs := make([][]byte, 60) // in one run, as an update waits for the next second
	for n := range outputs {
		outputs[n] = make([]byte, random.IntN(40))
		for i := range outputs[n] {
			outputs[n][i] = alphabet[random.IntN(len(alphabet))]
		}
		save(t, dir, n, "t.star", before+literals[random.IntN(len(literals))]+after)
		save(t, dir, n, "out", string(outputs[n]))
	}
	if run(true).Pass != len(outputs) || !run(false).OK() || run(true).Updated != nil {
		t.Fatal("the scripts do not settle")
	}
	for n, output := range outputs {
		if now := saved(dir, n); !strings.HasPrefix(now, before) || !strings.HasSuffix(now, after) {
			t.Fatalf("for %q the script became %q", output, now)
		}
		save(t, dir, n, "out", string(output)+"a")
	}
	if result := run(false); result.Fail != len(outputs) {
		t.Fatalf("%d scripts pass with another byte", result.Pass)
	}
}

// save writes a file of the nth folder in dir.
func save(t *testing.T, dir string, n int, name, text string) {
	t.Helper()
	dir = filepath.Join(dir, strconv.Itoa(n))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// saved returns the script of the nth folder in dir, or "" if it cannot be read.
func saved(dir string, n int) string {
	text, _ := os.ReadFile(filepath.Join(dir, strconv.Itoa(n), "t.star"))
	return string(text)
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
	wanted := make([]string, 40)
	for i := range wanted {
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
		save(t, dir, i, "t.star", before)
		wanted[i] = after
	}
	if result, err := suite.Run(t.Context(), suite.Config{Dir: dir, Update: true}); err != nil || !result.OK() {
		t.Fatalf("%+v, %v", result, err)
	}
	for i, want := range wanted {
		if now := saved(dir, i); now != want {
			t.Fatalf("got\n%s\nwant\n%s", now, want)
		}
	}
}
