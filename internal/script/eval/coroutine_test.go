package eval

import (
	"context"
	"errors"
	"io"
	"runtime"
	"testing"
)

func TestABodyThatIsStuckIsAbandoned(t *testing.T) {
	for _, end := range []func(){func() {}, runtime.Goexit} {
		ctx, cancel := context.WithCancel(t.Context())
		release := make(chan struct{})
		err := callAbandonable(ctx, func() error {
			cancel()
			<-release
			end()
			return nil
		}, func(<-chan struct{}) error { return io.EOF })
		if close(release); !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	}
}

func TestABodyThatEndsAsItsContextDoesGivesOneOfTheTwoResults(t *testing.T) {
	for i := range 2000 {
		ctx, cancel := context.WithCancel(t.Context())
		err := callAbandonable(ctx, func() error {
			if cancel(); i%3 == 0 {
				runtime.Gosched()
			}
			return io.EOF
		}, func(done <-chan struct{}) error {
			if i%2 == 0 {
				<-done
				return nil
			}
			return context.Canceled
		})
		if !errors.Is(err, io.EOF) && (i%2 == 0 || !errors.Is(err, context.Canceled)) {
			t.Fatalf("round %d: got %v", i, err)
		}
	}
}

func TestABodyThatEndsItsGoroutineIsAnError(t *testing.T) {
	err := callAbandonable(t.Context(), func() error { runtime.Goexit(); return nil }, nil)
	if !errors.Is(err, errGoexit) {
		t.Errorf("got %v", err)
	}
}
