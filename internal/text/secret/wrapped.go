package secret

import (
	"strings"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

// unwrapped returns text without line ends and escape sequences, which may split a secret on a screen.
func unwrapped(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(ansi.Strip(text), "\r", ""), "\n", "")
}

// inUnwrapped is inText for a secret that is wrapped or partly coloured.
func (set Set) inUnwrapped(text string) string {
	if len(set) == 0 || !strings.ContainsAny(text, "\n\x1b") {
		return ""
	}
	return set.inText(unwrapped(text))
}

// maskUnwrapped masks the secrets that inUnwrapped finds, and keeps the line ends and escape sequences inside them.
func (set Set) maskUnwrapped(text string) string {
	whole := unwrapped(text)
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
