package record

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"github.com/starcheck/starcheck/internal/sys"
)

// A keyboard is standard input, read so that a signal can end the wait.
type keyboard struct {
	ctx         context.Context
	isTerminal  bool
	pending     []byte
	err         error // what follows pending
	interrupted bool  // Read has passed on a Ctrl-C
}

// fill waits a moment for more input.
func (k *keyboard) fill() {
	if !sys.AwaitInput(os.Stdin, 20*time.Millisecond) {
		return
	}
	var buf [4096]byte
	n, err := os.Stdin.Read(buf[:])
	if k.pending, k.err = append(k.pending, buf[:n]...), err; err != nil && k.isTerminal {
		k.err = errHungUp
	}
}

func (k *keyboard) Read(p []byte) (int, error) {
	for len(k.pending) == 0 {
		if err := cmp.Or(context.Cause(k.ctx), k.err); err != nil {
			return 0, err
		}
		k.fill()
	}
	if k.isTerminal {
		if k.pending[0] == ctrlC {
			k.pending, k.interrupted = append([]byte(discardLine), k.pending[1:]...), true
		}
		p = p[:1] // so that the editor holds no key of the next line
	}
	n := copy(p, k.pending)
	k.pending = k.pending[n:]
	return n, nil
}

// interruptible calls do with a context that Ctrl-C ends. Other keys wait for the next prompt.
func (k *keyboard) interruptible(ctx context.Context, do func(context.Context)) {
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	if k.isTerminal {
		watcher.Go(func() {
			for ctx.Err() == nil {
				if at := bytes.IndexByte(k.pending, ctrlC); at >= 0 {
					k.pending = k.pending[at+1:]
					cancel(errInterrupted)
				} else if k.fill(); k.err != nil {
					cancel(k.err)
				}
			}
		})
	}
	do(ctx)
}
