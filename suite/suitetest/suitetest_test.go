package suitetest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/suite/suitetest"
)

// Call Run from a test function; here is the whole of one.
func ExampleRun() {
	testCases := func(t *testing.T) {
		suitetest.Run(t, suite.Config{}, "testdata")
	}
	_ = testCases
}

// tests/embedding.star shows failures, -run, deadlines and the cache, through a real go test.
func TestTwoSuitesRunSideBySideEachWithOneWholeStream(t *testing.T) {
	for _, name := range []string{"one", "two"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			script := `
lock("shared")
write("name", "` + name + `")
def test_plain():
    golden(read("name"))
test_rows = each(["a", "b", "c"], lambda row: check_lines(run("cat name"), "` + name + `"))
`
			if err := os.WriteFile(filepath.Join(dir, "t.star"), []byte(script), 0o600); err != nil {
				t.Fatal(err)
			}
			var events []event.Event
			t.Cleanup(func() {
				_, opened := events[0].(event.RunStart)
				end, _ := events[len(events)-1].(event.RunEnd)
				if !opened || end.Counts != (event.Counts{Pass: 4}) || !slices.Equal(end.Updated, []string{"testdata/golden/t/test_plain.golden"}) {
					t.Errorf("the stream ended with %+v", end)
				}
			})
			suitetest.Run(t, suite.Config{Dir: dir, Update: true, Reporters: []event.Reporter{event.ReporterFunc(func(e event.Event) error {
				events = append(events, e)
				return nil
			})}})
		})
	}
}

func TestAnUpdateLearnsWhatVariesAndCapturesWhatRecurs(t *testing.T) {
	const script = `
def make():
    sh("echo 10$$ > id")
def test_a():
    fixture(make)
    run("cat id", stdout = "%s")
    sh("echo 3 items of $(cat id) on $(date +%%F)", stdout = "%s")
`
	dir := t.TempDir()
	path := filepath.Join(dir, "t.star")
	if err := os.WriteFile(path, fmt.Appendf(nil, script, "", ""), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Run("update", func(t *testing.T) { suitetest.Run(t, suite.Config{Dir: dir, Update: true}) })
	want := fmt.Sprintf(script, "{{id:number}}", "3 items of {{id}} on {{date}}")
	if got, err := os.ReadFile(path); string(got) != want {
		t.Fatalf("the script became %s (%v), want %s", got, err, want)
	}
	t.Run("again", func(t *testing.T) { suitetest.Run(t, suite.Config{Dir: dir}) })
}
