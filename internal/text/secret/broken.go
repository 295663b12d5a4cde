package secret

import (
	"strings"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

// unbroken is text without what may stand inside a secret on a screen: the ends of wrapped lines, and escape sequences.
func unbroken(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(ansi.Strip(text), "\r", ""), "\n", "")
}

// inBroken is inText for a secret that is wrapped or partly coloured.
func (set Set) inBroken(text string) string {
	if len(set) == 0 || !strings.ContainsAny(text, "\n\x1b") {
		return ""
	}
	return set.inText(unbroken(text))
}

// maskBroken hides such secrets, and keeps the line ends and escape sequences in them.
func (set Set) maskBroken(text string) string {
	whole := unbroken(text)
	hidden := make([]bool, len(whole))
	for _, s := range set {
		for at := 0; s.in(whole[at:]); {
			at += strings.Index(whole[at:], s.text()) + len(s.before)
			for end := at + len(s.value); at < end; at++ {
				hidden[at] = true
			}
		}
	}
	next := 0 // in whole
	return ansi.EditText(text, func(part string) string {
		var masked strings.Builder
		for _, b := range []byte(part) {
			switch {
			case b == '\r' || b == '\n':
				masked.WriteByte(b)
				continue
			case !hidden[next]:
				masked.WriteByte(b)
			case next == 0 || !hidden[next-1]:
				masked.WriteString(stars)
			}
			next++
		}
		return masked.String()
	})
}
