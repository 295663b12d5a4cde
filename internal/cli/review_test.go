package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/starcheck/starcheck/internal/run/project"
)

// asCommand makes the test binary act as starcheck.
const asCommand = "STARCHECK_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Main(os.Args[1:], project.Config{}))
	}
	os.Exit(m.Run())
}

func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir, cmd.Env = dir, []string{asCommand + "=1", "TERM=xterm", "TMPDIR=" + os.TempDir(),
		"GORACE=atexit_sleep_ms=0"}
	return cmd
}

// A reviewTest is a review of three new values, on a real terminal.
type reviewTest struct {
	*testing.T
	dir           string
	cmd           *exec.Cmd
	keyboard, tty *os.File
	before        *term.State
	output        chan string
	unread        string
}

func startReview(t *testing.T) *reviewTest {
	s := &reviewTest{T: t, dir: t.TempDir(), output: make(chan string, 1000)}
	script := "test_v = each(['a', 'b', 'c'], lambda row: golden('value \\x1b' + row + '\\n'))\n" +
		"def test_lines(): check_lines('x', 'y')\n"
	err := os.WriteFile(filepath.Join(s.dir, "t.star"), []byte(script), 0o600)
	s.summary("SUMMARY pass=0 fail=1 unclassified=3")
	if err == nil {
		s.keyboard, s.tty, err = pty.Open()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.tty.Close(); s.keyboard.Close() })
	s.before, err = term.GetState(int(s.tty.Fd()))
	s.cmd = command(t, s.dir, "review")
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.tty, s.tty, s.tty
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := errors.Join(err, s.cmd.Start()); err != nil {
		t.Fatal(err)
	}
	go func() {
		buf := make([]byte, 4096)
		for n, err := s.keyboard.Read(buf); err == nil; n, err = s.keyboard.Read(buf) {
			s.output <- string(buf[:n])
		}
	}()
	return s
}

// press types keys, and waits for each of texts in turn.
func (s *reviewTest) press(keys string, texts ...string) {
	s.Helper()
	if _, err := s.keyboard.WriteString(keys); err != nil {
		s.Fatal(err)
	}
	for _, text := range texts {
		for !strings.Contains(s.unread, text) {
			select {
			case more := <-s.output:
				s.unread += more
			case <-time.After(20 * time.Second):
				s.Fatalf("%q did not come, only %q", text, s.unread)
			}
		}
		_, s.unread, _ = strings.Cut(s.unread, text)
	}
}

func (s *reviewTest) ends(status int) {
	s.Helper()
	_ = s.cmd.Wait() // the status says it all
	after, err := term.GetState(int(s.tty.Fd()))
	if got := s.cmd.ProcessState.ExitCode(); got != status || err != nil || !reflect.DeepEqual(after, s.before) {
		s.Errorf("exit status %d, want %d; the terminal went from %v to %v, %v", got, status, s.before, after, err)
	}
}

func (s *reviewTest) summary(want string) {
	s.Helper()
	if out, _ := command(s.T, s.dir).CombinedOutput(); !strings.HasSuffix(string(out), want+"\n") {
		s.Fatalf("want %s, got\n%s", want, out)
	}
}

func TestReviewAcceptsRejectsAndSkipsWithOneKeyEach(t *testing.T) {
	s := startReview(t)
	s.press("", "[1/3]", "test_v/a", "\x1b[32m"+`value \x1ba`, "> ")
	s.press("\x1b[a?v", `value \x1ba`, "> ") // a shifted arrow and an unknown key decide nothing
	s.press("r", "rejected", "[2/3]", "> ")
	s.press("a", "accepted", "[3/3]", "> ")
	s.press("s", "t.star::test_lines --update", "1 accepted, 1 rejected, 1 still waiting")
	s.ends(0)
	s.summary("SUMMARY pass=1 fail=2 unclassified=1")
}

func TestAReviewThatIsLeftKeepsItsDecisionsAndRestoresTheTerminal(t *testing.T) {
	for name, way := range map[string]struct {
		key    string
		signal syscall.Signal
		status int
	}{
		"q": {key: "q"}, "Ctrl-D": {key: "\x04"}, "Ctrl-C": {key: "\x03", status: 130},
		"TERM": {signal: syscall.SIGTERM, status: 143}, "QUIT": {signal: syscall.SIGQUIT, status: 131},
	} {
		t.Run(name, func(t *testing.T) {
			s := startReview(t)
			s.press("", "> ")
			s.press("a", "[2/3]", "> ")
			if _, err := os.Stat(filepath.Join(s.dir, "testdata/golden/t/test_v/a.golden")); err != nil {
				t.Error(err)
			}
			if s.press(way.key); way.signal != 0 {
				_ = s.cmd.Process.Signal(way.signal) // ends tells if it did not arrive
			}
			s.press("", "1 accepted, 0 rejected, 2 still waiting")
			s.ends(way.status)
			s.summary("SUMMARY pass=1 fail=1 unclassified=2")
		})
	}
}
