package clitest

import (
	"maps"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxAssertBytes is as much as act.sh can print on its two streams.
const maxAssertBytes = 2 * proc.MaxOutput

// placeholder finds {{name}} and {{name:regex}}.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{([^:}]+)(?::([^}]+))?\}\}`) })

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
	unusable := &event.Failure{Kind: event.KindError, Pos: event.Position{File: shown}}
	text, err := fsutil.ReadFile(path, maxAssertBytes)
	if err != nil {
		unusable.Message = err.Error()
		return nil, unusable
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		unusable.Message = "assert.txt is UTF-16; save it as UTF-8"
		return nil, unusable
	}
	if !strings.Contains(text, "\n") && strings.HasSuffix(text, "\r") &&
		strings.Contains(strings.TrimSpace(text), "\r") {
		unusable.Message = "the lines of assert.txt end in CR alone; save it with LF or CRLF"
		return nil, unusable
	}
	wanted := parseExpectations(text, shown, configured)
	if len(wanted) == 0 {
		unusable.Message = "assert.txt expects nothing, so any output would pass"
		unusable.Notes = []event.Note{
			phrase.Hint("add a line that act.sh must print; blank lines and those that start with # are skipped"),
		}
		return nil, unusable
	}
	return wanted, nil
}

func parseExpectations(text, file string, configured map[string]string) (wanted []expectation) {
	patterns, number := withBuiltIn(configured), 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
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
	if !strings.Contains(e.text, "{{") {
		return nil
	}
	return placeholder().FindAllStringSubmatchIndex(e.text, -1)
}

// meaning is the regular expression for a placeholder. An unknown one stands for itself.
func (e *expectation) meaning(at []int) (expr string, known bool) {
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
		meaning, _ := e.meaning(at)
		expr.WriteString(stretched(e.text[from:at[0]]) + meaning)
		from = at[1]
	}
	return expr.String() + stretched(e.text[from:])
}

// stretched is a regular expression for text, in which blanks stand for any whitespace.
func stretched(text string) string {
	words := strings.FieldsFunc("<"+regexp.QuoteMeta(text)+">", func(r rune) bool { return r == ' ' || r == '\t' })
	joined := strings.Join(words, `\s+`)
	return joined[1 : len(joined)-1]
}

// A matcher says whether a trimmed line of output meets an expectation.
type matcher func(line string) bool

// A compiler keeps recent regular expressions, since long files repeat their lines.
type compiler map[string]*regexp.Regexp

const maxCompiled = 1024

func (c compiler) matcher(e *expectation) (matcher, error) {
	if re := c[e.text]; re != nil {
		return re.MatchString, nil
	}
	places := e.placeholders()
	if places == nil {
		return func(line string) bool { return line == e.text }, nil
	}
	re, err := regexp.Compile(e.expression(places))
	if err != nil {
		return nil, e.invalid(err)
	}
	if len(c) >= maxCompiled {
		clear(c)
	}
	c[e.text] = re
	return re.MatchString, nil
}

// invalid points at the placeholder that is to blame for err, if one is.
func (e *expectation) invalid(err error) *event.Failure {
	from, to := 0, len(e.text)
	for _, at := range e.placeholders() {
		meaning, _ := e.meaning(at)
		if _, own := regexp.Compile(meaning); own != nil {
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
	return &event.Failure{
		Kind: kind, Message: message, Source: e.source,
		Pos:   event.Position{File: e.file, Line: e.line, Col: utf8.RuneCountInString(e.source[:indent+from]) + 1},
		Width: utf8.RuneCountInString(e.text[from:to]),
	}
}
