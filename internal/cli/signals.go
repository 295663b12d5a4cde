package cli

import (
	"context"
	"os"
	"os/signal"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// An interrupt is the signal that stopped the command.
type interrupt sys.Signal

func (i interrupt) Error() string { return "interrupted by " + proc.SignalName(sys.Signal(i)) }

// watchSignals returns a context that ends at the first signal to stop, and a
// channel that is closed at the second.
func watchSignals() (context.Context, <-chan struct{}) {
	stops := []os.Signal{sys.Interrupt, sys.Terminate, sys.Quit}
	if !signal.Ignored(sys.Hangup) { // as under nohup
		stops = append(stops, sys.Hangup)
	}
	proc.ShieldFromIgnoredSignals()
	received := make(chan os.Signal, 2)
	signal.Notify(received, stops...)
	// Closed output must be an error from Write, not a death that skips the clean-up.
	signal.Notify(make(chan os.Signal, 1), sys.BrokenPipe)

	ctx, cancel := context.WithCancelCause(context.Background())
	again := make(chan struct{})
	go func() {
		cancel(interrupt((<-received).(sys.Signal)))
		<-received
		close(again)
	}()
	return ctx, again
}
