package suite_test

import (
	"errors"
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
