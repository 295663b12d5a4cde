package proc

import (
	"errors"
	"io"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// pipeSize is what a pipe holds by default, and so what one read can give.
	pipeSize = 64 << 10
	// maxPipeSize is the most that an unprivileged child can enlarge one to.
	maxPipeSize = 1 << 20
)

type readBuffer [pipeSize]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// An output is the host's end of a child's stdout or stderr.
type output struct {
	fd      int       // noFD once the stream has ended
	to      io.Writer // nil: into kept
	kept    capture
	observe func([]byte) // may be nil
	late    *Late        // where the rest goes, if the stream outlasts the command
	holding bool         // a goroutine dump may come, so the output waits in held
	held    []byte
}

// open makes the pipe and returns the child's end.
func (o *output) open() (childEnd int, err error) {
	if o.fd, childEnd, err = newPipe(); err != nil {
		return noFD, err
	}
	return childEnd, setNonblock(o.fd)
}

// read reads once, without blocking, and returns how many bytes came.
func (o *output) read(buf *readBuffer) int {
	n, err := unix.Read(o.fd, buf[:])
	switch {
	case errors.Is(err, unix.EAGAIN):
		return 0
	case n <= 0:
		closeFD(&o.fd)
		return 0
	case o.holding:
		o.held = append(o.held, buf[:min(n, maxHeld-len(o.held))]...)
	default:
		o.deliver(buf[:n])
	}
	return n
}

func (o *output) deliver(data []byte) {
	if o.to == nil {
		if o.kept.add(data); o.observe != nil {
			o.observe(data)
		}
	} else if _, err := o.to.Write(data); err != nil {
		o.to = io.Discard
	}
}

// readPending reads what the pipe holds now. It ends even if a writer keeps
// the pipe full.
func (o *output) readPending(buf *readBuffer) {
	for total := 0; o.fd != noFD && total < maxPipeSize; {
		n := o.read(buf)
		if n == 0 {
			return
		}
		total += n
	}
}

// An input is the host's end of a child's stdin.
type input struct {
	fd   int    // noFD once all is written
	rest string // not yet written
	// readEnd stays open in the host too, so that writing to a child that has
	// closed its stdin fills the pipe instead of raising SIGPIPE.
	readEnd int
}

// open makes the pipe and returns the child's end, which in still owns.
func (in *input) open() (childEnd int, err error) {
	if in.readEnd, in.fd, err = newPipe(); err != nil {
		return noFD, err
	}
	return in.readEnd, setNonblock(in.fd)
}

// write writes as much as fits, and closes the pipe after the last byte.
func (in *input) write() {
	n, err := unix.Write(in.fd, unsafe.Slice(unsafe.StringData(in.rest), min(len(in.rest), maxPipeSize)))
	if errors.Is(err, unix.EAGAIN) {
		return
	}
	if in.rest = in.rest[max(n, 0):]; in.rest == "" || err != nil {
		in.close()
	}
}

func (in *input) close() { closeFD(&in.fd, &in.readEnd) }

// setNonblock is for a new pipe, which has no other flags to preserve.
func setNonblock(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_NONBLOCK)
	return err
}
