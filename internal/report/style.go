package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// An ink colours a text. An empty text gets no escape codes.
type ink func(string) string

// A style holds one reporter's colours.
type style struct {
	good, bad, warning, faint, strong       ink
	badHead, warningHead, goodPart, badPart ink
}

func newStyle(enabled bool) style {
	newInk := func(attributes ...color.Attribute) ink {
		c := color.New(attributes...)
		c.EnableColor() // by default the package would decide by looking at os.Stdout
		return func(s string) string {
			if !enabled || s == "" {
				return s
			}
			return c.Sprint(s)
		}
	}
	return style{
		good:        newInk(color.FgGreen),
		bad:         newInk(color.FgRed),
		warning:     newInk(color.FgYellow),
		faint:       newInk(color.Faint),
		strong:      newInk(color.Bold),
		badHead:     newInk(color.FgRed, color.Bold),
		warningHead: newInk(color.FgYellow, color.Bold),
		goodPart:    newInk(color.FgGreen, color.ReverseVideo),
		badPart:     newInk(color.FgRed, color.ReverseVideo),
	}
}

// mark is the sign that stands for a verdict in a list.
func (s *style) mark(v event.Verdict) string {
	switch v {
	case event.Pass:
		return s.good("✔")
	case event.Skip:
		return s.warning("-")
	case event.Unclassified:
		return s.warning("?")
	case event.NotRun:
		return s.warning("!")
	}
	return s.bad("x")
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
