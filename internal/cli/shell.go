package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/visible"
)

func (a *app) shellCommand() *cobra.Command {
	cfg := a.base
	cmd := &cobra.Command{
		Use:   "shell ID",
		Short: "Run one case, and open $SHELL where it failed or ended",
		Long: `shell runs one case and opens $SHELL in its directory and environment, at the point
where it failed or ended: its background programs still run, and its deferred
functions have not. It cleans up when the shell exits, and exits with its status.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sel := project.Selection{Paths: args}
			return a.inspect(cmd.Context(), cfg, sel, func(w *world.World, failures []event.Failure) (int, error) {
				a.printShellBanner(w, failures)
				return openShell(w, world.Command{Args: []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}})
			})
		},
	}
	cmd.Flags().Var((*durationFlag)(&cfg.Timeout), "timeout", "the case's time limit; the shell has none")
	worldFlags(cmd.Flags(), &cfg)
	return cmd
}

// inspect runs one case, calls look where it failed or ended, and exits with the status that look returns.
func (a *app) inspect(
	ctx context.Context, cfg project.Config, sel project.Selection,
	look func(*world.World, []event.Failure) (int, error),
) error {
	cfg.Abort = a.abort
	session, err := project.Open(ctx, cfg, sel)
	if err != nil {
		return err
	}
	status := 0
	err = session.Inspect(ctx, sel.Paths[0], func(w *world.World, failures []event.Failure) (err error) {
		status, err = look(w, failures)
		return err
	})
	return cmp.Or(errors.Join(err, session.Close()), error(exitStatus(status)))
}

func (a *app) printShellBanner(w *world.World, failures []event.Failure) {
	where := "ended"
	for _, f := range failures {
		where = "failed"
		printFailure(f, &a.color)
	}
	fmt.Fprintf(os.Stderr, "starcheck: this shell is where %s %s; its directories go when it exits\n",
		visible.Escape(w.Case().ID), where)
}

// openShell runs cmd on the user's streams, with no time limit. On a terminal it
// gets a terminal of its own, relayed to the user's: so it has job control, and
// its jobs are a session that the world can end.
func openShell(w *world.World, cmd world.Command) (status int, err error) {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.StopSignal = sys.Hangup // an interactive shell ignores SIGTERM
	if cols, rows, err := term.GetSize(int(os.Stdin.Fd())); err == nil {
		cmd.Terminal = &world.Terminal{Cols: cols, Rows: rows}
		cmd.Env = maps.Collect(maps.All(cmd.Env))
		cmd.Env["TERM"] = cmp.Or(os.Getenv("TERM"), "dumb")
		restore, err := proc.RawTerminal()
		if err != nil {
			return 0, err
		}
		defer restore()
	}
	w.Untimed(func() {
		var shell *world.Program
		if shell, err = w.Start(cmd, nil); err == nil {
			relay(w.Context(), shell, cmd.Terminal != nil)
			var done event.Command
			done, err = shell.Wait()
			status, err = done.Status, cmp.Or(context.Cause(w.Context()), err)
		}
	})
	return status, err
}

// relay passes the user's input and window size on until the shell has ended.
func relay(ctx context.Context, shell *world.Program, onTerminal bool) {
	defer context.AfterFunc(ctx, shell.Stop)()
	resized := make(chan os.Signal, 1)
	if onTerminal {
		signal.Notify(resized, sys.Resize)
		defer signal.Stop(resized)
	}
	var copying sync.WaitGroup
	defer copying.Wait()
	copying.Go(func() {
		copyInput(ctx, shell)
		_ = shell.CloseInput(ctx) // the shell may have ended first
	})
	for {
		select {
		case <-shell.Done():
			return
		case <-resized:
			if cols, rows, err := term.GetSize(int(os.Stdin.Fd())); err == nil {
				_ = shell.Resize(world.Terminal{Cols: cols, Rows: rows}) // the shell may have ended
			}
		}
	}
}

// copyInput forwards standard input to the shell. It polls before each read, so that it does not consume a
// key typed after the shell has ended.
func copyInput(ctx context.Context, shell *world.Program) {
	buf := make([]byte, 4096)
	for {
		ready := sys.AwaitInput(os.Stdin, 50*time.Millisecond)
		select {
		case <-shell.Done():
			return
		default:
		}
		if !ready {
			continue
		}
		n, err := io.ReadAtLeast(os.Stdin, buf, 1)
		if err != nil || shell.Send(ctx, string(buf[:n])) != nil {
			return
		}
	}
}
