package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/starcheck/starcheck/internal/sys/proc"
)

// An interrupt is the signal that stopped the command.
type interrupt syscall.Signal

func (i interrupt) Error() string { return "interrupted by " + proc.SignalName(syscall.Signal(i)) }

// watchSignals returns a context that ends at the first signal to stop, and a
// channel that is closed at the second.
func watchSignals() (context.Context, <-chan struct{}) {
	stops := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stops = append(stops, syscall.SIGHUP)
	}
	proc.ShieldFromIgnoredSignals()
	received := make(chan os.Signal, 2)
	signal.Notify(received, stops...)
	// Closed output must be an error from Write, not a death that skips the clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	again := make(chan struct{})
	go func() {
		cancel(interrupt((<-received).(syscall.Signal)))
		<-received
		close(again)
	}()
	return ctx, again
}
