package match

import "strings"

// Dedent returns text as it is unless it starts with a newline. Then it drops
// that newline, the indentation that all non-blank lines share, and a last line
// of nothing but indentation (what precedes the closing quotes of a literal).
func Dedent(text string) string {
	body, margin, ok := indentedBody(text)
	if !ok {
		return text
	}
	var out strings.Builder
	out.Grow(len(body))
	for line := range strings.Lines(body) {
		out.WriteString(line[commonPrefix(line, margin):])
	}
	return out.String()
}

// indentedBody returns the lines that Dedent keeps and the margin that they
// lose, or false if it leaves text alone.
func indentedBody(text string) (body, margin string, ok bool) {
	body, ok = strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n")
	if !ok {
		return text, "", false
	}
	if last := strings.LastIndexByte(body, '\n') + 1; strings.Trim(body[last:], " \t") == "" {
		body = body[:last]
	}
	first := true
	for line := range strings.Lines(body) {
		content := strings.TrimLeft(line, " \t")
		switch {
		case content == "\n" || content == "\r\n":
		case first:
			margin, first = line[:len(line)-len(content)], false
		default:
			margin = margin[:commonPrefix(line, margin)]
		}
	}
	return body, margin, true
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
