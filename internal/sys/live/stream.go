package live

import (
	"cmp"
	"os"
	"unsafe"
)

const (
	chunkSize = 64 << 10
	// residentChunks is how much of a stream stays in memory, so that many programs can flood at once.
	residentChunks = 64
)

// A stream is kept in chunks, so that growing it never copies it. Past the
// first few they go to a file as they fill up, if there is room for them.
type stream struct {
	dir    string
	chunks [][]byte // nil for one that is in file, at its own offset
	size   int
	file   *os.File
}

func (s *stream) add(data []byte) {
	for len(data) > 0 {
		if s.size%chunkSize == 0 {
			s.chunks = append(s.chunks, s.nextChunk())
		}
		last := &s.chunks[len(s.chunks)-1]
		n := min(len(data), chunkSize-len(*last))
		*last, data, s.size = append(*last, data[:n]...), data[n:], s.size+n
	}
}

// nextChunk returns an empty chunk: the last one again, if that can go to the file.
func (s *stream) nextChunk() []byte {
	if last := len(s.chunks) - 1; last >= residentChunks && s.spill(last) == nil {
		free := s.chunks[last][:0]
		s.chunks[last] = nil
		return free
	}
	return make([]byte, 0, min(s.size, chunkSize))
}

func (s *stream) spill(chunk int) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "output"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // else it goes with dir
	}
	_, err = s.file.WriteAt(s.chunks[chunk], int64(chunk)*chunkSize)
	return err
}

// slice returns the bytes from one offset up to another, or to the end.
func (s *stream) slice(from, to int) (text string, err error) {
	buf := make([]byte, min(to, s.size)-from)
	for rest := buf; len(rest) > 0; {
		n := min(len(rest), chunkSize-from%chunkSize)
		if chunk := s.chunks[from/chunkSize]; chunk != nil {
			copy(rest, chunk[from%chunkSize:])
		} else {
			_, readErr := s.file.ReadAt(rest[:n], int64(from))
			err = cmp.Or(err, readErr)
		}
		rest, from = rest[n:], from+n
	}
	return unsafe.String(unsafe.SliceData(buf), len(buf)), err
}

func (s *stream) close() {
	if s.file != nil {
		s.file.Close()
	}
}
