package live

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An echoSearch looks for echoes in raw, which is the terminal's stream from the offset at.
// Its user holds the Output's lock.
type echoSearch struct {
	*Output
	raw   string
	at    int
	whole bool // nothing is to be held back as the possible start of an echo
	idle  bool // the output stops with raw, and has for so long that no line editor is still drawing
}

// findEchoes returns where the expected echoes are in raw, which is the terminal's stream from the offset
// at. It also returns how much of raw is settled: unless whole is set, not the start of an echo.
func (o *Output) findEchoes(reader int, raw string, at int, whole bool) (spans [][2]int, settled int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	echoes := &o.echoes[reader]
	if len(echoes.atOnce)+len(echoes.ahead) == 0 {
		return nil, len(raw)
	}
	rest, _ := o.streams[o.terminal].slice(at+len(raw), at+len(raw)+maxPrompt) // the readers report lost output
	s := echoSearch{o, raw, at, whole, time.Since(o.latest) >= editorPause && strings.Trim(plain(rest), "\r") == ""}
	var found [][2]int
	if len(echoes.ahead) > 0 && s.mayHoldPrompt() {
		found, settled = s.take(&echoes.ahead)
		s.raw = raw[:settled]
	}
	atOnce, settled := s.take(&echoes.atOnce)
	found = append(found, atOnce...)
	slices.SortFunc(found, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range found {
		// A line that was typed at its prompt is in both lists.
		if last := len(spans) - 1; last >= 0 && span[0] < spans[last][1] {
			spans[last][1] = max(spans[last][1], span[1])
		} else if span[1] <= settled {
			spans = append(spans, span)
		}
	}
	return spans, settled
}

// take removes from a list the echoes that have come, or never will. Its results are those of findEchoes.
func (s echoSearch) take(queue *[]echo) (spans [][2]int, settled int) {
	for used := 0; len(*queue) > 0; *queue = (*queue)[1:] {
		e := (*queue)[0]
		if i := s.index(e, used); i >= 0 {
			used = i + len(strings.TrimSuffix(e.text, "\r\n"))
			spans = append(spans, [2]int{i, used})
			continue
		}
		// This one never came if a later one has. A line editor's may well not, so the search goes past those.
		next := (*queue)[:min(len(*queue), 1+maxPassedOver)]
		if sure := slices.IndexFunc(next[1:], func(e echo) bool { return e.prompt == "" }); sure >= 0 {
			next = next[:1+sure+1]
		}
		if slices.ContainsFunc(next[1:], func(e echo) bool { return s.index(e, used) >= 0 }) {
			continue
		}
		settled = len(s.raw)
		for _, e := range next {
			settled = min(settled, s.startAtEnd(e, used))
		}
		return spans, settled
	}
	return spans, len(s.raw)
}

// index returns where an echo first is, at or after from, or else -1.
func (s echoSearch) index(e echo, from int) int {
	for from = max(from, e.from-s.at); from < len(s.raw); from++ {
		i := strings.Index(s.raw[from:], e.text)
		if from += i; i < 0 {
			break
		}
		rest := s.raw[from+len(e.text):]
		if e.prompt == "" || (strings.HasPrefix(rest, "\r") || strings.HasPrefix(rest, pasteOff)) && s.followsPrompt(e, from) {
			return from
		}
	}
	return -1
}

// startAtEnd returns where, at or after from, raw ends in what may yet become an echo, or else its length.
func (s echoSearch) startAtEnd(e echo, from int) int {
	if s.whole || e.prompt != "" && s.idle {
		return len(s.raw)
	}
	for i := max(from, e.from-s.at, len(s.raw)-len(e.text)); i < len(s.raw); i++ {
		if strings.HasPrefix(e.text, s.raw[i:]) && s.followsPrompt(e, i) {
			return i
		}
	}
	return len(s.raw)
}

func (s echoSearch) followsPrompt(e echo, i int) bool {
	if e.prompt != anyPrompt {
		return s.before(s.at+i, len(e.prompt)) == e.prompt
	}
	line := s.lineBefore(s.at + i)
	return strings.LastIndex(line, pasteOn) > strings.LastIndex(line, pasteOff) ||
		s.lastPrompt != "" && strings.HasSuffix(line, s.lastPrompt)
}

// mayHoldPrompt spares output that is not a line editor's from a search for every typed line.
func (s echoSearch) mayHoldPrompt() bool {
	text := s.lineBefore(s.at) + s.raw
	return strings.Contains(text, pasteOn) || s.lastPrompt != "" && strings.Contains(text, s.lastPrompt)
}

// recheck returns a channel that fires when output that is held back as the
// start of an echo may count as the program's own. It is nil unless read is short of size.
func recheck(read, size int) <-chan time.Time {
	if read >= size {
		return nil
	}
	return time.After(editorPause)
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
