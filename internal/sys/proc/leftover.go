package proc

import (
	"errors"
	"io"
	"os"
	"strings"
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

// MaxLate is the most bytes kept of what comes after a command has returned.
const MaxLate = 16 << 20

// Late is what a command's children write to one of its streams after it has returned.
type Late struct {
	done  chan struct{}
	text  strings.Builder
	whole bool
}

// Done is closed when the stream has ended, or has passed MaxLate.
func (l *Late) Done() <-chan struct{} { return l.done }

// Text returns what came, and whether that is all. Call it only after Done.
func (l *Late) Text() (text string, whole bool) { return l.text.String(), l.whole }

// drain takes over a non-blocking descriptor and reads it to its end, so that a
// background writer neither blocks nor gets SIGPIPE. late may be nil.
func (l *leftover) drain(fd int, late *Late) {
	pipe := os.NewFile(uintptr(fd), "pipe")
	l.pipes = append(l.pipes, pipe)
	l.draining.Add(1)
	l.drains.Go(func() {
		if late != nil {
			n, err := io.CopyN(&late.text, pipe, MaxLate+1)
			late.whole = n <= MaxLate && !errors.Is(err, os.ErrClosed) // a terminal ends with EIO
			close(late.done)
		}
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
