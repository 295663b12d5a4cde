package builtins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxParallel bounds the rounds at once, each of which has directories and a thread.
const maxParallel = 1000

func repetition() []eval.Builtin {
	return []eval.Builtin{{
		Name: "repeat", Fn: repeatRounds,
		Params: "what, n=None, duration=None, parallel=1, keep_going=False, timeout=None, allow_failures=0",
		Doc: `Runs a command or a function again and again, and fails the case if too many rounds fail or none passes.

Each round has a private copy of the case's directories. A function may take the
round's number, from 1. The result has runs, passed, failed, failures (each with
cause, count and first_round) and durations (min, median, p95 and max, in seconds).

- n, duration: when to stop; one is needed. duration is added to the case's time limit.
- parallel: how many rounds run at once. Above 1, all that the function can reach is frozen.
- keep_going: go on after too many failures, to count them.
- timeout: each round's time limit.
- allow_failures: how many rounds may fail, though none may crash.`,
	}}
}

func repeatRounds(c *eval.Call) (starlark.Value, error) {
	o := repeat.Options{
		N: c.Int("n", 1), Duration: c.Limit("duration"), Parallel: c.Int("parallel", 1),
		KeepGoing: c.Bool("keep_going"), AllowFailures: c.Int("allow_failures", 0),
	}
	if o.N == 0 && o.Duration == 0 {
		_ = c.Invalid("n", "or duration is needed, to say when to stop")
	}
	if o.Parallel > maxParallel {
		_ = c.Invalid("parallel", "is past the limit of %d", maxParallel)
	}
	limit, body := cmp.Or(c.Limit("timeout"), world.NoTimeout), roundBody(c, o.Parallel > 1)
	if err := c.Err(); err != nil {
		return nil, err
	}
	w := c.World()
	w.ExtendTimeout(o.Duration)
	values := &roundValues{updating: w.Updating(), first: map[world.Place]roundValue{}}
	o.Observe = func(repeat.Round, *repeat.Group) error { return values.conflict() }
	defer c.BeginSlowExit()()
	summary, err := repeat.Run(c.Context(), o, func(ctx context.Context, number int) repeat.Round {
		round, err := w.Fork(ctx, limit)
		if err != nil && ctx.Err() != nil {
			return repeat.Round{Verdict: event.NotRun}
		} else if err != nil {
			return repeat.Round{Verdict: event.Fail, Failures: []event.Failure{*eval.Mistake(err.Error(), "")}}
		}
		return values.record(number, round.End(body(round, number)))
	})
	if err = cmp.Or(err, roundsVerdict(c, summary, o), values.recordIn(w)); err != nil {
		return nil, err
	}
	w.Checked(fmt.Sprintf("%d of %d rounds passed; the failure rate is %s",
		summary.Passed, summary.Runs(), summary.Rate()))
	return summaryValue(summary), nil
}

// roundBody returns what each round does in its world.
func roundBody(c *eval.Call, shared bool) func(round *world.World, number int) error {
	fn, isFunction := c.Value("what").(starlark.Callable)
	if !isFunction {
		cmd, want := world.Command{Args: words(c, "what")}, status{accepted: []string{"0"}}
		return func(round *world.World, _ int) error {
			done, err := round.Run(cmd)
			if err == nil {
				_, err = want.judge(round, done)
			}
			return err
		}
	}
	numbered := !eval.Accepts(fn, 0)
	if numbered && !eval.Accepts(fn, 1) {
		_ = c.Invalid("what", "must take no argument, or just the round's number")
	}
	if shared {
		if err := c.Share(fn); err != nil {
			_ = c.Invalid("what", "cannot run in parallel: %v", err)
		}
	}
	call := c.Later(fn)
	return func(round *world.World, number int) error {
		if numbered {
			return call(round, starlark.MakeInt(number))
		}
		return call(round)
	}
}

// roundsVerdict returns why the rounds end the case, or nil.
func roundsVerdict(c *eval.Call, s *repeat.Summary, o repeat.Options) error {
	cause := world.Cause(c.Context())
	_, timedOut := errors.AsType[*event.Failure](cause)
	switch {
	case slices.ContainsFunc(s.Groups, func(g *repeat.Group) bool { return g.Failures[0].Kind == event.KindCrash }),
		s.Failed > o.AllowFailures || s.Failed > 0 && (s.Passed == 0 || timedOut):
		return roundsFailure(s)
	case cause != nil:
		return cause
	case s.Skipped:
		return world.Skip(s.SkipReason)
	case s.Passed == 0:
		return &event.Failure{Kind: event.KindTimeout, Message: "no round ran to its end in " + o.Duration.String()}
	}
	return nil
}

// roundsFailure shows the first round of one cause in full, and lists the others.
// A cause that a script may not expect goes first, so that xfail cannot hide it.
func roundsFailure(s *repeat.Summary) *event.Failure {
	shown := s.Groups[max(0, slices.IndexFunc(s.Groups, func(g *repeat.Group) bool {
		_, expectable := world.Expectable(&g.Failures[0])
		return !expectable
	}))]
	f := shown.Failures[0]
	f.Message = fmt.Sprintf("round %d: %s", shown.First, f.Message)
	f.Notes = append(slices.Clip(f.Notes), event.Note{
		Label: "rounds", Text: fmt.Sprintf("%d of %d failed: %s", s.Failed, s.Runs(), s.Rate()),
	})
	if len(s.Groups) > 1 {
		var causes strings.Builder
		for _, g := range s.Groups {
			fmt.Fprintf(&causes, "%dx, first in round %d: %s\n", g.Count, g.First, g.Cause)
		}
		f.Notes = append(f.Notes, event.Note{Label: "causes", Text: causes.String()})
	}
	if f.Golden = ""; f.Acceptable {
		f.Acceptable = false
		f.Notes = append(f.Notes, phrase.Hint("--update accepts a value that every round gives"))
	}
	return &f
}

func summaryValue(s *repeat.Summary) starlark.Value {
	failures := tupleOf(s.Groups, func(g *repeat.Group) starlark.Value {
		return value.NewStruct("failure", starlark.StringDict{
			"cause": starlark.String(g.Cause), "count": starlark.MakeInt(g.Count),
			"first_round": starlark.MakeInt(g.First),
		})
	})
	seconds := func(d time.Duration) starlark.Value { return starlark.Float(d.Seconds()) }
	d := &s.Durations
	return value.NewStruct("rounds", starlark.StringDict{
		"runs": starlark.MakeInt(s.Runs()), "passed": starlark.MakeInt(s.Passed), "failed": starlark.MakeInt(s.Failed),
		"failures": starlark.NewList(failures),
		"durations": value.NewStruct("durations", starlark.StringDict{
			"min": seconds(d.Min), "median": seconds(d.Percentile(50)),
			"p95": seconds(d.Percentile(95)), "max": seconds(d.Max),
		}),
	})
}
