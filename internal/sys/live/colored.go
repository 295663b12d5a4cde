package live

import (
	"context"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	vtansi "github.com/charmbracelet/x/ansi"
)

// Colored returns Text, and the same screen with its colours and attributes as SGR sequences, of
// which each line has its own. The second is empty if the screen has none.
func (s *Screen) Colored(ctx context.Context) (text, colored string, err error) {
	err = s.look(ctx, true, func() { text, colored = s.text(view{}), s.colored() })
	return text, colored, err
}

func (s *Screen) colored() string {
	var out strings.Builder
	for y := range s.terminal.Height() {
		var pen uv.Style
		for x := range s.visibleWidth(y) {
			cell := s.terminal.CellAt(x, y)
			if cell.Content != "" && !cell.Style.Equal(&pen) {
				if !pen.IsZero() {
					out.WriteString(vtansi.ResetStyle)
				}
				if pen = cell.Style; !pen.IsZero() {
					out.WriteString(pen.String())
				}
			}
			out.WriteString(cell.Content)
		}
		if !pen.IsZero() {
			out.WriteString(vtansi.ResetStyle)
		}
		out.WriteByte('\n')
	}
	if !strings.Contains(out.String(), "\x1b") {
		return ""
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

// visibleWidth is the width of a row without the blank cells at its end.
func (s *Screen) visibleWidth(y int) int {
	for x := s.terminal.Width(); x > 0; x-- {
		cell := s.terminal.CellAt(x-1, y)
		if style := onSpace(cell.Style); cell.Content != " " || !style.IsZero() {
			return x
		}
	}
	return 0
}
