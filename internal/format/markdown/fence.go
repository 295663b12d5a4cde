package markdown

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

const (
	language     = "console"
	prompt       = "$"
	continuation = ">"
	skipAdvice   = "to leave the fence out, put <!-- starcheck skip --> before it"
)

// resembles reports whether word is within two typos of want, ignoring case.
func resembles(word, want string) bool {
	return len(word) <= len(want)+2 && suggest.Distance(word, want) <= 2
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
	if r.skip > 0 {
		return nil
	} else if f := r.nestedFence(node); f != nil || node.Info == nil {
		return f
	}
	info, lines := r.lineOf(node.Info.Segment), r.linesOf(node)
	word := info.text[:strings.IndexAny(info.text+" ", " \t,{")]
	if !strings.EqualFold(word, language) {
		bare, _ := cutWord(strings.TrimLeft(info.text, "{."))
		if (resembles(word, language) || strings.EqualFold(bare, language)) &&
			len(lines) > 0 && strings.HasPrefix(lines[0].text, prompt+" ") {
			return r.refuse(info.n, "a fence marked "+cmp.Or(word, info.text)+" does not run; did you mean console?",
				skipAdvice)
		}
		return nil
	}
	if mark := skipMarkIn(info.text); mark != "" {
		return r.refuse(info.n, "the mark "+mark+" does not keep a console fence from running", skipAdvice)
	}
	before, marker := cutMarker(r.text(info.n))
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
	return r.commands(lines, fence{marker, marginOf(before)})
}

// cutMarker returns the first run of backticks or tildes in a line, if it has one, and what stands before it.
func cutMarker(line string) (before, marker string) {
	at := strings.IndexAny(line, "`~")
	if at < 0 {
		return line, ""
	}
	return line[:at], line[at : len(line)-len(strings.TrimLeft(line[at:], line[at:at+1]))]
}

// findConsoleFence returns the first of a block's lines that would open a console fence if it stood elsewhere, or 0.
// Its marker must start with least.
func findConsoleFence(lines []blockLine, least string) int {
	for _, line := range lines {
		before, marker := cutMarker(line.text)
		if len(marker) >= len("```") && isBlank(before) && strings.HasPrefix(marker, least) &&
			strings.EqualFold(strings.TrimSpace(line.text[len(before+marker):]), language) {
			return line.n
		}
	}
	return 0
}

// nestedFence refuses a console fence that is read as text because the fence before it was left open. A fence that is
// meant to be shown needs an outer fence with another marker, or a longer one.
func (r *reader) nestedFence(node *ast.FencedCodeBlock) *event.Failure {
	lines := r.linesOf(node)
	if len(lines) == 0 {
		return nil
	}
	opening := lines[0].n - 1
	if _, marker := cutMarker(r.text(opening)); findConsoleFence(lines, marker) > 0 {
		return r.refuse(findConsoleFence(lines, marker),
			"this fence would not run, as that of line "+strconv.Itoa(opening)+" is still open",
			"close that fence; to show one fence in another, give the outer one a longer marker")
	}
	return nil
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
		if f := r.unfinished(c); f != nil {
			return f
		}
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

// unfinished refuses a command whose further lines would be taken for its output, and so be lost in an update.
func (r *reader) unfinished(c command) *event.Failure {
	const advice = `a command's further lines start with "> "`
	if offset, open := shell.OpenHereDocument(c.text); open {
		return r.refuse(c.first+strings.Count(c.text[:offset], "\n"), "the here-document is not closed", advice)
	}
	if backslashes := len(c.text) - len(strings.TrimRight(c.text, `\`)); backslashes%2 == 1 {
		return r.refuse(c.outputLine()-1, "the command ends in a backslash, but no line continues it", advice)
	}
	return nil
}

func withoutBlankEnd(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}
