package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
)

const (
	commentStart, commentEnd = "<!--", "-->"

	keyword       = "starcheck"
	skipWord      = "skip"
	directiveHint = "write <!-- starcheck skip -->, or Starlark as in <!-- starcheck write(\"a.txt\", \"hi\") -->"
	blanks        = " \t\n"
	ownLineHint   = "give the comment lines of its own, after a blank line"
)

// cutWord splits text, past any whitespace, after its first letters.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, blanks)
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	return text[:len(text)-len(rest)], rest
}

// isDirective reports whether text starts with a comment that is meant for starcheck, even if misspelt.
func isDirective(text string) bool {
	inner, isComment := strings.CutPrefix(strings.TrimLeft(text, blanks), commentStart)
	word, _ := cutWord(strings.TrimLeft(inner, "-"))
	return isComment && resembles(word, keyword)
}

// comment reads a block that starts with a directive.
func (r *reader) comment(lines []blockLine) *event.Failure {
	first := lines[0].n
	whole, after, closed := strings.Cut(joined(lines), commentEnd)
	_, inner, _ := strings.Cut(whole, commentStart)
	word, code := cutWord(inner)
	only, rest := cutWord(code)
	switch {
	case !closed:
		return r.refuse(first, "the comment is not closed", "end it with "+commentEnd)
	case word != keyword || strings.IndexAny(code, blanks) > 0 || code != "" && !strings.ContainsAny(code, blanks):
		return r.refuse(first, "this comment is almost one of starcheck's", directiveHint)
	case strings.Trim(after, blanks) != "":
		return r.refuse(lines[len(lines)-1].n, "text follows the end of the comment",
			`move it to the next line; in a string, write --> as "--" + ">"`)
	case strings.Trim(rest, blanks) != "":
		r.starlark(lines, len(whole)-len(code), len(whole))
	case only == skipWord:
		r.skip = first
	default:
		return r.refuse(first, fmt.Sprintf("%q is no directive", only), directiveHint)
	}
	return nil
}

// starlark marks the bytes from start to end of the joined lines as code, leaving out their common indentation.
func (r *reader) starlark(lines []blockLine, start, end int) {
	indent := -1
	var own []int // the lines that the code has to itself
	for _, line := range lines {
		from, to := min(max(start, 0), len(line.text)), min(max(end, 0), len(line.text))
		start, end = start-len(line.text)-1, end-len(line.text)-1
		host := &r.lines[line.n-1]
		margin := len(host.Text) - len(line.text) // less than it is, where a part of a tab counts as spaces
		host.Start, host.End = max(margin+from, 0), max(margin+to, 0)
		code := host.Text[host.Start:host.End]
		width := len(code) - len(strings.TrimLeft(code, " \t"))
		if from > 0 { // after the keyword, which makes this line the one to align with
			if host.Start += width; !isBlank(code) {
				indent = len(lines[0].text) - len(strings.TrimLeft(lines[0].text, " \t"))
			}
			continue
		}
		if own = append(own, line.n); !isBlank(code) && (indent < 0 || width < indent) {
			indent = width
		}
	}
	for _, n := range own {
		host := &r.lines[n-1]
		host.Start = min(host.Start+max(indent, 0), host.End)
	}
	r.newSection = true
}

// embeddedDirective refuses a directive inside a paragraph or other HTML, which would otherwise do nothing.
// In prose, one between backticks is only shown.
func (r *reader) embeddedDirective(lines []blockLine, prose bool) *event.Failure {
	text, span := joined(lines), 0 // span is the length of the run of backticks that is open
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && prose && span == 0:
			i++
		case text[i] == '`' && prose:
			n := len(text[i:]) - len(strings.TrimLeft(text[i:], "`"))
			if i += n - 1; span == 0 {
				span = n
			} else if span == n {
				span = 0
			}
		case span == 0 && strings.HasPrefix(text[i:], commentStart) && isDirective(text[i:]):
			return r.refuse(lines[strings.Count(text[:i], "\n")].n,
				"this comment is inside other text, so it would do nothing", ownLineHint)
		}
	}
	return nil
}

func (r *reader) straySkip() *event.Failure {
	return r.refuse(r.skip, "no fence follows this skip", "put it directly before the fence to leave out")
}
