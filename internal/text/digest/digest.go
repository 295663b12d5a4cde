// Package digest names a text by its content.
package digest

import "crypto/sha256"

// A Sum is the SHA-256 of a text.
type Sum [sha256.Size]byte

// Of returns the sum of text, without copying a huge one whole.
func Of(text string) Sum {
	h := sha256.New()
	buf := make([]byte, min(len(text), 32<<10))
	for text != "" {
		n := copy(buf, text)
		h.Write(buf[:n])
		text = text[n:]
	}
	return Sum(h.Sum(nil))
}
