package live

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// An echo is typed text that the terminal, or a line editor, is about to repeat in its output.
type echo struct {
	text   string // with the line end that follows it, if one does
	from   int    // the output's size when it was typed
	prompt string // that comes just before a line editor's echo; "" for the terminal's
}

// expected holds the echoes that one reader has yet to meet.
type expected struct {
	atOnce []echo // those drawn as they are typed, in order
	lines  []echo // the latest whole lines, without their ends, which a line editor may draw at a later prompt
}

const (
	maxPrompt         = 512 // bytes of a line editor's prompt, with its escape codes
	maxPassedOver     = 100 // echoes in a row that can fail to come
	maxTypedAhead     = 100 // lines
	rememberedPrompts = 8

	// editorPause is the silence after which the start of a line editor's echo is the program's own output.
	editorPause = 300 * time.Millisecond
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
	for text != "" {
		e := echo{from: o.streams[o.terminal].size}
		var control byte
		e.text, control, text = cutAtControl(text)
		if o.echoedLine = append(o.echoedLine, e.text...); isEnter(control) {
			o.expectLine(string(o.echoedLine), e.from)
		}
		if control != noControl {
			o.echoedLine = o.echoedLine[:0]
		}
		if e.text != "" {
			if isEnter(control) {
				e.text += "\r\n"
			}
			o.expect(e)
		}
	}
}

// ExpectLineEditor says that text is about to be typed on a terminal in raw mode. If the program then repeats
// a whole line of it just after its prompt, as readline does, that counts as an echo too.
func (o *Output) ExpectLineEditor(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.echoedLine = nil
	for line, shown := &o.rawLine, o.prompt(); text != ""; {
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
			o.expectLine(line.text, line.from)
			if line.prompt != "" {
				o.expect(echo{line.text + "\r", line.from, line.prompt}) // some editors follow it with a second \r
				if !slices.Contains(o.prompts, line.prompt) {
					o.prompts = keepLast(o.prompts, line.prompt, rememberedPrompts)
				}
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

func (o *Output) expectLine(text string, from int) {
	// With its indentation, a line would seem to start at the space that ends a prompt.
	if text = strings.TrimLeft(text, " "); text == "" {
		return
	}
	for reader := range o.echoes {
		o.echoes[reader].lines = keepLast(o.echoes[reader].lines, echo{text: text, from: from}, maxTypedAhead)
	}
}

// keepLast appends an item, and drops the oldest of more than n.
func keepLast[T any](items []T, item T, n int) []T {
	return append(items[max(len(items)+1-n, 0):], item)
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
