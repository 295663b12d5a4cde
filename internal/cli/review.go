package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// In raw mode these arrive as keys.
const (
	keyInterrupt = 0x03
	keyEnd       = 0x04
	keyEscape    = 0x1b
)

func (a *app) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "review [PATH|ID...]",
		Short: "Accept or reject each waiting value, with one key",
		Long: `review shows each new or changed golden value as a diff. Press a to accept it, r to
reject it, s to skip it, v to view all of it, or q to quit. Each decision is saved
at once.`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.review(cmd.Context(), paths) },
	}
}

// A review is the state of the review command.
type review struct {
	snapshot *history.Snapshot
	layout   *report.Review
	keys     io.Reader
	tally    report.ReviewTally
	err      error // the first decision that could not be saved
}

func (a *app) review(ctx context.Context, paths []string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("review needs a terminal; " +
			"without one, use `starcheck results` and `starcheck classify success|failed`")
	}
	snapshot, entries, err := openSnapshot(paths)
	if err != nil {
		return err
	}
	r := &review{snapshot: snapshot, layout: report.NewReview(snapshot.Store.Root(), a.onStdout(report.TextOptions{}))}
	var values []history.Value
	for _, e := range entries {
		pending := slices.DeleteFunc(snapshot.Pending(e), func(v history.Value) bool { return v.Rejected })
		if e.NeedsUpdate() {
			r.tally.NeedUpdate = append(r.tally.NeedUpdate, e.Case)
		} else {
			values = append(values, pending...)
		}
	}
	if r.tally.Total = len(values); len(values) > 0 {
		err = r.interact(ctx, values)
	}
	_, printErr := os.Stdout.WriteString(r.layout.Closing(r.tally))
	if signal, ok := errors.AsType[interrupt](err); ok {
		return exitStatus(exitSignal + int(signal))
	}
	return cmp.Or(err, printErr, r.err)
}

// interact asks about each value, with the terminal in raw mode. A signal cancels ctx, so the terminal is
// restored then too.
func (r *review) interact(ctx context.Context, values []history.Value) error {
	signal.Ignore(sys.Suspend) // a stop would leave the shell a raw terminal
	restore, err := proc.RawTerminal()
	if err != nil {
		return err
	}
	defer restore()
	r.keys = untilDone(ctx, os.Stdin)
	for i, v := range values {
		if err := r.decide(i+1, v); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// decide shows one value and acts on a key. io.EOF ends the review.
func (r *review) decide(n int, v history.Value) error {
	loaded, err := r.snapshot.Read(v)
	heading := r.layout.Heading(n, r.tally.Total, v.Entry.Case)
	if err != nil {
		return showRaw(heading + r.layout.Problem(v.File+": "+err.Error()))
	}
	value := loaded.Golden(v.File)
	if err := showRaw(heading + r.layout.Value(value, v.Obstacle) + r.layout.Prompt()); err != nil {
		return err
	}
	for {
		key, err := r.nextKey()
		switch {
		case err != nil:
			return errors.Join(err, showRaw("\n"))
		case key == 'a':
			_, err := acceptValues(r.snapshot, []history.Value{v})
			return r.recordDecision("accepted", &r.tally.Accepted, err)
		case key == 'r':
			_, err := rejectValues(r.snapshot, []history.Value{v})
			return r.recordDecision("rejected", &r.tally.Rejected, err)
		case key == 's':
			return showRaw("skipped\n\n")
		case key == 'v':
			if err := showRaw("\n" + r.layout.Whole(value) + r.layout.Prompt()); err != nil {
				return err
			}
		}
	}
}

func (r *review) recordDecision(word string, count *int, err error) error {
	if err != nil {
		r.err = exitStatus(exitUsage)
		return showRaw("\n" + r.layout.Problem(err.Error()))
	}
	*count++
	return showRaw(word + "\n\n")
}

// nextKey reads a key. It skips escape sequences, so that the letters of an arrow key decide nothing.
func (r *review) nextKey() (byte, error) {
	var key [1]byte
	for escaped := false; ; {
		if _, err := io.ReadFull(r.keys, key[:]); err != nil {
			return 0, err
		}
		switch k := key[0]; {
		case k == keyInterrupt:
			return 0, interrupt(sys.Interrupt)
		case k == keyEnd || k == 'q':
			return 0, io.EOF
		case k == keyEscape:
			escaped = true
		case !escaped:
			return k, nil
		case k >= '@' && k != '[' && k != 'O':
			escaped = false
		}
	}
}

// showRaw writes to a terminal in raw mode, where a line feed does not return the carriage.
func showRaw(text string) error {
	_, err := os.Stdout.WriteString(strings.ReplaceAll(text, "\n", "\r\n"))
	return err
}
