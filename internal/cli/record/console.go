package record

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/visible"
)

const (
	firstPrompt, nextPrompt = "record$ ", "> "

	// maxEntry is the most that Linux passes to a shell as one argument.
	maxEntry = 128 << 10
	// maxEdited is the length in runes at which the line editor stops taking keys.
	maxEdited = 4096

	ctrlC = 3
	// discardLine is Ctrl-E, Ctrl-U and Enter. The editor would take Ctrl-C itself for the end of the input.
	discardLine = "\x05\x15\r"
)

var (
	errInterrupted = errors.New("it was stopped by Ctrl-C")
	errHungUp      = errors.New("the terminal has closed")
	errLongEntry   = errors.New("a command is past the limit of 128 KiB")
)

// A console reads the user's commands and shows what comes of them.
type console struct {
	keys           *keyboard
	stdout, stderr io.Writer

	input     *bufio.Reader // nil on a terminal
	lineCount int           // how many lines have been read from input
	entryLine int           // the line at which the latest entry starts
	entry     []byte        // the latest entry, as it stands in input

	editor  *term.Terminal // nil unless on a terminal
	screen  *os.File
	restore func()
}

// openConsole takes over standard input. A terminal stays raw until close, so that Ctrl-C is a key and no signal.
func openConsole(ctx context.Context) (*console, error) {
	c := &console{keys: &keyboard{ctx: ctx}, stdout: os.Stdout, stderr: os.Stderr, restore: func() {}}
	screen := os.Stdout
	if !isTerminal(screen) {
		screen = os.Stderr
	}
	if !isTerminal(os.Stdin) || !isTerminal(screen) {
		c.input = bufio.NewReaderSize(c.keys, maxEntry)
		return c, nil
	}
	restore, err := proc.RawTerminal()
	if err != nil {
		return nil, err
	}
	c.keys.isTerminal, c.screen, c.restore = true, screen, restore
	c.newEditor()
	return c, nil
}

// newEditor starts line editing afresh, with the history so far.
func (c *console) newEditor() {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.keys, c.screen}, "")
	if c.editor != nil {
		editor.History = c.editor.History
	}
	c.editor, c.stdout, c.stderr = editor, editor, editor
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (c *console) close() { c.restore() }

// read returns the next entry: a line, and those that continue it. It returns io.EOF after the last.
func (c *console) read() (string, error) {
	var text strings.Builder
	c.entryLine, c.entry = c.lineCount+1, nil
	line, err := c.readLine(firstPrompt)
	text.WriteString(strings.TrimLeft(line, " \t"))
	var incomplete bool
	for awaited := ""; err == nil; {
		if strings.Contains(line, awaited) { // so that a long here-document is not parsed at every line
			if incomplete, awaited = isIncomplete(text.String()); !incomplete {
				break
			}
		}
		if line, err = c.readLine(nextPrompt); errors.Is(err, io.EOF) {
			return strings.TrimSuffix(text.String(), `\`), nil // it is refused if it lacks more than a word
		}
		if text.WriteString("\n" + line); text.Len() > maxEntry {
			return "", errLongEntry
		}
	}
	if errors.Is(err, errInterrupted) {
		return "", nil
	}
	return text.String(), err
}

func (c *console) readLine(prompt string) (string, error) {
	if c.editor != nil {
		return c.edit(prompt)
	}
	raw, err := c.input.ReadSlice('\n')
	c.entry = append(c.entry, raw...)
	if errors.Is(err, bufio.ErrBufferFull) {
		return "", errLongEntry
	} else if err != nil && (len(raw) == 0 || !errors.Is(err, io.EOF)) {
		return "", err
	}
	line := strings.TrimSuffix(strings.TrimSuffix(string(raw), "\n"), "\r")
	if c.lineCount++; c.lineCount == 1 {
		if strings.HasPrefix(line, "\xff\xfe") || strings.HasPrefix(line, "\xfe\xff") {
			return "", errors.New("the input is UTF-16; save it as UTF-8")
		}
		line = strings.TrimPrefix(line, "\uFEFF")
	}
	return line, nil
}

// unread returns what is left of a file or a pipe, up to the size of the largest script.
func (c *console) unread() (string, error) {
	if isTerminal(os.Stdin) {
		return "", nil
	}
	rest, err := io.ReadAll(io.LimitReader(c.input, maxScript))
	return string(rest), err
}

func (c *console) edit(prompt string) (string, error) {
	if cols, rows, err := term.GetSize(int(os.Stdin.Fd())); err == nil && cols > 0 {
		_ = c.editor.SetSize(cols, rows) // a terminal that is gone shows in the read
	}
	c.editor.SetPrompt(prompt)
	// The editor drops tabs, which a here-document may need.
	c.editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		return line[:at] + "\t" + line[at:], at + 1, key == '\t' && prompt == nextPrompt
	}
	line, err := c.editor.ReadLine()
	switch {
	case errors.Is(err, io.EOF):
		c.newEditor() // the old one would give Ctrl-D for ever
		show(c.stdout, "\n")
	case c.keys.interrupted:
		c.keys.interrupted, err = false, errInterrupted
	case utf8.RuneCountInString(line) >= maxEdited:
		c.notef("not recorded: a typed line is past the limit of 4,095 characters")
		err = errInterrupted
	}
	return line, err
}

// echo shows an entry that was not typed on a terminal.
func (c *console) echo(text string) {
	if c.editor == nil {
		show(c.stdout, "$ "+strings.ReplaceAll(text, "\n", "\n"+nextPrompt))
	}
}

func (c *console) notef(format string, args ...any) { notef(c.stderr, format, args...) }

func notef(w io.Writer, format string, args ...any) {
	show(w, "starcheck: "+fmt.Sprintf(format, args...))
}

// show prints whole lines, with what a terminal would act on spelt out. A closed output ends no recording.
func show(w io.Writer, text string) {
	var b strings.Builder
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = visible.Escape(cell)
		}
		b.WriteString(strings.Join(cells, "\t") + "\n")
	}
	if b.Len() > 0 {
		_, _ = io.WriteString(w, b.String())
	}
}
