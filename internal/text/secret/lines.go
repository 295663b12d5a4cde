package secret

import (
	"slices"
	"strings"
)

// SpansLines reports whether some secret has several lines, so that text cannot be masked a line at a time.
func (set Set) SpansLines() bool {
	return slices.ContainsFunc(set, func(s secret) bool { return strings.Contains(s.text(), "\n") })
}
