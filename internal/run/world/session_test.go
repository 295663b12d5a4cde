package world

import (
	"os/exec"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
)

// eachInlineSession calls test with a merged, inline session of each shell that is installed.
func eachInlineSession(t *testing.T, options []string, test func(t *testing.T, w *World, s *Session)) {
	for _, name := range []string{"dash", "bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			path, err := exec.LookPath(name)
			if err != nil {
				t.Skip(err)
			}
			w := newWorld(t, newHost(t, Settings{}))
			defer func() {
				if out := w.End(nil); out.Verdict != event.Pass {
					t.Errorf("the case ended with %+v", out.Failures)
				}
			}()
			s, err := w.StartSession(SessionOptions{Inline: true, Command: Command{
				Args: append([]string{path}, options...), Merge: true, Dir: "/", Env: map[string]string{"GIVEN": "yes"},
			}})
			testkit.Must(t, err)
			test(t, w, s)
		})
	}
}

func TestAnInlineSessionRunsLinesAsAScriptDoes(t *testing.T) {
	eachInlineSession(t, nil, func(t *testing.T, w *World, s *Session) {
		for _, c := range []struct {
			script, want string
			status       int
		}{
			{"echo $GIVEN; pwd", "yes\n/\n", 0},
			{"false; echo 1 >&2; printf 2; (exit 80)", "1\n2", 80},
			{"echo $?;\n", "0\n", 0},
			{"cat; cat # a comment", "", 0},
			{"# only a comment", "", 0},
			{"", "", 0},
			{"cat <<E; echo b\na\nE", "a\nb\n", 0},
			{"f() {\necho f\n}\ntrue & wait $!; ! f", "f\n", 1},
			{"true &", "", 0},
			{"(f) | cat && false", "f\n", 1},
			{"true \\", "", 0},
			{"exec 2>/dev/null", "", 0},
			{"echo lost >&2", "", 0},
			{"echo 'open", "", -1},
			{"f", "f\n", 0},
		} {
			r, err := s.Run(w, SessionCommand{Script: c.script})
			testkit.Must(t, err)
			if r.Stdout != c.want || r.Exited || r.Status != c.status && (c.status >= 0 || r.Status == 0) {
				t.Errorf("%q gave %+v", c.script, r)
			}
		}
		r, err := s.Run(w, SessionCommand{Script: "printf last; exit 80"})
		if err != nil || !r.Exited || r.Status != 80 || r.Stdout != "last" {
			t.Errorf("exit gave %+v, %v", r, err)
		}
		if _, err := s.Run(w, SessionCommand{Script: "true"}); err == nil {
			t.Error("a command ran after exit")
		}
	})
}

func TestASessionTakesShellOptions(t *testing.T) {
	eachInlineSession(t, []string{"-e"}, func(t *testing.T, w *World, s *Session) {
		r, err := s.Run(w, SessionCommand{Script: "false; echo no"})
		if err != nil || !r.Exited || r.Status != 1 || r.Stdout != "" {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}

func TestCloseReturnsWhatATrapWrites(t *testing.T) {
	eachInlineSession(t, nil, func(t *testing.T, w *World, s *Session) {
		r, err := s.Run(w, SessionCommand{Script: "trap 'echo bye' EXIT"})
		if err != nil || r.Stdout != "" {
			t.Errorf("got %+v, %v", r, err)
		}
		if last, wasOpen, err := s.Close(w); err != nil || !wasOpen || last.Stdout != "bye\n" {
			t.Errorf("got %+v, %v, %v", last, wasOpen, err)
		}
	})
}

func TestAnInlineSessionCountsOneLineBeforeEachCommand(t *testing.T) {
	eachInlineSession(t, nil, func(t *testing.T, w *World, s *Session) {
		_, err := s.Run(w, SessionCommand{Script: "true\ntrue\n"})
		testkit.Must(t, err)
		r, err := s.Run(w, SessionCommand{Script: "echo $LINENO"})
		if err != nil || r.Stdout != "5\n" && r.Stdout != "\n" { // dash may be built without it
			t.Errorf("got %+v, %v", r, err)
		}
	})
}
