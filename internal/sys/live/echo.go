package live

import (
	"strings"
	"unicode"
)

// An echo is typed text that the terminal is about to repeat in its output.
type echo struct {
	text string // with the line end that follows it, if one does
	from int    // the output's size when it was typed
}

// ExpectEcho says that text is about to be typed on a terminal that echoes it. Await then
// passes over that echo, though not over a copy that the program writes.
func (o *Output) ExpectEcho(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return r != '\t' && r < 0x80 && unicode.IsControl(r) })
		if end < 0 {
			end = len(text)
		}
		e := echo{text: text[:end], from: o.streams[Stdout].size}
		if end < len(text) && (text[end] == '\r' || text[end] == '\n') {
			e.text += "\r\n"
		}
		if end > 0 {
			o.echoes = append(o.echoes, e)
		}
		text = text[min(end+1, len(text)):]
	}
}

// withoutEchoes removes the expected echoes from raw, which is stdout from the offset at. It
// returns how much of raw it has used: unless the output has ended, not the start of an echo.
func (o *Output) withoutEchoes(raw string, at int, ended bool) (text string, used int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var kept strings.Builder
	for len(o.echoes) > 0 {
		e := o.echoes[0]
		from := min(max(e.from-at, used), len(raw))
		if i := strings.Index(raw[from:], e.text); i >= 0 {
			typed := strings.TrimSuffix(e.text, "\r\n")
			kept.WriteString(raw[used : from+i])
			used = from + i + len(typed)
			o.echoes, o.echoed = o.echoes[1:], LastLines(o.echoed+typed+"\n", 20)+"\n"
			continue
		}
		if len(o.echoes) > 1 && strings.Contains(raw[from:], o.echoes[1].text) { // this one never came
			o.echoes = o.echoes[1:]
			continue
		}
		end := max(from, len(raw)-len(e.text)+1)
		for end < len(raw) && (ended || !strings.HasPrefix(e.text, raw[end:])) {
			end++
		}
		raw = raw[:min(end, len(raw))]
		break
	}
	if used == 0 {
		return raw, len(raw)
	}
	return kept.String() + raw[used:], len(raw)
}

// Echoed returns the last typed lines that Await has passed over.
func (o *Output) Echoed() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.echoed
}
