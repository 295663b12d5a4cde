package fsutil

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// copyChunk is how many bytes are copied between looks at the context.
const copyChunk = 8 << 20

// dataChunks yields a file as offsets and lengths of at most limit, and moves its offset.
// It leaves out the holes of a file that is longer than limit.
func dataChunks(f *os.File, size, limit int64) iter.Seq2[int64, int64] {
	return func(yield func(start, length int64) bool) {
		if size <= limit {
			yield(0, size)
			return
		}
		for end := int64(0); end < size; {
			start, err := f.Seek(end, unix.SEEK_DATA)
			if errors.Is(err, unix.ENXIO) {
				return // the rest is a hole
			}
			hole, holeErr := f.Seek(start, unix.SEEK_HOLE)
			if err != nil || holeErr != nil || hole <= start { // the file system does not tell
				start, hole = end, size
			}
			for end = start; end < hole; end += limit {
				if !yield(end, min(limit, hole-end)) {
					return
				}
			}
			end = hole
		}
	}
}

// copyContent fills an empty file from another, and keeps its holes. On Linux, the two share
// their blocks where the file system can.
func copyContent(ctx context.Context, out, in *os.File, size int64) error {
	if size <= copyChunk { // the size of a file in /proc says nothing, so this copies to the end
		for ctx.Err() == nil {
			if _, err := io.CopyN(out, in, copyChunk); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	}
	for start, length := range dataChunks(in, size, copyChunk) {
		_, inErr := in.Seek(start, io.SeekStart)
		_, outErr := out.Seek(start, io.SeekStart)
		if err := cmp.Or(inErr, outErr, context.Cause(ctx)); err != nil {
			return err
		}
		if _, err := io.Copy(out, io.LimitReader(in, length)); err != nil {
			return err
		}
	}
	return out.Truncate(size)
}
