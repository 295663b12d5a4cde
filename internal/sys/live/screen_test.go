package live

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func screenOf(tb testing.TB, cols, rows int, text string) *Screen {
	tb.Helper()
	o := NewOutput(1<<30, tb.TempDir(), nil)
	write(o, Stdout, text)
	s := NewScreen(o, cols, rows, func(context.Context, string) {})
	tb.Cleanup(func() {
		s.Close()
		o.Close()
	})
	return s
}

func TestSkippingLinesThatScrollAwayChangesNothing(t *testing.T) {
	plain := []string{"\r\n", "\r\n", "\r\n", "\n", "\r", "\t", "a", "bc", "世", "longer than a row",
		"\x1b[31m", "\x1b[44m", "\x1b[1m", "\x1b[m", "\x1b[K",
		"\x1b[3G", "\x1b[2C", "\x1b[D", strings.Repeat("0123456", 25)}
	other := []string{"\x1b[1;2r", "\x1b[2;3r", "\x1b[r", "\x1b[H", "\x1b[4;1H", "\x1b[?1049h", "\x1b[?1049l",
		"\x1b[?7l", "\x1b[?69h\x1b[1;4s", "\x1b7", "\x1b8", "\x1b(0", "\x1b[?7h"}
	random := rand.New(rand.NewPCG(1, 3))
	for range 200 {
		var text strings.Builder
		for range 3 {
			text.WriteString(other[random.IntN(len(other))])
			for range random.IntN(150) {
				text.WriteString(plain[random.IntN(len(plain))])
			}
		}
		t.Run("", func(t *testing.T) { // so that each pair of screens is freed
			whole := screenOf(t, 9, 4, "")
			whole.write(text.String())
			want, _ := whole.Styled(t.Context())
			if got, err := screenOf(t, 9, 4, text.String()).Styled(t.Context()); got != want {
				t.Errorf("%q: got %q, %v, want %q", text.String(), got, err, want)
			}
		})
	}
}

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "\x1b[32mline\x1b[0m %d\r\n", i+1)
	}
	return text.String()
}

func TestTheEndOfALongOutputIsShown(t *testing.T) {
	if got, err := screenOf(t, 20, 3, numberedLines(100_000)).Text(t.Context()); got != "line 99999\nline 100000\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func BenchmarkScrolling(b *testing.B) {
	text := numberedLines(100_000)
	for b.Loop() {
		if _, err := screenOf(b, 80, 24, text).Text(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestScreensThatLookAlikeHaveTheSameStyles(t *testing.T) {
	const want = "a b\n-- styles --\n1:1 \"a b\" bold fg=red\n"
	for _, text := range []string{"\x1b[1;31ma b  ", "\x1b[38;5;1;1ma\x1b[m \x1b[31m\x1b[1mb", "\x1b[1;31ma\x1b[Cb"} {
		if got, err := screenOf(t, 9, 2, text).Styled(t.Context()); got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestAScreenWaitLetsAFrameFinishAndPassesOverEcho(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := screenOf(t, 20, 4, "port 80")
		time.AfterFunc(time.Millisecond, func() { write(s.output, Stdout, "80\r\n") })
		if got, _, err := s.Await(t.Context(), pattern(t, "port {{n:number}}")); got["n"] != "8080" {
			t.Errorf("got %q, %v", got, err)
		}
		s.output.ExpectEcho("typed\r")
		write(s.output, Stdout, "typ")
		time.AfterFunc(time.Second, func() {
			write(s.output, Stdout, "ed\r\n")
			s.output.End()
		})
		_, miss, err := s.Await(t.Context(), pattern(t, "typ"))
		if !errors.Is(err, ErrEnded) || miss != (ScreenMiss{Screen: "port 8080\ntyped\n", Echo: true}) {
			t.Errorf("got %+v, %v", miss, err)
		}
	})
}

func TestKeysAreSentAsXtermSendsThem(t *testing.T) {
	normal, application := screenOf(t, 9, 2, "\x1b[?1h\x1bc"), screenOf(t, 9, 2, "\x1b[?1h")
	for name, want := range map[string][2]string{
		"up": {"\x1b[A", "\x1bOA"}, "end": {"\x1b[F", "\x1bOF"}, "ctrl-left": {"\x1b[1;5D", "\x1b[1;5D"},
		"f1": {"\x1bOP", "\x1bOP"}, "shift-f5": {"\x1b[15;2~", "\x1b[15;2~"}, "shift-tab": {"\x1b[Z", "\x1b[Z"},
		"ctrl-alt-a": {"\x1b\x01", "\x1b\x01"}, "ctrl-space": {"\x00", "\x00"},
		"alt--": {"\x1b-", "\x1b-"}, "é": {"é", "é"},
	} {
		key, err := ParseKey(name)
		for i, s := range []*Screen{normal, application} {
			if got, _ := s.Encode(t.Context(), key); got != want[i] {
				t.Errorf("%s: got %q, %v, want %q", name, got, err, want[i])
			}
		}
	}
	for name, want := range map[string]string{
		"Ctrl+C": "mean ctrl-c?", "dwon": "mean down?", "return": "mean enter?", "ctrl-enter": "no code", "": "no key",
	} {
		if _, err := ParseKey(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
