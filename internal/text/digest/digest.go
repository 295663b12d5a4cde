// Package digest names a text by its content.
package digest

import (
	"crypto/sha256"
	"io"
	"strings"
)

// A Sum is the SHA-256 of a text.
type Sum [sha256.Size]byte

// Of returns the sum of text, without copying a huge one whole.
func Of(text string) Sum {
	h := sha256.New()
	r := io.LimitReader(strings.NewReader(text), int64(len(text))) // which makes Copy use a bounded buffer
	_, _ = io.Copy(h, r)                                           // neither side can fail
	return Sum(h.Sum(nil))
}
