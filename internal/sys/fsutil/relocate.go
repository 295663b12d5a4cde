package fsutil

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// A patch is a place where a file holds a path, or the bytes from and to of it.
type patch struct {
	at       int64
	from, to int
}

// checksummed lists how the files start that a changed byte would corrupt.
var checksummed = []string{
	"PK\x03\x04", "\x1f\x8b", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18", "7z\xbc\xaf\x27\x1c", // archives
	"\x89PNG", "DIRC\x00", "PACK\x00", // an image, git's index and git's objects
}

const (
	tarMagic, tarMagicAt = "ustar", 257
	sqliteMagic          = "SQLite format 3\x00"
	sqliteLogMagic       = "\x37\x7f\x06" // a write-ahead log, in either byte order
)

var errPathInLog = errors.New("holds a path of the fixture under a checksum, so SQLite would drop the copy's rows; " +
	"end the fixture with PRAGMA wal_checkpoint(TRUNCATE)")

// findPath returns the places in a file where path can be replaced by another of its length.
func findPath(f *os.File, size int64, path string) (patches []patch, err error) {
	// Blocks overlap by one byte less than the path, so that each occurrence lies whole in just one.
	const block = 1 << 20
	buf, head := make([]byte, min(size, block)+int64(len(path))-1), ""
	for start, length := range dataChunks(f, size, block) {
		n, err := f.ReadAt(buf[:length+int64(len(path))-1], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if start == 0 {
			if head = string(buf[:min(n, tarMagicAt+len(tarMagic)+1)]); isChecksummed(head) {
				return nil, nil
			}
		}
		for at := 0; ; at += len(path) {
			next := bytes.Index(buf[at:n], []byte(path))
			if next < 0 {
				break
			}
			at += next
			patches = append(patches, patch{start + int64(at), 0, len(path)})
		}
	}
	switch {
	case len(patches) > 0 && strings.HasPrefix(head, sqliteLogMagic) && strings.HasSuffix(f.Name(), "-wal"):
		return nil, errPathInLog
	case strings.HasPrefix(head, sqliteMagic) && len(head) > tarMagicAt:
		split, err := findSplitPaths(f, []byte(head), path)
		return append(patches, split...), err
	}
	return patches, nil
}

func isChecksummed(head string) bool {
	return len(head) > tarMagicAt && slices.Contains([]string{tarMagic + "\x00", tarMagic + " "}, head[tarMagicAt:]) &&
		strings.Contains(head, "\x00") ||
		slices.ContainsFunc(checksummed, func(magic string) bool { return strings.HasPrefix(head, magic) })
}

// findSplitPaths finds path where SQLite has cut it in two. A long value goes on in a chain of overflow
// pages. The number of the first follows the value's start, and that of the next is a page's first four bytes.
func findSplitPaths(f *os.File, header []byte, path string) (patches []patch, err error) {
	const pageSizeAt, reservedAt, numberSize, smallestPage = 16, 20, 4, 512
	size := int64(binary.BigEndian.Uint16(header[pageSizeAt:]))
	if size == 1 {
		size = 1 << 16
	} else if size < smallestPage {
		return nil, nil
	}
	page, rest := make([]byte, size-int64(header[reservedAt])), make([]byte, len(path))
	for start := int64(0); ; start += size {
		if _, err := f.ReadAt(page, start); errors.Is(err, io.EOF) {
			return patches, nil
		} else if err != nil {
			return nil, err
		}
		for end := 0; ; {
			skipped := bytes.IndexByte(page[end:], path[0])
			if skipped < 0 {
				break
			}
			at, n := end+skipped, 1
			for n < len(path) && at+n < len(page) && page[at+n] == path[n] {
				n++
			}
			number := page[at+n:]
			if end = at + 1; len(number) == 0 {
				number = page
			}
			if n == len(path) || len(number) < numberSize || number[0] != 0 { // no fixture has 2^24 pages
				continue
			}
			next := (int64(binary.BigEndian.Uint32(number))-1)*size + numberSize
			if _, err := f.ReadAt(rest[n:], next); err == nil && string(rest[n:]) == path[n:] {
				patches = append(patches, patch{start + int64(at), 0, n}, patch{next, n, len(path)})
			}
		}
	}
}
