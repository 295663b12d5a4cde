package markdown

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/yuin/goldmark/ast"

	"github.com/starcheck/starcheck/event"
)

const (
	language     = "console"
	prompt       = "$"
	continuation = ">"
	skipAdvice   = "to leave the fence out, put <!-- starcheck skip --> before it"
)

// resembles reports whether word is want, but for capitals and two slips.
func resembles(word, want string) bool {
	return len(word) <= len(want)+2 && levenshtein.ComputeDistance(strings.ToLower(word), want) <= 2
}

// cutPrompt returns what follows a prompt and its space, which an editor strips from an empty line.
func cutPrompt(line, prompt string) (rest string, found bool) {
	if line == prompt {
		return "", true
	}
	return strings.CutPrefix(line, prompt+" ")
}

// statusOf returns the digits of a line such as "[1]", or "".
func statusOf(line string) string {
	inner, opens := strings.CutPrefix(strings.TrimRight(line, " \t"), "[")
	if digits, closes := strings.CutSuffix(inner, "]"); opens && closes && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return ""
}

// fence adds the commands of a console fence to the page.
func (r *reader) fence(node *ast.FencedCodeBlock) *event.Failure {
	if node.Info == nil || r.skip > 0 {
		return nil
	}
	info, lines := r.lineOf(node.Info.Segment), r.linesOf(node)
	word := info.text[:strings.IndexAny(info.text+" ", " \t,{")]
	if !strings.EqualFold(word, language) {
		if resembles(word, language) && len(lines) > 0 && strings.HasPrefix(lines[0].text, prompt+" ") {
			return r.refuse(info.n, "a fence marked "+word+" does not run; did you mean console?", skipAdvice)
		}
		return nil
	}
	opening := r.text(info.n)
	at := strings.IndexAny(opening, "`~")
	marker := opening[at : len(opening)-len(strings.TrimLeft(opening[at:], opening[at:at+1]))]
	if !closes(strings.TrimLeft(r.text(info.n+len(lines)+1), " \t>"), marker) {
		return r.refuse(info.n, "the fence is not closed",
			"end it with "+marker+"; in a list or a quote, each of its lines needs the same margin")
	}
	for _, line := range lines {
		if !utf8.ValidString(line.text) {
			return r.refuse(line.n, "the line is not UTF-8", `save it as UTF-8; in output, {{"\xe9"}} is one byte`)
		}
	}
	for len(lines) > 0 && isBlank(lines[0].text) {
		lines = lines[1:]
	}
	if len(lines) == 0 {
		return r.refuse(info.n, "the fence has no command", skipAdvice)
	}
	if _, ok := cutPrompt(lines[0].text, prompt); !ok {
		return r.refuse(lines[0].n, "this text comes before the fence's first command",
			`a command starts with "$ "; `+skipAdvice)
	}
	return r.commands(lines, fence{marker, marginOf(opening[:at])})
}

// closes reports whether text, which has no indentation, ends the fence that marker opened.
func closes(text, marker string) bool {
	return strings.HasPrefix(text, marker) && isBlank(strings.TrimLeft(text, marker))
}

// marginOf turns what stands before an opening fence into the start of a line inside it.
func marginOf(before string) string {
	var margin strings.Builder
	for i, c := range []byte(before) {
		if c != '>' && c != '\t' {
			c = ' ' // in place of a list's marker
		}
		margin.WriteByte(c)
		if c == '>' && strings.IndexAny(before[i+1:], " \t") != 0 { // a quote swallows one space
			margin.WriteByte(' ')
		}
	}
	return margin.String()
}

// commands reads lines, of which the first has a prompt.
func (r *reader) commands(lines []blockLine, in fence) *event.Failure {
	for len(lines) > 0 {
		c := command{first: lines[0].n, fence: in}
		first, _ := cutPrompt(lines[0].text, prompt)
		script := []string{first}
		for lines = lines[1:]; len(lines) > 0; lines = lines[1:] {
			line := lines[0].text
			if _, isNext := cutPrompt(line, prompt); isNext {
				break
			}
			if more, continues := cutPrompt(line, continuation); continues && c.output == nil {
				script = append(script, more)
			} else {
				c.output = append(c.output, line)
			}
		}
		c.text, c.output = strings.Join(script, "\n"), withoutBlankEnd(c.output)
		if last := len(c.output) - 1; last >= 0 && statusOf(c.output[last]) != "" {
			status, err := strconv.ParseUint(statusOf(c.output[last]), 10, 8)
			if c.statusLine = c.outputLine() + last; err != nil {
				return r.refuse(c.statusLine, "a status is at most 255", `if this is output, write its [ as {{"["}}`)
			}
			c.status, c.output = int(status), withoutBlankEnd(c.output[:last])
		}
		if strings.TrimSpace(c.text) == "" && len(c.output) == 0 && c.statusLine == 0 {
			continue // a bare prompt, which shows that the command before it has ended
		}
		if r.newSection {
			r.sections, r.newSection = append(r.sections, nil), false
		}
		r.sections[len(r.sections)-1] = append(r.sections[len(r.sections)-1], c)
	}
	return nil
}

func withoutBlankEnd(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}
