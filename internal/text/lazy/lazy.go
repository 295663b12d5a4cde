// Package lazy keeps regular expressions out of the start of a run, which uses few of them.
package lazy

import (
	"regexp"
	"strings"
	"sync"
)

// Regexp returns a function that compiles the alternatives into one expression, at its first call.
func Regexp(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(alternatives, "|")) })
}
