package live

import (
	"strings"
	"time"
	"unicode"

	vtansi "github.com/charmbracelet/x/ansi"
)

// An echo is typed text that the terminal, or a line editor, is about to repeat in its output.
type echo struct {
	text   string // the terminal's has the line end that follows it, if one does
	from   int    // the output's size when it was typed
	prompt string // that comes just before a line editor's echo, or anyPrompt; "" for the terminal's
}

// expected holds the echoes that one reader has yet to meet. Each list is in the order of the output.
type expected struct {
	atOnce []echo // drawn as they are typed
	ahead  []echo // whole lines, which a line editor may draw only at a later prompt
}

const (
	maxPrompt     = 512 // bytes of a line editor's prompt, with its escape codes
	maxPassedOver = 100 // echoes in a row that can fail to come

	// editorPause is the silence after which the start of a line editor's echo is the program's own output.
	editorPause = 300 * time.Millisecond

	// Line editors have bracketed paste on for as long as they read a line.
	pasteOn, pasteOff = vtansi.SetModeBracketedPaste, vtansi.ResetModeBracketedPaste

	// anyPrompt stands for a prompt that turns bracketed paste on, or the one at which a line was last typed.
	anyPrompt = "\n"
)

// The readers of the terminal's stream, each of which meets the echoes at its own pace.
const (
	forAwait = iota
	forScreen
)

// ExpectEcho says that text is about to be typed on a terminal that echoes it. Await then passes over
// that echo, and over a line editor's if one reads the text later, though not over a copy that the program writes.
func (o *Output) ExpectEcho(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for rest := text; rest != ""; {
		e := echo{from: o.streams[o.terminal].size}
		var control byte
		if e.text, control, rest = cutAtControl(rest); e.text != "" {
			if isEnter(control) {
				e.text += "\r\n"
			}
			o.expect(e)
		}
	}
	o.expectLines(text, false)
}

// ExpectLineEditor says that text is about to be typed on a terminal in raw mode. If the program then repeats
// a whole line of it just after its prompt, as readline does, that counts as an echo too.
func (o *Output) ExpectLineEditor(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.expectLines(text, true)
}

// expectLines follows the line being typed, and at each Enter expects a line editor to repeat it.
func (o *Output) expectLines(text string, isRaw bool) {
	shown := o.prompt()
	for line := &o.typing; text != ""; {
		// A key that answered an earlier prompt, such as a pager's q, starts no line.
		if line.text == "" || !strings.HasPrefix(line.prompt+line.text, shown) {
			*line = echo{from: o.streams[o.terminal].size, prompt: shown}
		}
		var plainText string
		var control byte
		plainText, control, text = cutAtControl(text)
		// What follows an edit is no whole line, even if the editor has drawn the edit by now.
		isEdited := o.editedAt != "" && strings.HasPrefix(line.prompt, o.editedAt)
		if line.text += plainText; isEnter(control) && line.text != "" && !isEdited {
			if isRaw && line.prompt != "" {
				o.expect(*line)
				o.lastPrompt = line.prompt
			}
			for reader := range o.echoes {
				o.echoes[reader].ahead = append(o.echoes[reader].ahead, echo{line.text, line.from, anyPrompt})
			}
		}
		if strings.IndexByte(startsAfresh, control) >= 0 {
			o.editedAt = ""
		} else if control != noControl && !isEdited {
			o.editedAt = line.prompt
		}
		if control != noControl {
			line.text = ""
		}
	}
}

// prompt returns the terminal's unfinished last line, or "" if that shows nothing.
func (o *Output) prompt() string {
	if last := o.lineBefore(o.streams[o.terminal].size); plain(last) != "" {
		return last
	}
	return ""
}

// lineBefore returns what precedes an offset on its line, up to the length of a prompt.
func (o *Output) lineBefore(offset int) string {
	text := o.before(offset, maxPrompt)
	return text[strings.LastIndexAny(text, "\r\n")+1:]
}

// before returns up to n bytes of the terminal's stream that end at an offset. The caller holds the lock.
func (o *Output) before(offset, n int) string {
	text, _ := o.streams[o.terminal].slice(max(offset-n, 0), offset) // the readers report lost output
	return text
}

func (o *Output) expect(e echo) {
	for reader := range o.echoes {
		o.echoes[reader].atOnce = append(o.echoes[reader].atOnce, e)
	}
}

const (
	noControl    = ' '
	startsAfresh = "\r\n\x03\x0c\x15" // Enter, Ctrl-C, Ctrl-L and Ctrl-U, after which a whole line may follow
)

// cutAtControl splits text round its first control character other than a tab.
func cutAtControl(text string) (before string, control byte, after string) {
	at := strings.IndexFunc(text, func(r rune) bool { return r != '\t' && r < 0x80 && unicode.IsControl(r) })
	if at < 0 {
		return text, noControl, ""
	}
	return text[:at], text[at], text[at+1:]
}

func isEnter(control byte) bool { return control == '\r' || control == '\n' }
