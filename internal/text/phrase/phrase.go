// Package phrase holds the wording that messages have in common.
package phrase

import (
	"fmt"

	"github.com/starcheck/starcheck/event"
)

// Count gives n with a noun whose plural ends in s: "1 line", "2 lines".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Hint is a failure's note of advice.
func Hint(text string) event.Note { return event.Note{Label: "hint", Text: text} }

// Hintf is Hint with a format.
func Hintf(format string, args ...any) event.Note { return Hint(fmt.Sprintf(format, args...)) }

// Hints is Hintf for a failure that has no other note.
func Hints(format string, args ...any) []event.Note { return []event.Note{Hintf(format, args...)} }
