package proc

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// chunkSize is how much output is kept on the heap, and the size of each
// mapping after that.
const chunkSize = 1 << 20

// A capture keeps up to MaxOutput bytes. Long output lies outside the Go heap,
// in chunks that go back to the system one by one as take copies them, so
// memory peaks near the output's size and not at a multiple of it.
type capture struct {
	head       []byte
	chunks     [][]byte
	size       int
	overflowed bool
}

func (c *capture) add(data []byte) {
	if room := MaxOutput - c.size; len(data) > room {
		data, c.overflowed = data[:room], true
	}
	c.size += len(data)
	if c.size <= chunkSize {
		c.head = append(c.head, data...)
		return
	}
	for len(data) > 0 {
		if len(c.chunks) == 0 || len(c.chunks[len(c.chunks)-1]) == chunkSize {
			c.chunks = append(c.chunks, newChunk())
		}
		last := &c.chunks[len(c.chunks)-1]
		n := min(len(data), chunkSize-len(*last))
		*last, data = append(*last, data[:n]...), data[n:]
	}
}

// take returns the bytes and empties c.
func (c *capture) take() string {
	defer c.free()
	if len(c.chunks) == 0 {
		return unsafe.String(unsafe.SliceData(c.head), len(c.head))
	}
	var all strings.Builder
	all.Grow(c.size)
	all.Write(c.head)
	for ; len(c.chunks) > 0; c.chunks = c.chunks[1:] {
		all.Write(c.chunks[0])
		freeChunk(c.chunks[0])
	}
	return all.String()
}

func (c *capture) free() {
	for _, chunk := range c.chunks {
		freeChunk(chunk)
	}
	*c = capture{}
}

func newChunk() []byte {
	chunk, err := unix.Mmap(-1, 0, chunkSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return make([]byte, 0, chunkSize)
	}
	return chunk[:0]
}

func freeChunk(chunk []byte) {
	_ = unix.Munmap(chunk[:chunkSize]) // it refuses a chunk from the heap
}
