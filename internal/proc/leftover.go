package proc

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// A leftover is what remains of a command after Run: other members of its
// session, pipes that some process still holds, or both.
type leftover struct {
	session  *session
	pipes    []*os.File
	draining atomic.Int32
	drains   sync.WaitGroup
}

// drain takes over a non-blocking descriptor and discards what comes from it,
// so that a background writer neither blocks nor gets SIGPIPE.
func (l *leftover) drain(fd int) {
	pipe := os.NewFile(uintptr(fd), "pipe")
	l.pipes = append(l.pipes, pipe)
	l.draining.Add(1)
	l.drains.Go(func() {
		_, _ = io.Copy(io.Discard, pipe) // ends at EOF, or when release closes the pipe
		pipe.Close()
		l.draining.Add(-1)
	})
}

// releaseIfOver releases l if nothing of it remains, and reports whether it did.
func (l *leftover) releaseIfOver() bool {
	if l.draining.Load() > 0 || !l.session.over() {
		return false
	}
	l.release()
	return true
}

func (l *leftover) release() {
	l.session.abandon()
	for _, pipe := range l.pipes {
		pipe.Close()
	}
	l.drains.Wait()
}
