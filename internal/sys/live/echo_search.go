package live

import (
	"cmp"
	"slices"
	"strings"
	"time"

	vtansi "github.com/charmbracelet/x/ansi"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

// Most line editors have bracketed paste on for just as long as they read a line.
const pasteOn, pasteOff = vtansi.SetModeBracketedPaste, vtansi.ResetModeBracketedPaste

// What follows a line that an editor has drawn.
var endsWithPaste, endsWithoutPaste = []string{"\r\n" + pasteOff, pasteOff}, []string{"\r"}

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
	if len(echoes.atOnce)+len(echoes.lines) == 0 {
		return nil, len(raw)
	}
	rest, _ := o.streams[o.terminal].slice(at+len(raw), at+len(raw)+maxPrompt) // the readers report lost output
	s := echoSearch{o, raw, at, whole, time.Since(o.lastDrawn) >= editorPause && finished(rest) == ""}
	found, settled := s.takeLines(&echoes.lines)
	s.raw = raw[:settled]
	atOnce, settled := s.takeInOrder(&echoes.atOnce)
	if settled == 0 && len(raw) > stride/2 { // an echo that long would stop its reader for good
		return nil, len(raw)
	}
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

// takeInOrder removes from a queue the echoes that have come, or never will. Its results are those of findEchoes.
func (s echoSearch) takeInOrder(queue *[]echo) (spans [][2]int, settled int) {
	for used := 0; len(*queue) > 0; {
		// The first never came if a later one has. A line editor's may well not, so the search goes past those.
		next := (*queue)[:min(len(*queue), 1+maxPassedOver)]
		came, start := -1, -1
		for i, e := range next {
			if start = s.index(e, used); start >= 0 {
				came = i
				break
			} else if i > 0 && e.prompt == "" {
				next = next[:i+1]
				break
			}
		}
		if came < 0 {
			settled = len(s.raw)
			for _, e := range next {
				settled = min(settled, s.startAtEnd(e, used))
			}
			return spans, settled
		}
		used = start + len(strings.TrimRight(next[came].text, "\r\n"))
		spans, *queue = append(spans, [2]int{start, used}), (*queue)[came+1:]
	}
	return spans, len(s.raw)
}

// index returns where an echo first is, at or after from, or else -1.
func (s echoSearch) index(e echo, from int) int {
	for from = max(from, e.from-s.at); from < len(s.raw); from++ {
		i := strings.Index(s.raw[from:], e.text)
		if from += i; i < 0 {
			break
		} else if s.followsPrompt(e, from) {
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
	for i := max(from, e.from-s.at, len(s.raw)-len(e.text)+1); i < len(s.raw); i++ {
		if strings.HasPrefix(e.text, s.raw[i:]) && s.followsPrompt(e, i) {
			return i
		}
	}
	return len(s.raw)
}

func (s echoSearch) followsPrompt(e echo, i int) bool {
	return s.before(s.at+i, len(e.prompt)) == e.prompt
}

// takeLines removes the typed lines that a line editor has drawn, in any order. Its results are those of findEchoes.
func (s echoSearch) takeLines(lines *[]echo) (spans [][2]int, settled int) {
	before := s.lineBefore(s.at)
	start := -len(before) // of the row, in raw
	for text := before + s.raw; text != "" && len(*lines) > 0; {
		row := text
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			row = text[:end+1]
		}
		first, last, ends := s.editorRow(row)
		for i := max(start+first, 0); i <= start+last; i++ {
			which, isWhole := drawnLine(*lines, s.raw[i:], s.at+i, ends)
			if which < 0 || ansi.Unfinished(row[:i-start]) > 0 {
				continue
			}
			if isWhole {
				spans = append(spans, [2]int{i, i + len((*lines)[which].text)})
				*lines = slices.Delete(*lines, which, which+1)
				break
			} else if !s.whole && !s.idle {
				return spans, i
			}
		}
		start, text = start+len(row), text[len(row):]
	}
	return spans, len(s.raw)
}

// editorRow returns the first and last places in a row at which a line editor's prompt may
// end, and what may then follow the typed line. If the row is not an editor's, there are none.
func (s echoSearch) editorRow(row string) (first, last int, ends []string) {
	if on := strings.LastIndex(row, pasteOn); on >= 0 {
		return on + len(pasteOn), min(len(row), on+maxPrompt), endsWithPaste
	}
	for _, prompt := range s.prompts {
		if rest, ok := strings.CutPrefix(row, prompt); ok {
			first = len(row) - len(strings.TrimLeft(rest, " "))
			return first, first, endsWithoutPaste
		}
	}
	return 0, -1, nil
}

// drawnLine returns which line, with one of ends, starts the text at an
// offset of the stream. Failing that it returns one that the text is the start of, or -1.
func drawnLine(lines []echo, text string, offset int, ends []string) (which int, isWhole bool) {
	which = -1
	for i, line := range lines {
		if offset < line.from {
			break
		}
		rest, follows := strings.CutPrefix(text, line.text)
		for _, end := range ends {
			if follows && strings.HasPrefix(rest, end) {
				return i, true
			} else if follows && strings.HasPrefix(end, rest) || strings.HasPrefix(line.text, text) {
				which = i
			}
		}
	}
	return which, false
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
