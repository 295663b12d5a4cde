package live

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/internal/match"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func pattern(t *testing.T, text string) Finder {
	t.Helper()
	library, _ := match.NewLibrary(nil)
	p, err := match.Scope{Library: library}.Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return p.Find
}

func write(o *Output, which int, text string) { _, _ = io.WriteString(o.Writer(which), text) }

func TestCapturesDoNotDependOnHowOutputIsCutUp(t *testing.T) {
	const text = "\x1b]0;port 1\x07\x1b[1mport\x1b[0m 8080\r\nv 1.25 in 1m30s\r\nport 9\r\nname> "
	random := rand.New(rand.NewPCG(6, 6))
	for range 100 {
		synctest.Test(t, func(t *testing.T) {
			o := NewOutput(1<<20, t.TempDir(), nil)
			go func() {
				for rest := text; rest != ""; time.Sleep(time.Millisecond) {
					n := min(1+random.IntN(4), len(rest))
					write(o, Stderr, rest[:n])
					rest = rest[n:]
				}
			}()
			for _, step := range [][2]string{
				{"port {{x:number}}", "8080"}, {"v {{x:float}}", "1.25"}, {"in {{x:duration}}", "1m30s"},
				{"port {{x:any}}", "9"}, {"{{x:word}}> ", "name"},
			} {
				if got, _, err := o.Await(t.Context(), pattern(t, step[0])); err != nil || got["x"] != step[1] {
					t.Errorf("%s gave %q, %v", step[0], got, err)
				}
			}
			time.Sleep(time.Second)
		})
	}
}

func TestACaptureThatCouldGrowWaitsForMoreOrForTheEnd(t *testing.T) {
	o := NewOutput(1<<20, t.TempDir(), nil)
	write(o, Stdout, "port 80")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, miss, err := o.Await(ctx, pattern(t, "{{p:number}}")); err == nil || !miss.Growing ||
		miss.Since[Stdout] != "port 80" {
		t.Errorf("got %+v, %v", miss, err)
	}
	o.End()
	if got, _, err := o.Await(t.Context(), pattern(t, "{{p:number}}")); got["p"] != "80" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, _, err := o.Await(t.Context(), pattern(t, "port")); !errors.Is(err, ErrEnded) {
		t.Errorf("matched before the previous match: %v", err)
	}
}

func TestAMatchIsFoundFarIntoALongOutputAndAFloodIsCut(t *testing.T) {
	flooded := false
	o := NewOutput(3*stride, t.TempDir(), func() { flooded = true })
	text := strings.Repeat("x", 2*stride-3) + "needle" + strings.Repeat("y\n", stride)
	write(o, Stdout, text)
	if _, _, err := o.Await(t.Context(), pattern(t, "needle")); err != nil || !flooded ||
		o.Text(Stdout) != text[:3*stride] {
		t.Errorf("got %v, flooded %v", err, flooded)
	}
}

func TestTheScreenShowsWhatAPersonWouldSeeAndAnswersQueries(t *testing.T) {
	o := NewOutput(1<<20, t.TempDir(), nil)
	answers := make(chan string, 1)
	s := NewScreen(o, 10, 4, func(_ context.Context, text string) { answers <- text })
	defer s.Close()
	write(o, Stdout, "gone\x1b[2J\x1b[2;3H\x1b[31m世界!\x1b[6n")
	if got, err := s.Text(t.Context()); got != "\n  世界!\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if got := <-answers; got != "\x1b[2;8R" {
		t.Errorf("answered %q", got)
	}
}

func TestTitlesInsertModeAndLateAccentsAreDrawnRight(t *testing.T) {
	o := NewOutput(1<<20, t.TempDir(), nil)
	s := NewScreen(o, 10, 4, func(context.Context, string) {})
	defer s.Close()
	write(o, Stdout, "\x1b]0;Übung\aabc\r\x1b[4hX\x1b[4l\r\ncafe")
	write(o, Stdout, "\u0301")
	if got, err := s.Text(t.Context()); got != "Xabc\ncafe\u0301\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatCameClearlyBeforeAMatchIsNotFoundAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := NewOutput(1<<20, t.TempDir(), nil)
		write(o, Stderr, "early\n")
		time.Sleep(time.Second)
		write(o, Stderr, "about then\n")
		write(o, Stdout, "not ready\n")
		o.End()
		for _, step := range []struct {
			pattern string
			found   bool
		}{{"not ", true}, {"{{^ready}}", false}, {"early", false}, {"about then", true}, {"ready", true}} {
			if _, _, err := o.Await(t.Context(), pattern(t, step.pattern)); (err == nil) != step.found {
				t.Errorf("%s: %v", step.pattern, err)
			}
		}
	})
}

func TestAHugeCountIsDrawnOrRefusedAtOnce(t *testing.T) {
	for text, want := range map[string]string{
		"abc\r\x1b[2000000000Xd":            "d\n",
		"\x1b[2000000000I\x1b[2000000000Zd": "d\n",
		"a\x1b[3b":                          "aaaa\n",
		"a\x1b[2000000000b":                 "past the limit of 10,000",
	} {
		o := NewOutput(len(text), t.TempDir(), nil)
		write(o, Stdout, text)
		s := NewScreen(o, 10, 4, func(context.Context, string) {})
		if got, err := s.Text(t.Context()); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
		s.Close()
	}
}

func TestLongOutputIsWholeWithLittleOfItInMemory(t *testing.T) {
	var text strings.Builder
	for i := 0; text.Len() < 2*residentChunks*chunkSize; i++ {
		text.WriteString(strconv.Itoa(i) + "\n")
	}
	for dir, hasRoom := range map[string]bool{t.TempDir(): true, t.TempDir() + "/gone": false} {
		o := NewOutput(text.Len(), dir, nil)
		for piece := range slices.Chunk([]byte(text.String()), 10_007) {
			write(o, Stdout, string(piece))
		}
		resident := len(slices.Concat(o.streams[Stdout].chunks...))
		if o.Text(Stdout) != text.String() || o.Err() != nil || hasRoom != (resident <= (residentChunks+1)*chunkSize) {
			t.Errorf("with room %v: %d bytes are in memory, the error is %v, or the text differs",
				hasRoom, resident, o.Err())
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
		o.Close()
	}
}
