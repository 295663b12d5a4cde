package suite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/suite"
)

// Under -race, this shows that rounds share nothing mutable: even iterating an
// unfrozen list writes to it.
func TestParallelRoundsOfAFunctionAreFreeOfRaces(t *testing.T) {
	dir := t.TempDir()
	script := `
GLOBAL = {"a": [1, 2], "b": struct(items = [3])}
write("seed", "x")

def total():
    return len([n for key in GLOBAL for n in GLOBAL["a"] + GLOBAL["b"].items])

def main():
    local = [set([1]), [2]]
    earlier = run("true")
    def depth(n):
        return n and 1 + depth(n - 1)
    held = [depth]
    def round(n, default = [1]):
        assert_eq([total(), len([x for part in local + [default] for x in part]), held[0](2), earlier.status], [6, 3, 2, 0])
        setenv("N", str(n))
        write("seed", read("seed") + getenv("N"))
        check_lines(read("seed"), "x{{number}}")
        golden(abspath("seed"))
        defer(lambda: assert_true(exists("seed")))
        repeat(lambda: assert_eq(total(), len(local) * 3), n = 2, parallel = 2)
    assert_eq(repeat(round, n = 100, parallel = 8).passed, 100)

main()
`
	if err := os.WriteFile(filepath.Join(dir, "t.star"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	failures := event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok && len(end.Failures) > 0 {
			t.Error(end.Failures[0].Error())
		}
		return nil
	})
	for _, update := range []bool{true, false} {
		result, err := suite.Run(t.Context(), suite.Config{Dir: dir, Update: update, Reporters: []event.Reporter{failures}})
		if err != nil || !result.OK() {
			t.Fatalf("got %+v, %v", result, err)
		}
	}
}
