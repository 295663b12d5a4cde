package live

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	vtansi "github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/rivo/uniseg"

	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

const (
	longestQuery = 16
	// echoMark is the target of a hyperlink that marks the cells drawn by the terminal's echo.
	echoMark = "starcheck:echo"
	// maxRepeat is far above the one line that programs fill by repeating a character.
	maxRepeat = 10_000
)

var (
	// query finds a request for the terminal's status, attributes, modes or colours.
	query = lazy.Regexp(`\x1b(?:\[[0-?]*(?:[nc]|\$p)|\]\d+;\?)`)
	// mishandled finds what the emulator gets wrong: it has no insert mode, and ends a title at a UTF-8 byte 0x9c.
	mishandled = lazy.Regexp(`\x1b(?:\[4[hl]|\][0127];[^\x07\x1b]*(?:\x07|\x1b\\))`)
)

// A Screen shows the terminal's stream of an Output as a terminal would. It works apart from the
// program, which therefore never waits for it.
type Screen struct {
	output  *Output
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu        sync.Mutex
	terminal  *vt.Emulator
	drawn     int // bytes of the output
	inserting bool
	modes     map[vtansi.Mode]bool // those that are set
	err       error
}

// NewScreen starts drawing o. reply gets the terminal's answers to the program's
// queries, such as for the cursor's place. The caller must call Close.
func NewScreen(o *Output, cols, rows int, reply func(ctx context.Context, text string)) *Screen {
	ctx, stop := context.WithCancel(context.Background())
	s := &Screen{output: o, stop: stop, terminal: vt.NewEmulator(cols, rows)}
	s.terminal.SetScrollbackSize(1)
	s.modes = map[vtansi.Mode]bool{}
	s.terminal.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode vtansi.Mode) { s.modes[mode] = true },
		DisableMode: func(mode vtansi.Mode) { delete(s.modes, mode) },
	})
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
			size := sizes[o.terminal]
			if query().MatchString(o.slice(o.terminal, max(seen-longestQuery, size-chunkSize, 0), size)) {
				_ = s.drawTo(ctx, size, true) // Text reports it
			}
			seen = size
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
	// A program that has yet to learn of a resize may set a scrolling region past the last row.
	s.terminal.RegisterCsiHandler('r', func(params vtansi.Params) bool {
		if n, _, _ := params.Param(1, 1); n > s.terminal.Height() {
			params[1] = vtansi.Param(s.terminal.Height())
		}
		return false
	})
	s.terminal.RegisterCsiHandler('b', func(params vtansi.Params) bool {
		if n, _, _ := params.Param(0, 1); n > maxRepeat {
			s.err = fmt.Errorf("the screen emulator cannot show this output: it repeats a character %d times, "+
				"past the limit of 10,000", n)
		}
		return s.err != nil
	})
}

// drawTo draws the output up to size. Unless whole is set, it stops before what may be the start of an echo.
func (s *Screen) drawTo(ctx context.Context, size int, whole bool) error {
	for ctx.Err() == nil {
		if done, err := s.drawSome(size, whole); done {
			return err
		}
	}
	return context.Cause(ctx)
}

func (s *Screen) drawSome(size int, whole bool) (done bool, err error) {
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
	var data string
	var echoes [][2]int
	settled := 0
	for step := 16 << 10; ; step *= 2 { // a piece may end inside the echo that it starts with
		data = s.nextPiece(step)
		if echoes, settled = s.output.findEchoes(forScreen, data, s.drawn, whole); settled > 0 || s.drawn+step >= size {
			break
		}
	}
	s.drawn += settled
	from := 0
	for _, at := range echoes {
		s.drawWithFixes(data[from:at[0]])
		from = at[1]
		s.write(vtansi.SetHyperlink(echoMark, echoMark))
		s.draw(data[at[0]:from])
		s.write(vtansi.ResetHyperlink())
	}
	s.drawWithFixes(data[from:settled])
	return settled == 0, s.err
}

// nextPiece returns about step bytes of output to draw next, so that drawing can be given up on.
func (s *Screen) nextPiece(step int) string {
	plainStep := max(step, 1<<20)
	o := s.output
	data := o.slice(o.terminal, s.drawn, s.drawn+step)
	cut := len(data) == step
	// Most of a plain piece is not drawn, unless its lines end without a carriage return.
	if cut && strings.Count(data, "\n") == strings.Count(data, "\r\n") && plainPrefix(data) > step/2 {
		data = o.slice(o.terminal, s.drawn, s.drawn+plainStep)
		data = data[:max(plainPrefix(data), step)]
	}
	// Cut between lines, and never inside an escape sequence.
	if end := strings.LastIndexByte(data, '\n'); cut && end >= 0 {
		data = data[:end+1]
	}
	return data[:len(data)-ansi.Unfinished(data)]
}

// drawWithFixes draws data, and handles itself the sequences that the emulator gets wrong.
func (s *Screen) drawWithFixes(data string) {
	from := 0
	for _, at := range mishandled().FindAllStringIndex(data, -1) {
		s.drawScrolling(data[from:at[0]])
		if from = at[1]; data[at[0]+1] == '[' {
			s.inserting = data[from-1] == 'h'
		}
	}
	s.drawScrolling(data[from:])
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
	s.write(text)
}

func (s *Screen) write(text string) { _, _ = s.terminal.WriteString(text) } // it fails only once closed

// look draws the output so far, and calls see with the emulator locked. whole is as for drawTo.
func (s *Screen) look(ctx context.Context, whole bool, see func()) error {
	sizes, _, _ := s.output.state()
	if err := s.drawTo(ctx, sizes[s.output.terminal], whole); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	see()
	return nil
}

// Text returns what a person would see after the output so far, without spaces
// at the ends of lines or blank lines at the bottom.
func (s *Screen) Text(ctx context.Context) (text string, err error) {
	err = s.look(ctx, true, func() { text = s.text(view{}) })
	return text, err
}

// A view is a way to read the screen as text.
type view struct {
	hideEcho bool // show the terminal's echo as spaces
	toCursor bool // keep the spaces before the cursor, as after a prompt
}

func (s *Screen) text(v view) string {
	var text strings.Builder
	cursor := s.terminal.CursorPosition()
	for y := range s.terminal.Height() {
		var line strings.Builder
		kept := 0
		for x := range s.terminal.Width() {
			cell := s.terminal.CellAt(x, y)
			content := cell.Content // empty in the second half of a wide character
			if v.hideEcho && cell.Link.URL == echoMark {
				content = strings.Repeat(" ", cell.Width)
			}
			line.WriteString(content)
			if strings.Trim(content, " ") != "" || v.toCursor && y == cursor.Y && x < cursor.X {
				kept = line.Len()
			}
		}
		text.WriteString(line.String()[:kept] + "\n")
	}
	if shown := strings.TrimRight(text.String(), "\n"); shown != "" {
		return shown + "\n"
	}
	return ""
}

// Resize gives the screen a new size, after drawing the output so far at the old one.
// Lines are cut and not wrapped again, and the cursor's line stays in view.
func (s *Screen) Resize(ctx context.Context, cols, rows int) error {
	return s.look(ctx, true, func() {
		if extra := s.terminal.CursorPosition().Y + 1 - rows; extra > 0 {
			for y := range rows {
				for x := range s.terminal.Width() {
					*s.terminal.CellAt(x, y) = *s.terminal.CellAt(x, y+extra)
				}
			}
		}
		s.terminal.Resize(cols, rows)
	})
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
