package clitest

import (
	"maps"
	"regexp"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// maxAssertBytes is as much as act.sh can print on its two streams.
const maxAssertBytes = 2 * proc.MaxOutput

// placeholder finds {{name}} and {{name:regex}}.
var placeholder = lazy.Regexp(`\{\{([^:}]+)(?::([^}]+))?\}\}`)

// withBuiltIn returns clitest's named patterns, and over them the configured ones.
func withBuiltIn(configured map[string]string) map[string]string {
	patterns := map[string]string{
		"any":          `.+`,
		"content":      `[A-Za-z0-9+/=]+`,
		"hash64":       `[0-9a-f]{64}`,
		"hash8":        `[0-9a-f]{8}`,
		"number":       `\d+`,
		"path":         `/\S+`,
		"timestamp":    `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:\d\d`,
		"timestamp_ms": `\d{13,}`,
	}
	maps.Copy(patterns, configured)
	return patterns
}

// An expectation is a line of assert.txt that is neither blank nor a comment.
type expectation struct {
	file, source string
	line         int
	text         string            // source, trimmed
	patterns     map[string]string // shared by the file's expectations
}

func readExpectations(path, shown string, configured map[string]string) ([]expectation, error) {
	text, err := format.Read(path, shown, maxAssertBytes)
	switch {
	case err != nil:
		return nil, err
	case format.IsUTF16(text):
		return nil, format.FileError(shown, "assert.txt is UTF-16; save it as UTF-8")
	case !strings.Contains(text, "\n") && strings.HasSuffix(text, "\r") &&
		strings.Contains(strings.TrimSpace(text), "\r"):
		return nil, format.FileError(shown, "the lines of assert.txt end in CR alone; save it with LF or CRLF")
	}
	wanted := parseExpectations(text, shown, configured)
	if len(wanted) == 0 {
		return nil, format.FileError(shown, "assert.txt expects nothing, so any output would pass",
			"add a line that act.sh must print; blank lines and those that start with # are skipped")
	}
	return wanted, nil
}

func parseExpectations(text, file string, configured map[string]string) (wanted []expectation) {
	patterns, number := withBuiltIn(configured), 0
	for line := range strings.Lines(strings.TrimPrefix(text, format.BOM)) {
		number++
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			wanted = append(wanted, expectation{
				file: file, source: strings.TrimRight(line, "\r\n"), line: number, text: trimmed, patterns: patterns,
			})
		}
	}
	return wanted
}

// placeholders locates each one in the text, with its name and its regex.
func (e *expectation) placeholders() [][]int {
	return placeholder().FindAllStringSubmatchIndex(e.text, -1)
}

// regexpFor is the regular expression for a placeholder. An unknown one stands for itself.
func (e *expectation) regexpFor(at []int) (expr string, known bool) {
	if at[4] >= 0 {
		return e.text[at[4]:at[5]], true
	}
	if expr, known = e.patterns[e.text[at[2]:at[3]]]; known {
		return expr, true
	}
	return regexp.QuoteMeta(e.text[at[0]:at[1]]), false
}

// expression is the regular expression for a line with placeholders. Patterns go
// in ungrouped, as in clitest, so a | splits the whole line.
func (e *expectation) expression(places [][]int) string {
	var expr strings.Builder
	from := 0
	for _, at := range places {
		regexpFor, _ := e.regexpFor(at)
		expr.WriteString(flexibleSpace(e.text[from:at[0]]) + regexpFor)
		from = at[1]
	}
	return expr.String() + flexibleSpace(e.text[from:])
}

// flexibleSpace is a regular expression for text, in which blanks stand for any whitespace.
func flexibleSpace(text string) string {
	words := strings.FieldsFunc("<"+regexp.QuoteMeta(text)+">", func(r rune) bool { return r == ' ' || r == '\t' })
	joined := strings.Join(words, `\s+`)
	return joined[1 : len(joined)-1]
}

// A matcher says whether a trimmed line of output meets an expectation.
type matcher func(line string) bool

// compile returns the matcher for e. It takes a cache, since long files repeat their lines.
func (e *expectation) compile(cache *match.Cache[matcher]) (matcher, error) {
	equals := func(line string) bool { return line == e.text }
	if !strings.Contains(e.text, "{{") {
		return equals, nil
	}
	return cache.Get(e.text, func(string) (matcher, error) {
		places := e.placeholders()
		if places == nil {
			return equals, nil
		}
		re, err := regexp.Compile(e.expression(places))
		if err != nil {
			return nil, e.invalid(err)
		}
		return re.MatchString, nil
	})
}

// invalid points at the placeholder that is to blame for err, if one is.
func (e *expectation) invalid(err error) *event.Failure {
	from, to := 0, len(e.text)
	for _, at := range e.placeholders() {
		regexpFor, _ := e.regexpFor(at)
		if _, own := regexp.Compile(regexpFor); own != nil {
			from, to, err = at[0], at[1], own
			break
		}
	}
	return e.failure(event.KindError, invalidRegex(err), from, to)
}

func invalidRegex(err error) string {
	return "invalid regular expression: " + strings.TrimPrefix(err.Error(), "error parsing regexp: ")
}

// failure underlines text[from:to].
func (e *expectation) failure(kind event.Kind, message string, from, to int) *event.Failure {
	indent := len(e.source) - len(strings.TrimLeftFunc(e.source, unicode.IsSpace))
	at := format.Span{File: e.file, Line: e.line, Source: e.source, From: indent + from, To: indent + to}
	return at.Locate(&event.Failure{Kind: kind, Message: message})
}
