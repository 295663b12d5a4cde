// Package digest names a text by its content.
package digest

import (
	"crypto/sha256"
	"unsafe"
)

// A Sum is the SHA-256 of a text.
type Sum [sha256.Size]byte

// Of returns the sum of text, without copying it.
func Of(text string) Sum { return sha256.Sum256(unsafe.Slice(unsafe.StringData(text), len(text))) }
