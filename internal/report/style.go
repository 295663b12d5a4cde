package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// A style holds one reporter's colours.
type style struct {
	good, bad, warning, faint, strong *color.Color
	badHead, warningHead              *color.Color
	want, got, wantPart, gotPart      *color.Color
}

func newStyle(enabled bool) style {
	ink := func(attributes ...color.Attribute) *color.Color {
		// By default the package would decide by looking at os.Stdout.
		c := color.New(attributes...)
		if enabled {
			c.EnableColor()
		} else {
			c.DisableColor()
		}
		return c
	}
	return style{
		good:        ink(color.FgGreen),
		bad:         ink(color.FgRed),
		warning:     ink(color.FgYellow),
		faint:       ink(color.Faint),
		strong:      ink(color.Bold),
		badHead:     ink(color.FgRed, color.Bold),
		warningHead: ink(color.FgYellow, color.Bold),
		want:        ink(color.FgRed),
		got:         ink(color.FgGreen),
		wantPart:    ink(color.FgRed, color.ReverseVideo),
		gotPart:     ink(color.FgGreen, color.ReverseVideo),
	}
}

// paint colours s. An empty s gets no escape codes.
func paint(c *color.Color, s string) string {
	if s == "" {
		return ""
	}
	return c.Sprint(s)
}

// nameBytes bounds names, paths, reasons and other text that shares a line.
const nameBytes = 500

func short(s string) string { return visible.Short(s, nameBytes) }

func seconds(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds(), 'f', 2, 64) + "s"
}

// A page collects finished lines.
type page struct{ strings.Builder }

// line adds one line, without the spaces that an empty last part would leave.
func (p *page) line(parts ...string) {
	p.WriteString(strings.TrimRight(strings.Join(parts, ""), " "))
	p.WriteByte('\n')
}

// hanging adds lines with a hanging indent: the first after lead, the others after indent spaces.
func (p *page) hanging(lead string, indent int, lines []string) {
	for i, line := range lines {
		if i == 1 {
			lead = strings.Repeat(" ", indent)
		}
		p.line(lead, line)
	}
}
