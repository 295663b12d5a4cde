package world

import (
	"context"
	"errors"
	"time"

	"github.com/starcheck/starcheck/internal/sys/live"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

var errNoTerminal = errors.New("the program has no terminal; start it with tty = True")

// escapePause separates Escape from the next key, which a program would otherwise read as Alt and that key.
const escapePause = 150 * time.Millisecond

// Screen returns what a person would see on the program's terminal, and with styles how it looks.
func (p *Program) Screen(ctx context.Context, styles bool) (string, error) {
	switch {
	case p.screen == nil:
		return "", errNoTerminal
	case styles:
		return p.screen.Styled(ctx)
	}
	return p.screen.Text(ctx)
}

// runningScreen returns the screen of a program that is still running, for a report. It is
// empty if there is none, or if drawing it would hold the report up.
func (p *Program) runningScreen() (text, colored string) {
	const mostLines = 40
	if p.screen == nil || p.Exited() {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	text, colored, _ = p.screen.Colored(ctx) // empty after an error
	return live.LastLines(text, mostLines), colored
}

// Press types keys on the program's terminal, each in the mode that the program has set by then.
func (p *Program) Press(ctx context.Context, keys []live.Key) error {
	if p.screen == nil {
		return errNoTerminal
	}
	for i, key := range keys {
		text, err := p.screen.Encode(ctx, key)
		if err != nil {
			return err
		}
		p.noteTyping(text)
		if err := p.Type(ctx, text); err != nil {
			return err
		}
		if text == "\x1b" && i < len(keys)-1 {
			select {
			case <-time.After(escapePause):
			case <-ctx.Done():
				return Cause(ctx)
			}
		}
	}
	return nil
}

// ResizeScreen changes the size of the program's terminal and of its screen.
func (p *Program) ResizeScreen(ctx context.Context, cols, rows int) error {
	if p.screen == nil {
		return errNoTerminal
	}
	// The screen comes first, as the program may redraw at once.
	if err := p.screen.Resize(ctx, cols, rows); err != nil {
		return err
	}
	size := *p.size.Load()
	size.Cols, size.Rows = cols, rows
	p.size.Store(&size)
	return p.Resize(size)
}

// AwaitScreen is Await for what is drawn on the program's terminal. Its failure shows the screen.
func (p *Program) AwaitScreen(ctx context.Context, wanted string, find live.Finder) (map[string]string, error) {
	if p.screen == nil {
		return nil, errNoTerminal
	}
	captures, miss, err := p.screen.Await(ctx, find)
	if err == nil {
		p.matched.Store(true)
		return captures, nil
	}
	frame := live.Frame{Screen: miss.Screen, Colored: miss.Colored}
	if p.Exited() { // and so has probably left the screen that it drew on
		if last, ok := p.lastFrame(); ok {
			frame = last
		}
	}
	f, err := p.waitFailure(ctx, err, "drew", wanted, append(screenNotes(frame), noteIf("afterwards", frame.After)...))
	if err != nil {
		return nil, err
	}
	// The screen stands for the stream that drew it.
	switch p.spec.TerminalStream() {
	case live.Stdout:
		f.Command.Stdout = ""
	case live.Stderr:
		f.Command.Stderr = ""
	}
	if miss.Echo {
		f.Notes = append(f.Notes, phrase.Hint("the match needs the terminal's echo of what was typed, "+
			"which the program did not draw; wait for what it draws itself"))
	}
	return nil, f
}
