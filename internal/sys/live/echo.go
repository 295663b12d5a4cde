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

const (
	maxPrompt     = 512 // bytes of a line editor's prompt, with its escape codes
	maxPassedOver = 100 // echoes in a row that can fail to come

	// editorPause is the silence after which the start of a line editor's echo is the program's own output.
	editorPause = 300 * time.Millisecond
)

// The readers of the terminal's stream, each of which meets the echoes at its own pace.
const (
	forAwait = iota
	forScreen
)

// ExpectEcho says that text is about to be typed on a terminal that echoes it. Await then
// passes over that echo, though not over a copy that the program writes.
func (o *Output) ExpectEcho(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for text != "" {
		e := echo{from: o.streams[o.terminal].size}
		var control byte
		if e.text, control, text = cutAtControl(text); e.text != "" {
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
	for line := &o.rawLine; text != ""; {
		// A key that answered an earlier prompt, such as a pager's q, starts no line.
		if shown := o.prompt(); line.text == "" || !strings.HasPrefix(line.prompt+line.text, shown) {
			*line = echo{from: o.streams[o.terminal].size, prompt: shown}
		}
		var plainText string
		var control byte
		plainText, control, text = cutAtControl(text)
		// What follows an edit is no whole line, even if the editor has drawn the edit by now.
		isEdited := o.editedAt != "" && strings.HasPrefix(line.prompt, o.editedAt)
		if line.text += plainText; isEnter(control) && line.text != "" && line.prompt != "" && !isEdited {
			o.expect(echo{line.text + "\r\n", line.from, line.prompt})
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
	last := o.before(o.streams[o.terminal].size, maxPrompt)
	if last = last[strings.LastIndexAny(last, "\r\n")+1:]; plain(last) == "" {
		return ""
	}
	return last
}

// before returns up to n bytes of the terminal's stream that end at an offset. The caller holds the lock.
func (o *Output) before(offset, n int) string {
	text, _ := o.streams[o.terminal].slice(max(offset-n, 0), offset) // the readers report lost output
	return text
}

func (o *Output) expect(e echo) {
	for reader := range o.echoes {
		o.echoes[reader] = append(o.echoes[reader], e)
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

// findEchoes returns where the expected echoes are in raw, which is the terminal's stream from the offset
// at. It also returns how much of raw is settled: unless whole is set, not the start of an echo.
func (o *Output) findEchoes(reader int, raw string, at int, whole bool) (spans [][2]int, settled int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	followsPrompt := func(e echo, i int) bool { return o.before(at+i, len(e.prompt)) == e.prompt }
	queue, used := &o.echoes[reader], 0
	index := func(e echo, from int) int {
		for ; ; from++ {
			i := strings.Index(raw[from:], e.text)
			if from += i; i < 0 {
				return -1
			} else if followsPrompt(e, from) {
				return from
			}
		}
	}
	for ; len(*queue) > 0; *queue = (*queue)[1:] {
		e := (*queue)[0]
		from := min(max(e.from-at, used), len(raw))
		if i := index(e, from); i >= 0 {
			used = i + len(strings.TrimSuffix(e.text, "\r\n"))
			spans = append(spans, [2]int{i, used})
			continue
		}
		// This one never came if a later one has. A line editor's may well not, so the search goes past those.
		later := (*queue)[1:]
		if sure := slices.IndexFunc(later, func(e echo) bool { return e.prompt == "" }); sure >= 0 {
			later = later[:sure+1]
		}
		later = later[:min(len(later), maxPassedOver)]
		if slices.ContainsFunc(later, func(e echo) bool { return index(e, from) >= 0 }) {
			continue
		}
		whole = whole || e.prompt != "" && time.Since(o.latest) >= editorPause
		end := max(from, len(raw)-len(e.text)+1)
		for end < len(raw) && (whole || !strings.HasPrefix(e.text, raw[end:]) || !followsPrompt(e, end)) {
			end++
		}
		return spans, min(end, len(raw))
	}
	return spans, len(raw)
}

// withoutEchoes removes the expected echoes from raw, and returns how much of raw it has used.
func (o *Output) withoutEchoes(raw string, at int, ended bool) (text string, used int) {
	spans, used := o.findEchoes(forAwait, raw, at, ended)
	if spans == nil {
		return raw[:used], used
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	var kept strings.Builder
	from := 0
	for _, span := range spans {
		kept.WriteString(raw[from:span[0]])
		from = span[1]
		o.echoed = LastLines(o.echoed+raw[span[0]:from]+"\n", 20) + "\n"
	}
	return kept.String() + raw[from:used], used
}

// Echoed returns the last typed lines that Await has passed over.
func (o *Output) Echoed() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.echoed
}
