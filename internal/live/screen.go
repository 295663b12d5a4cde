package live

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
)

// A Screen shows an Output's stdout as a terminal would. It works apart from the
// program, which therefore never waits for it.
type Screen struct {
	output  *Output
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	terminal *vt.Emulator
	drawn    int // bytes of the output
	err      error
}

// NewScreen starts drawing o. reply gets the terminal's answers to the program's
// queries, such as for the cursor's place. The caller must call Close.
func NewScreen(o *Output, cols, rows int, reply func(ctx context.Context, text string)) *Screen {
	ctx, stop := context.WithCancel(context.Background())
	s := &Screen{output: o, stop: stop, terminal: vt.NewEmulator(cols, rows)}
	s.terminal.SetScrollbackSize(1)
	// The emulator blocks until an answer is read, and a program may not read its input.
	answers := make(chan string, 64)
	s.workers.Go(func() {
		defer close(answers)
		_, _ = io.Copy(writerFunc(func(data []byte) { // until Close
			select {
			case answers <- string(data):
			default:
			}
		}), s.terminal)
	})
	s.workers.Go(func() {
		for text := range answers {
			reply(ctx, text)
		}
	})
	s.workers.Go(func() {
		for ctx.Err() == nil {
			sizes, _, changed := o.state()
			_ = s.drawTo(ctx, sizes[Stdout]) // Text reports it
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
	return s
}

func (s *Screen) drawTo(ctx context.Context, size int) error {
	for ctx.Err() == nil {
		if done, err := s.drawSome(size); done {
			return err
		}
	}
	return context.Cause(ctx)
}

func (s *Screen) drawSome(size int) (done bool, err error) {
	const step = 4 << 10 // little, so that drawing can be given up on
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drawn >= size || s.err != nil {
		return true, s.err
	}
	defer func() {
		if p := recover(); p != nil {
			s.err = fmt.Errorf("the screen emulator cannot show this output: %v", p)
		}
	}()
	data := s.output.slice(Stdout, s.drawn, s.drawn+step)
	s.drawn += len(data)
	_, s.err = s.terminal.WriteString(data)
	return false, nil
}

// Text returns what a person would see after the output so far, without spaces
// at the ends of lines or blank lines at the bottom.
func (s *Screen) Text(ctx context.Context) (string, error) {
	sizes, _, _ := s.output.state()
	if err := s.drawTo(ctx, sizes[Stdout]); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for y := range s.terminal.Height() {
		var line strings.Builder
		for x := range s.terminal.Width() {
			line.WriteString(s.terminal.CellAt(x, y).Content) // empty in the second half of a wide character
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	if shown := strings.TrimRight(text.String(), "\n"); shown != "" {
		return shown + "\n", nil
	}
	return "", nil
}

// Close ends the screen's goroutines.
func (s *Screen) Close() {
	s.stop()
	// Emulator.Close would race with the Read that is waiting.
	if pipe, ok := s.terminal.InputPipe().(io.Closer); ok {
		pipe.Close()
	}
	s.workers.Wait()
}
