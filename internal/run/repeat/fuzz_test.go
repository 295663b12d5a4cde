package repeat

import (
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzACauseDoesNotDependOnChanceOrLineEnds(f *testing.F) {
	fuzztest.Text(f, 300, []string{
		"=== RUN TestA\n  a_test.go:3: got 1\n--- FAIL: TestA (0.1s)\n", "error 2: /tmp/x1/a.txt\nbye",
		"panic: oops\nmain.f()\n\t/a/b.go:3 +0x1\n", "WARNING: DATA RACE\nf()\n a.go:1\nPrevious write\ng()\n b.go:2\n",
	}, func(t *testing.T, output string) {
		cause := func(stderr string) Cause {
			return causeOf(event.Failure{Kind: event.KindStatus, Message: "failed",
				Command: &event.Command{Stderr: stderr}})
		}
		a, b := cause(output+"\nerror: pid 17 took 3ms\n"),
			cause(strings.ReplaceAll(output, "\n", "\r\n")+"\r\nerror: pid 4242 took 1.5s")
		if len(output) < maxScanned/2 && a.Key != b.Key || strings.Contains(a.Text, "\n") {
			t.Errorf("%q and %q", a, b)
		}
	})
}
