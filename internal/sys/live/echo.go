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
		end := strings.IndexFunc(text, func(r rune) bool { return r != '\t' && r < 0x80 && unicode.IsControl(r) })
		if end < 0 {
			end = len(text)
		}
		e := echo{text: text[:end], from: o.streams[o.terminal].size}
		if end < len(text) && (text[end] == '\r' || text[end] == '\n') {
			e.text += "\r\n"
		}
		if end > 0 {
			for reader := range o.echoes {
				o.echoes[reader] = append(o.echoes[reader], e)
			}
		}
		text = text[min(end+1, len(text)):]
	}
}

// findEchoes returns where the expected echoes are in raw, which is the terminal's stream from the offset
// at. It also returns how much of raw is settled: unless whole is set, not the start of an echo.
func (o *Output) findEchoes(reader int, raw string, at int, whole bool) (spans [][2]int, settled int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue, used := &o.echoes[reader], 0
	for len(*queue) > 0 {
		e := (*queue)[0]
		from := min(max(e.from-at, used), len(raw))
		if i := strings.Index(raw[from:], e.text); i >= 0 {
			used = from + i + len(strings.TrimSuffix(e.text, "\r\n"))
			spans, *queue = append(spans, [2]int{from + i, used}), (*queue)[1:]
			continue
		}
		if len(*queue) > 1 && strings.Contains(raw[from:], (*queue)[1].text) { // this one never came
			*queue = (*queue)[1:]
			continue
		}
		end := max(from, len(raw)-len(e.text)+1)
		for end < len(raw) && (whole || !strings.HasPrefix(e.text, raw[end:])) {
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
