package live

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	vtansi "github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/rivo/uniseg"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

const (
	longestQuery = 16
	// maxRepeat is far above the one line that programs fill by repeating a character.
	maxRepeat = 10_000
)

var (
	// query finds a request for the terminal's status, attributes, modes or colours.
	query = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(?:\[[0-?]*(?:[nc]|\$p)|\]\d+;\?)`) })
	// mishandled finds what the emulator gets wrong: it has no insert mode, and ends a title at a UTF-8 byte 0x9c.
	mishandled = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(?:\[4[hl]|\][0127];[^\x07\x1b]*(?:\x07|\x1b\\))`)
	})
)

// A Screen shows an Output's stdout as a terminal would. It works apart from the
// program, which therefore never waits for it.
type Screen struct {
	output  *Output
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu        sync.Mutex
	terminal  *vt.Emulator
	drawn     int // bytes of the output
	inserting bool
	err       error
}

// NewScreen starts drawing o. reply gets the terminal's answers to the program's
// queries, such as for the cursor's place. The caller must call Close.
func NewScreen(o *Output, cols, rows int, reply func(ctx context.Context, text string)) *Screen {
	ctx, stop := context.WithCancel(context.Background())
	s := &Screen{output: o, stop: stop, terminal: vt.NewEmulator(cols, rows)}
	s.terminal.SetScrollbackSize(1)
	s.boundCounts()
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
		for seen := 0; ctx.Err() == nil; {
			sizes, _, changed := o.state()
			// Drawing is slow, so only a query makes it worth doing before anybody looks.
			if query().MatchString(o.slice(Stdout, max(seen-longestQuery, sizes[Stdout]-chunkSize, 0), sizes[Stdout])) {
				_ = s.drawTo(ctx, sizes[Stdout]) // Text reports it
			}
			seen = sizes[Stdout]
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
	return s
}

// boundCounts guards the sequences whose count the emulator loops over, as it cannot be stopped there.
func (s *Screen) boundCounts() {
	for _, command := range "IZX" { // tab, tab back and erase, which all end at the line's edge
		s.terminal.RegisterCsiHandler(int(command), func(params vtansi.Params) bool {
			if n, _, _ := params.Param(0, 1); n > s.terminal.Width() {
				params[0] = vtansi.Param(s.terminal.Width())
			}
			return false // the emulator goes on to handle it
		})
	}
	s.terminal.RegisterCsiHandler('b', func(params vtansi.Params) bool {
		if n, _, _ := params.Param(0, 1); n > maxRepeat {
			s.err = fmt.Errorf("the screen emulator cannot show this output: it repeats a character %d times, "+
				"past the limit of 10,000", n)
		}
		return s.err != nil
	})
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
	const step = 16 << 10 // little, so that drawing can be given up on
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
	// Cut between lines, and never inside an escape sequence.
	if end := strings.LastIndexByte(data, '\n'); len(data) == step && end >= 0 {
		data = data[:end+1]
	}
	data = data[:len(data)-ansi.Unfinished(data)]
	s.drawn += len(data)
	from := 0
	for _, at := range mishandled().FindAllStringIndex(data, -1) {
		s.draw(data[from:at[0]])
		if from = at[1]; data[at[0]+1] == '[' {
			s.inserting = data[from-1] == 'h'
		}
	}
	s.draw(data[from:])
	return data == "", s.err
}

func (s *Screen) draw(text string) {
	if s.inserting {
		text = ansi.EditText(text, func(plain string) string {
			var out strings.Builder
			for _, r := range plain {
				if width := uniseg.StringWidth(string(r)); width > 0 {
					fmt.Fprintf(&out, "\x1b[%d@", width)
				}
				out.WriteRune(r)
			}
			return out.String()
		})
	}
	_, _ = s.terminal.WriteString(text) // it fails only once closed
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
