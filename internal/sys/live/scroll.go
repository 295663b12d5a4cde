package live

import (
	"strings"
	"unicode/utf8"

	vtansi "github.com/charmbracelet/x/ansi"
)

// The emulator copies every cell of the screen to scroll by one line. So lines that
// are sure to scroll out of sight, with no lasting effect but on the pen, are not drawn.

// plainFinals end the sequences that set the pen, or erase or move within a row.
const plainFinals = "mKGCD"

// plainPrefix returns the length of the start of text that has only characters,
// tabs, line ends, and the sequences of plainFinals.
func plainPrefix(text string) int {
	i := 0
	for i < len(text) {
		switch c := text[i]; {
		case c >= ' ' && c <= '~' || c == '\r' || c == '\n' || c == '\t':
			i++
		case strings.HasPrefix(text[i:], "\x1b["):
			end := i + 2
			for end < len(text) && text[end] >= '0' && text[end] <= ';' {
				end++
			}
			if end == len(text) || strings.IndexByte(plainFinals, text[end]) < 0 {
				return i
			}
			i = end + 1
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if r < 0xa0 || size == 1 { // a control character, or not UTF-8
				return i
			}
			i += size
		}
	}
	return i
}

// drawScrolling is drawWrapping, less the middle of each long stretch of plain lines.
func (s *Screen) drawScrolling(text string) {
	const lineEnd = "\r\n"
	rows, drawn := s.terminal.Height(), 0
	for at := 0; at < len(text); at++ {
		from := at
		at += plainPrefix(text[at:])
		if strings.Count(text[from:at], lineEnd) <= 2*rows+2 {
			continue
		}
		// A screenful brings the cursor to the row that scrolls, and another replaces all that scrolls.
		head, tail := from, at
		for range rows + 1 {
			head += strings.Index(text[head:], lineEnd) + len(lineEnd)
			tail = strings.LastIndex(text[:tail], lineEnd)
		}
		s.drawWrapping(text[drawn:head])
		if drawn = head; s.scrolls() {
			s.write(penChanges(text[head:tail]))
			drawn = tail
		}
	}
	s.drawWrapping(text[drawn:])
}

// drawWrapping is draw, less whole rows from the middle of each long stretch of ASCII characters.
func (s *Screen) drawWrapping(text string) {
	cols := s.terminal.Width()
	keep, drawn := (s.terminal.Height()+2)*cols, 0 // at each end
	for at := 0; at < len(text) && !s.inserting; at++ {
		from := at
		for at < len(text) && text[at] >= ' ' && text[at] <= '~' {
			at++
		}
		if extra := at - from - 2*keep; extra >= cols {
			s.draw(text[drawn : from+keep])
			if drawn = from + keep; !s.modes[vtansi.ModeLeftRightMargin] {
				drawn += extra - extra%cols
			}
		}
	}
	s.draw(text[drawn:])
}

// scrolls feeds a line, and reports whether that scrolled whole rows. It does not below a scrolling region.
func (s *Screen) scrolls() bool {
	if s.modes[vtansi.ModeLeftRightMargin] {
		return false
	}
	const probe = "\x00"
	cell := s.terminal.CellAt(0, s.terminal.CursorPosition().Y)
	before := cell.Content
	cell.Content = probe
	s.write("\n")
	if cell.Content != probe {
		return true
	}
	cell.Content = before
	return false
}

// penChanges returns the sequences in plain text that decide the pen at its end.
func penChanges(text string) string {
	text = text[max(strings.LastIndex(text, "\x1b[0m"), strings.LastIndex(text, "\x1b[m"), 0):]
	var changes strings.Builder
	for {
		start := strings.IndexByte(text, '\x1b')
		if start < 0 {
			return changes.String()
		}
		end := start + strings.IndexAny(text[start:], plainFinals)
		if text[end] == 'm' {
			changes.WriteString(text[start : end+1])
		}
		text = text[end+1:]
	}
}
