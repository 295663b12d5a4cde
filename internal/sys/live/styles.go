package live

import (
	"context"
	"fmt"
	"image/color"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	vtansi "github.com/charmbracelet/x/ansi"
)

// Styled returns Text, a heading, and a line for each stretch of a row that has colours or attributes.
// The result depends only on how the screen looks, and not on the sequences that drew it.
func (s *Screen) Styled(ctx context.Context) (string, error) {
	var out strings.Builder
	err := s.look(ctx, true, func() {
		out.WriteString(s.text(view{}) + "-- styles --\n")
		for y := range s.terminal.Height() {
			for _, run := range s.styledRuns(y) {
				fmt.Fprintf(&out, "%d:%d %q %s\n", y+1, run.start+1, run.text, run.style)
			}
		}
	})
	return out.String(), err
}

type styledRun struct {
	start       int
	text, style string
	ofSpace     string // the part of style that shows on a space
}

// styledRuns returns the stretches of a row that have one style. A stretch spans
// the plain spaces between its words, if spaces in its style would look the same.
func (s *Screen) styledRuns(y int) (runs []styledRun) {
	open, gap := false, 0
	for x := range s.terminal.Width() {
		cell := s.terminal.CellAt(x, y)
		if cell.Content == "" { // the second half of a wide character
			continue
		}
		style, ofSpace := describeStyle(cell.Style), describeStyle(onSpace(cell.Style))
		last := len(runs) - 1
		switch {
		case cell.Content == " " && ofSpace == "":
			gap++
			continue
		case cell.Content == " ":
			if !open || gap > 0 || runs[last].ofSpace != ofSpace {
				runs = append(runs, styledRun{start: x, style: ofSpace, ofSpace: ofSpace})
			}
		case style == "":
			open = false
			continue
		case open && runs[last].style == style && (gap == 0 || ofSpace == ""):
			runs[last].text += strings.Repeat(" ", gap)
		default:
			runs = append(runs, styledRun{start: x, style: style, ofSpace: ofSpace})
		}
		runs[len(runs)-1].text += cell.Content
		open, gap = true, 0
	}
	return runs
}

// onSpace returns the part of a style that can be seen on a space.
func onSpace(style uv.Style) uv.Style {
	style.Attrs &= uv.AttrReverse | uv.AttrStrikethrough
	if style.Attrs == 0 && style.Underline == uv.UnderlineNone {
		style.Fg = nil
	}
	return style
}

func describeStyle(style uv.Style) string {
	var words []string
	// In the order of the bits of Attrs.
	for bit, name := range [...]string{"bold", "dim", "italic", "blink", "rapid-blink", "reverse", "hidden", "strike"} {
		if style.Attrs&(1<<bit) != 0 {
			words = append(words, name)
		}
	}
	if style.Underline != uv.UnderlineNone {
		kinds := map[uv.Underline]string{uv.UnderlineDouble: "double-", uv.UnderlineCurly: "curly-",
			uv.UnderlineDotted: "dotted-", uv.UnderlineDashed: "dashed-"}
		words = append(words, kinds[style.Underline]+"underline")
		if style.UnderlineColor != nil {
			words = append(words, "ul="+colorName(style.UnderlineColor))
		}
	}
	if style.Fg != nil {
		words = append(words, "fg="+colorName(style.Fg))
	}
	if style.Bg != nil {
		words = append(words, "bg="+colorName(style.Bg))
	}
	return strings.Join(words, " ")
}

func colorName(c color.Color) string {
	var index int
	switch c := c.(type) {
	case vtansi.BasicColor:
		index = int(c)
	case vtansi.IndexedColor:
		index = int(c)
	default:
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	names := [...]string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	switch {
	case index < len(names):
		return names[index]
	case index < 2*len(names):
		return "bright-" + names[index-len(names)]
	}
	return strconv.Itoa(index)
}
