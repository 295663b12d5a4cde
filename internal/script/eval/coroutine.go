package eval

import (
	"context"
	"errors"
	"iter"
)

var errGoexit = errors.New("it ended its goroutine, as t.Fatal does")

// callAbandonable returns what body does. If ctx ends first, it calls giveUp, which may wait for
// done; an error from that is returned at once, and body is left running.
//
// body is a coroutine, since starting a goroutine and waiting for it would wake other threads
// twice, which costs a short case a tenth of its time. So the caller must not be locked to a thread.
func callAbandonable(ctx context.Context, body func() error, giveUp func(done <-chan struct{}) error) error {
	var result error
	next, stop := iter.Pull(func(abandon func(error) bool) {
		done, watched := make(chan struct{}), make(chan bool, 1)
		unwatch := context.AfterFunc(ctx, func() {
			err := giveUp(done)
			if err != nil {
				abandon(err)
			}
			watched <- err != nil
		})
		returned := false
		defer func() {
			close(done)
			if abandoned := !unwatch() && <-watched; !abandoned && !returned {
				abandon(errGoexit) // or the caller's goroutine would end too
			}
		}()
		result, returned = body(), true
	})
	if err, abandoned := next(); abandoned {
		go stop() // it returns when body does
		return err
	}
	return result
}

// onGoroutine returns what body does on a goroutine of its own, where it may lock or be called from a locked thread.
func onGoroutine(body func() error) error {
	done := make(chan error)
	go func() {
		err := errGoexit
		defer func() { done <- err }()
		err = body()
	}()
	return <-done
}
