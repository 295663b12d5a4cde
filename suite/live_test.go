package suite_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/suite"
)

func TestLiveProgramsLeaveNoGoroutineOrDescriptor(t *testing.T) {
	dir := t.TempDir()
	script := `
shared = start("cat")
def round(n):
    assert_true(free_port())
    shared.send("%d\n" % n)
    start("sleep 600")
    start("sh -c 'echo a; exec sleep 600'", tty = True).wait_for("a")
    p = start("cat", tty = True)
    p.send("\x1b[6n typed\r")
    p.wait_for("typed")
    assert_contains(p.screen(), "typed")
    p.stop()
repeat(round, n = 16, parallel = 8)
`
	if err := os.WriteFile(filepath.Join(dir, "t.star"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	descriptorsAfterRun := func() int {
		if result, err := suite.Run(t.Context(), suite.Config{Dir: dir}); err != nil || !result.OK() {
			t.Fatalf("got %+v, %v", result, err)
		}
		open, _ := os.ReadDir("/dev/fd")
		return len(open)
	}
	if first, second := descriptorsAfterRun(), descriptorsAfterRun(); second != first {
		t.Errorf("%d descriptors became %d", first, second)
	}
	goleak.VerifyNone(t)
}
