// Package ansi removes terminal escape sequences from text.
package ansi

import (
	"regexp"
	"strings"
	"sync"
)

// The forms of ECMA-48: a control sequence, a control string, and a plain escape.
var sequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)
})

// Strip returns text without its escape sequences. Every other byte stays, valid UTF-8 or not.
func Strip(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return sequence().ReplaceAllLiteralString(text, "")
}
