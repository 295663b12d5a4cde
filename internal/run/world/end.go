package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/verdict"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// deferredTimeout is the time that each deferred function gets.
const deferredTimeout = 10 * time.Second

// Skip is the error that ends a case as skipped. Its text is the reason.
type Skip string

func (s Skip) Error() string { return string(s) }

// An Outcome is how a case ended, and the values that it compared with files.
type Outcome struct {
	event.CaseEnd
	Values      []Value
	Pos         event.Position // of its latest call of a built-in
	LastCommand *event.Command // nil if it ran none
}

type expectedFailure struct {
	reason     string
	unexpected event.Failure // reported if nothing fails
	firstValue int           // earlier mismatches are not excused
}

// Defer adds work that End does, last added first, however the case ends.
func (w *World) Defer(work func() error) { w.deferred = append(w.deferred, work) }

// Ending reports whether the case is running its deferred work.
func (w *World) Ending() bool { return w.ending }

// ExpectFailure says that a check or a status is known to fail from here on. If
// none does, the case fails with unexpected.
func (w *World) ExpectFailure(reason string, unexpected event.Failure) {
	w.xfail = &expectedFailure{reason: reason, unexpected: unexpected, firstValue: len(w.values)}
}

// Expectable returns err as a failure if it is one that a script may expect: a
// failed check or status, never a crash, a time-out, a limit or a mistake in the script.
func Expectable(err error) (*event.Failure, bool) {
	failure, ok := errors.AsType[*event.Failure](err)
	return failure, ok && (failure.Kind == event.KindCheck || failure.Kind == event.KindStatus)
}

// End finishes the case, whose script returned err: it does the deferred work,
// ends the case's processes, removes its directories and gives the verdict.
func (w *World) End(err error) Outcome {
	w.clock.stop()
	pos := cmp.Or(w.pos, event.Position{File: w.of.File})
	excused := w.xfail != nil && w.excuse(&err)
	w.diagnoseBackground(unjoined(err))
	errs := append(unjoined(err), w.runDeferred(w.deferred)...)
	errs = append(errs, w.judgeBackground()...)
	background := w.backgroundNotes(errs)
	w.procs.Dir = string(w.dirs)
	leftovers := w.procs.Close()
	w.reportLeftRunning()
	background = append(background, w.backgroundGoroutines()...)
	errs = append(append(errs, w.judgeStopped()...), w.judgeWatched())
	errs = slices.Concat(errs, w.judgeSanitizerLogs(), w.runDeferred(w.lastChecks))
	servers := w.servers()
	errs = append(errs, w.closeServers()...)
	w.releaseBackground()
	for _, release := range w.releasePorts {
		release()
	}
	w.host.locks.release(w.locks)

	w.reporting.Lock()
	w.ended = true
	w.reporting.Unlock()

	out := Outcome{CaseEnd: event.CaseEnd{Case: w.of, Duration: w.clock.elapsed()}, Values: w.values}
	out.LastCommand, out.Pos = w.lastCommand(), pos
	w.judge(&out.CaseEnd, errs, excused)
	if out.Verdict == event.Fail {
		f := &out.Failures[len(out.Failures)-1]
		f.Notes = slices.Concat(f.Notes, background)
		addServerNotes(out.Failures, servers)
	}
	if w.parent != nil && len(out.Failures) > 0 {
		w.addUnreported(&out.Failures[0])
	}
	w.explainFailures(out.Failures)
	if w.host.settings.Keep && w.parent == nil && len(out.Failures) > 0 {
		w.host.dirs.temp.Keep(string(w.dirs))
		out.Kept = string(w.dirs)
	} else if err := w.host.dirs.release(w.dirSet, !leftovers && len(out.Failures) == 0); err != nil {
		message := "cannot remove the case's directories: " + err.Error()
		out.Failures = append(out.Failures, event.Failure{Kind: event.KindError, Message: message})
		out.Verdict = verdict.Of(out.Verdict, out.Failures)
	}
	return out
}

// FailuresSoFar returns, without secrets, the failures of a case whose script returned err.
func (w *World) FailuresSoFar(err error) []event.Failure {
	var end event.CaseEnd
	w.judge(&end, unjoined(err), false)
	addServerNotes(end.Failures, w.servers())
	w.explainFailures(end.Failures)
	for i, f := range end.Failures {
		end.Failures[i] = w.host.Secrets.MaskFailure(f)
	}
	return end.Failures
}

// unjoined returns the errors that errors.Join has made into one.
func unjoined(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.Clone(joined.Unwrap())
	}
	return []error{err}
}

// excuse drops the failures that the case expected, and reports whether there were any.
func (w *World) excuse(err *error) (excused bool) {
	if _, ok := Expectable(*err); ok {
		*err, excused = nil, true
	}
	later := w.values[w.xfail.firstValue:]
	for i, v := range later {
		if v.Mismatch != nil && v.Mismatch.Kind == event.KindCheck {
			later[i].Mismatch, excused = nil, true
		}
	}
	if !excused && *err == nil {
		*err = &w.xfail.unexpected
	}
	return excused
}

func (w *World) runDeferred(works []func() error) (errs []error) {
	defer w.clock.stop() // the work can have set its timer again
	w.ending = true
	for _, work := range slices.Backward(works) {
		ctx, cancel := w.deferredContext()
		// Work that is deferred from here shares this time limit, so the loop ends.
		w.ctx, w.deferred = ctx, []func() error{work}
		for len(w.deferred) > 0 {
			last := len(w.deferred) - 1
			next := w.deferred[last]
			w.deferred = w.deferred[:last]
			if err := next(); err != nil {
				errs = append(errs, err)
				if ctx.Err() != nil {
					break // the rest would time out too
				}
			}
		}
		cancel()
	}
	return errs
}

func (w *World) deferredContext() (context.Context, context.CancelFunc) {
	limit := w.Scaled(deferredTimeout)
	ctx, cancel := proc.WithLimit(context.WithoutCancel(w.clock.ctx), limit, &event.Failure{
		Kind:    event.KindTimeout,
		Message: fmt.Sprintf("a deferred function timed out after %v", limit),
	})
	unwatch := context.AfterFunc(w.host.aborted, cancel)
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// judge fills in the verdict and its reasons. An error that is neither a
// failure nor a skip says that the run stopped before the case could end.
func (w *World) judge(end *event.CaseEnd, errs []error, excused bool) {
	end.Verdict = event.Pass
	if excused {
		end.Reason = w.xfail.reason
	}
	for _, v := range w.values {
		if v.Part == nil {
			file, _ := filepath.Rel(w.Root(), v.Path) // both are absolute
			end.Golden = append(end.Golden, v.Golden(file))
		}
		if v.Mismatch != nil {
			end.Failures = append(end.Failures, *v.Mismatch)
		}
	}
	for _, err := range errs {
		if failure, ok := errors.AsType[*event.Failure](err); ok {
			end.Failures = append(end.Failures, *failure)
		} else if skip, ok := errors.AsType[Skip](err); ok && end.Verdict != event.NotRun {
			end.Verdict, end.Reason = event.Skip, string(skip)
		} else if err != nil {
			end.Verdict, end.Reason = event.NotRun, err.Error()
		}
	}
	if end.Verdict != event.Pass {
		// The values of an unfinished case may be incomplete.
		for i := range end.Failures {
			if f := &end.Failures[i]; f.Acceptable {
				f.Acceptable = false
				hint := phrase.Hint("the case did not run to its end, so --update will not accept this")
				f.Notes = append(slices.Clip(f.Notes), hint)
			}
		}
	} else if len(end.Failures) == 0 && !w.busy && !excused {
		end.Failures = append(end.Failures, w.idleFailure())
	}
	if end.Verdict = verdict.Of(end.Verdict, end.Failures); end.Verdict == event.Fail {
		end.Reason = ""
	}
}

func (w *World) idleFailure() event.Failure {
	hint := "call run() or a check such as assert_eq(), or skip(reason)"
	if w.of.Name == "" && w.parent == nil {
		hint += "; if this is a helper file, start its name with _"
	}
	return event.Failure{
		Kind:    event.KindError,
		Message: "the " + w.clock.of + " runs no command and makes no check",
		Pos:     event.Position{File: w.of.File},
		Notes:   []event.Note{phrase.Hint(hint)},
	}
}
