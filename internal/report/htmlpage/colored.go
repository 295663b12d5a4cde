package htmlpage

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// Colored is lines of any bytes, in which SGR escape sequences set the colours up to the line's end.
type Colored string

// HTML returns the content of a pre element. Whatever is not an SGR sequence is shown as text.
// Nothing of c reaches an attribute, except as a number.
func (c Colored) HTML() template.HTML {
	var out strings.Builder
	for line := range strings.Lines(string(c)) {
		var p pen
		for line = strings.TrimSuffix(line, "\n"); line != ""; {
			text, params, rest := cutSGR(line)
			p.write(&out, text)
			p.set(params)
			line = rest
		}
		out.WriteByte('\n')
	}
	return template.HTML(out.String())
}

// cutSGR splits line round its first SGR sequence, if it has one.
func cutSGR(line string) (before, params, after string) {
	for from := 0; ; {
		at := strings.Index(line[from:], "\x1b[")
		if at < 0 {
			return line, "", ""
		}
		from += at + 2
		rest := strings.TrimLeft(line[from:], "0123456789;:")
		if strings.HasPrefix(rest, "m") {
			return line[:from-2], line[from : len(line)-len(rest)], rest[1:]
		}
	}
}

// A pen is the state that SGR sequences set.
type pen struct {
	attributes [10]bool // by their SGR parameter
	fg, bg     string   // CSS colours, or "" for the default
}

const reverse = 7

// classes names the style sheet's class for each attribute that is drawn. Concealed text is shown.
var classes = [10]string{1: "b", 2: "d", 3: "i", 4: "u", reverse: "r", 9: "s"}

func (p *pen) set(params string) {
	for list := strings.Split(params, ";"); len(list) > 0; list = list[1:] {
		first, variant, _ := strings.Cut(list[0], ":")
		switch n, _ := strconv.Atoi(first); {
		case n == 0:
			*p = pen{}
		case n < len(p.attributes):
			p.attributes[n] = variant != "0"
		case n == 22:
			p.attributes[1], p.attributes[2] = false, false
		case n > 22 && n < 30:
			p.attributes[n-20] = false
		case n == 38:
			p.fg, list = extendedColor(list)
		case n == 48:
			p.bg, list = extendedColor(list)
		case n == 58: // of the underline
			_, list = extendedColor(list)
		case n == 39:
			p.fg = ""
		case n == 49:
			p.bg = ""
		case n/10 == 3 || n/10 == 9 && n%10 < 8:
			p.fg = indexedColor(n%10 + n/90*8)
		case n/10 == 4 || n/10 == 10 && n%10 < 8:
			p.bg = indexedColor(n%10 + n/100*8)
		}
	}
}

// extendedColor reads "38;5;N" or "38;2;R;G;B". The rest starts at the last parameter that it used.
func extendedColor(list []string) (color string, rest []string) {
	number := func(i int) int {
		n, _ := strconv.Atoi(list[i])
		return min(n, 255)
	}
	switch {
	case len(list) > 2 && list[1] == "5":
		return indexedColor(number(2)), list[2:]
	case len(list) > 4 && list[1] == "2":
		return rgb(number(2), number(3), number(4)), list[4:]
	}
	return "", list
}

// indexedColor gives a colour of xterm's palette. The style sheet chooses the first 16.
func indexedColor(n int) string {
	switch {
	case n < 16:
		return "var(--c" + strconv.Itoa(n) + ")"
	case n < 232:
		levels := [...]int{0, 95, 135, 175, 215, 255}
		return rgb(levels[(n-16)/36], levels[(n-16)/6%6], levels[(n-16)%6])
	}
	grey := 8 + 10*(n-232)
	return rgb(grey, grey, grey)
}

func rgb(r, g, b int) string { return fmt.Sprintf("#%02x%02x%02x", r, g, b) }

func (p *pen) write(out *strings.Builder, text string) {
	text = template.HTMLEscapeString(visible.Escape(text))
	if text == "" || *p == (pen{}) {
		out.WriteString(text)
		return
	}
	var names []string
	for n, name := range classes {
		if p.attributes[n] && name != "" {
			names = append(names, name)
		}
	}
	fg, bg := p.fg, p.bg
	if p.attributes[reverse] {
		fg, bg = cmp.Or(bg, "var(--paper)"), cmp.Or(fg, "var(--ink)")
	}
	style := ""
	if fg != "" {
		style = "color:" + fg + ";"
	}
	if bg != "" {
		style += "background:" + bg
	}
	out.WriteString("<span")
	if names != nil {
		out.WriteString(` class="` + strings.Join(names, " ") + `"`)
	}
	if style != "" {
		out.WriteString(` style="` + style + `"`)
	}
	out.WriteString(">" + text + "</span>")
}
