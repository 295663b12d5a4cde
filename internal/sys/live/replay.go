package live

import (
	"context"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

var (
	// cursorPlacement finds a switch to the alternate screen, or a move of the cursor to a row.
	cursorPlacement = lazy.Regexp(`\x1b\[(?:\?(?:1049|1047|47)h|[\d;]*[Hf]|\d+d)`)
	// screenSwitch finds a switch to the alternate screen (h) or back (l).
	screenSwitch = lazy.Regexp(`\x1b\[\?(?:1049|1047|47)[hl]`)
)

// IsFullScreen reports whether a terminal's output places text on the screen, so that it cannot be read as lines.
func IsFullScreen(raw string) bool {
	const searched = 1 << 20
	raw = raw[:min(len(raw), searched)]
	return strings.Contains(raw, "\x1b[") && cursorPlacement().MatchString(raw)
}

// A Frame is the last that a full-screen program showed.
type Frame struct {
	Screen, Colored string // as Screen.Colored gives them
	After           string // the plain text that it wrote after it left the alternate screen
}

// LastFrame draws a terminal's output, up to where it last left the alternate screen.
// It fails if drawing takes over a second.
func LastFrame(raw string, cols, rows int) (f Frame, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if all := screenSwitch().FindAllStringIndex(raw, -1); all != nil {
		if last := all[len(all)-1]; raw[last[1]-1] == 'l' {
			raw, f.After = raw[:last[0]], strings.TrimLeft(plain(raw[last[1]:]), "\r\n")
		}
	}
	f.Screen, f.Colored, err = replay(ctx, raw, cols, rows)
	cleared := max(strings.LastIndex(raw, "\x1b[2J"), strings.LastIndex(raw, "\x1b[J"))
	if f.Screen == "" && cleared > 0 { // it wiped the screen as it left
		f.Screen, f.Colored, err = replay(ctx, raw[:cleared], cols, rows)
	}
	return f, err
}

func replay(ctx context.Context, raw string, cols, rows int) (text, colored string, err error) {
	output := NewOutput(len(raw), "", func() {})
	defer output.Close()
	_, _ = output.Writer(Stdout).Write([]byte(raw)) // it never fails
	output.End()
	screen := NewScreen(output, cols, rows, func(context.Context, string) {})
	defer screen.Close()
	return screen.Colored(ctx)
}
