package live

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A typing is a terminal's output round the moment at which the line "not done" is typed.
type typing struct {
	before string
	raw    bool
	after  string
}

// awaitDone reports whether each kind of wait finds "done", when the output comes in random pieces.
// If late is set, the waits start long after the last piece.
func awaitDone(t *testing.T, random *rand.Rand, c typing, late bool) (inOutput, onScreen bool) {
	t.Helper()
	s := screenOf(t, 40, 12, ">>> ")
	o := s.output
	o.ExpectLineEditor("1\r")
	write(o, Stdout, "1\r\n... ")
	o.ExpectLineEditor("2\r")
	write(o, Stdout, "2\r\n"+c.before)
	if c.raw {
		o.ExpectLineEditor("not done\r")
	} else {
		o.ExpectEcho("not ")
		o.ExpectEcho("done\r")
	}
	written := make(chan struct{})
	go func() {
		for rest := c.after; rest != ""; time.Sleep(time.Duration(random.Int64N(int64(2 * pause)))) {
			n := min(1+random.IntN(12), len(rest))
			write(o, Stdout, rest[:n])
			rest = rest[n:]
		}
		time.Sleep(time.Second)
		close(written)
		time.Sleep(time.Second)
		o.End()
	}()
	if late {
		<-written
	}
	drawn := make(chan error)
	go func() {
		_, _, err := s.Await(t.Context(), pattern(t, "done"))
		drawn <- err
	}()
	_, _, err := o.Await(t.Context(), pattern(t, "done"))
	inOutput, onScreen = !errors.Is(err, ErrEnded), !errors.Is(<-drawn, ErrEnded)
	time.Sleep(time.Minute)
	return inOutput, onScreen
}

func TestOnlyTheProgramsOwnCopyOfATypedLineSatisfiesAWait(t *testing.T) {
	const line = "not done\r\n"
	echoes := map[string]typing{
		"the terminal's":            {"", false, line},
		"at the prompt":             {"$ ", true, line},
		"with two returns":          {"> ", true, "not done\r\r\n"},
		"typed ahead":               {"", false, line + "busy\r\n" + pasteOn + "$ " + line + pasteOff + "\r"},
		"ahead of a prompt in use":  {"", false, line + ">>> " + line},
		"as the echo is turned off": {"", false, pasteOn + "$ " + line + pasteOff},
		"just before the prompt":    {"", true, pasteOn + "$ " + line + pasteOff},
		"ended by paste mode":       {"% " + pasteOn, true, "n\bnot done" + pasteOff + "\r\r\n"},
	}
	copies := map[string]typing{
		"on a line of its own":  {"", false, line + line},
		"after other text":      {"", false, line + "got " + line},
		"after paste mode":      {"", false, line + pasteOn + "list" + pasteOff + line},
		"in paste mode":         {pasteOn + "name: ", true, "got " + line},
		"after a longer prompt": {"", false, line + ">>>> " + line},
		"in a drawn list":       {"", false, line + pasteOn + "\x1b[1mnot done\x1b[0m\r\n"},
	}
	for name, c := range echoes {
		copies["after the echo "+name] = typing{c.before, c.raw, c.after + line}
	}
	random := rand.New(rand.NewPCG(3, 3))
	for want, table := range map[bool]map[string]typing{false: echoes, true: copies} {
		for name, c := range table {
			for round := range 20 {
				synctest.Test(t, func(t *testing.T) {
					if inOutput, onScreen := awaitDone(t, random, c, round%2 == 0); inOutput != want || onScreen != want {
						t.Fatalf("%s, round %d: found in the output: %v, on the screen: %v", name, round, inOutput, onScreen)
					}
				})
			}
		}
	}
}

func TestAKeyThatTheTerminalEchoedIsNoPartOfAnEditorsLine(t *testing.T) {
	for _, key := range []string{"y", "\x04"} {
		o := NewOutput(1<<20, t.TempDir(), nil)
		write(o, Stdout, "> ")
		o.ExpectEcho(key)
		write(o, Stdout, "y\r\n> ")
		o.ExpectLineEditor("hello\r")
		write(o, Stdout, "hello\r\n")
		o.End()
		if _, _, err := o.Await(t.Context(), pattern(t, "hello")); !errors.Is(err, ErrEnded) {
			t.Errorf("after %q: got %v", key, err)
		}
	}
}

func TestAnEchoThatIsCutByAReadersStepHoldsUpNoWait(t *testing.T) {
	for _, size := range [][2]int{{5, 20_000}, {20_000, 0}, {stride + 1, 0}} {
		synctest.Test(t, func(t *testing.T) {
			s, line := screenOf(t, 80, 4, pasteOn+"$ "), strings.Repeat("x", size[0])
			s.output.ExpectLineEditor(line + "\r")
			write(s.output, Stdout, line+"\r\n"+pasteOff+strings.Repeat("y", size[1])+"\r\ndone")
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, _, inOutput := s.output.Await(ctx, pattern(t, "done"))
			if _, _, onScreen := s.Await(ctx, pattern(t, "done")); inOutput != nil || onScreen != nil {
				t.Errorf("%v: got %v and %v", size, inOutput, onScreen)
			}
		})
	}
}

func TestALineThatNoEditorReadLeavesALaterPromptWholeAndOnTime(t *testing.T) {
	for answer, delay := range map[string]time.Duration{"mary": 0, "  indented": 0, "> quoted": editorPause} {
		synctest.Test(t, func(t *testing.T) {
			o := NewOutput(1<<20, t.TempDir(), nil)
			o.ExpectEcho(answer + "\r")
			write(o, Stdout, answer+"\r\n"+pasteOn+"\x1b[32mready\x1b[0m")
			go func() {
				time.Sleep(pause)
				write(o, Stdout, "> ")
				for range 10 {
					write(o, Stderr, "log\n")
					time.Sleep(pause)
				}
				o.End()
			}()
			started := time.Now()
			_, _, err := o.Await(t.Context(), pattern(t, "ready> "))
			if took := time.Since(started); err != nil || took > pause+delay {
				t.Errorf("after %q: got %v after %v", answer, err, took)
			}
			time.Sleep(time.Minute)
		})
	}
}

func BenchmarkAwaitAfterLinesThatNoEditorDrew(b *testing.B) {
	typed, output := strings.Repeat("y\r", 1000), strings.Repeat("y\r\n", 300_000)+pasteOn+"$ "
	for b.Loop() {
		o := NewOutput(1<<30, b.TempDir(), nil)
		o.ExpectEcho(typed)
		write(o, Stdout, output)
		o.End()
		_, _, _ = o.Await(b.Context(), func(string) (int, int, map[string]string, bool) { return 0, 0, nil, false })
		o.Close()
	}
}
