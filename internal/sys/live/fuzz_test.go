package live

import (
	"context"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAnyOutputIsDrawnWithinTheScreen(f *testing.F) {
	const cols, rows = 10, 4
	fuzztest.Text(f, 60, []string{
		"a\r\n\x1b[2;3H世é\x1b[1K\x1b[6n", "\x1b[4hab\x1b[4l\x1b]0;t\x07\x1b[2@\x1b[3b",
		"\x1b[2;3r\x1b[?1049h\x1b[2L\x1bM\x1b[S\t\x1b[2Z",
		"a\x1b[2000000000X\x1b[2000000000Z\x1b[2000000000b",
		"\x1b[2000000000L\x1b[2000000000M\x1b[2000000000S\x1b[2000000000T\x1b[2000000000@\x1b[2000000000P",
	}, func(t *testing.T, text string) {
		o := NewOutput(len(text), t.TempDir(), nil)
		write(o, Stdout, text)
		s := NewScreen(o, cols, rows, func(context.Context, string) {})
		defer s.Close()
		shown, err := s.Text(t.Context())
		if err != nil && !strings.Contains(err.Error(), "cannot show") || strings.Count(shown, "\n") > rows ||
			strings.Contains(shown, "\x1b") {
			t.Errorf("got %q, %v", shown, err)
		}
	})
}
