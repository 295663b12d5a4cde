// Package ansi removes terminal escape sequences from text.
package ansi

import (
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// The forms of ECMA-48: a control sequence, a control string, and a plain escape.
var sequence = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)

// Strip returns text without its escape sequences. Every other byte stays, valid UTF-8 or not.
func Strip(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return sequence().ReplaceAllLiteralString(text, "")
}

// EditText passes what lies between the escape sequences of text through edit.
func EditText(text string, edit func(string) string) string {
	var out strings.Builder
	from := 0
	for _, at := range sequence().FindAllStringIndex(text, -1) {
		out.WriteString(edit(text[from:at[0]]) + text[at[0]:at[1]])
		from = at[1]
	}
	return out.String() + edit(text[from:])
}

var opening = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$`)

// Unfinished returns the length of the start of an escape sequence that ends text, or 0.
func Unfinished(text string) int {
	const longest = 4 << 10
	tail := text[max(len(text)-longest, 0):]
	if !strings.Contains(tail, "\x1b") {
		return 0
	}
	return len(opening().FindString(tail))
}

// An overstrike is how man and nroff make a character bold or underlined.
var overstrike = lazy.Regexp(`.\x08`)

// Visible returns text as a reader sees it: without escape sequences, characters
// that a backspace takes back, and a byte order mark.
func Visible(text string) string {
	text = strings.TrimPrefix(Strip(text), "\ufeff")
	if !strings.Contains(text, "\b") {
		return text
	}
	return overstrike().ReplaceAllLiteralString(text, "")
}
