package ansi

import (
	"regexp"
	"strings"
	"sync"
)

// An overstrike is how man and nroff make a character bold or underlined.
var overstrike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`.\x08`) })

// Visible returns text as a reader sees it: without escape sequences, characters
// that a backspace takes back, and a byte order mark.
func Visible(text string) string {
	text = strings.TrimPrefix(Strip(text), "\ufeff")
	if !strings.Contains(text, "\b") {
		return text
	}
	return overstrike().ReplaceAllLiteralString(text, "")
}
