package builtins

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys"
)

const maxPollInterval = 100 * time.Millisecond

func waitUntil() eval.Builtin {
	return eval.Builtin{
		Name: "wait_until", Params: `fn, timeout="10s"`, Fn: retry,
		Doc: `Calls fn until it succeeds, and returns its value. At the time-out it reports the last failure.

It tries again when a check or a status fails, a file is missing, or fn returns a false
value. None is success only if fn ended with a check or a command that held.`,
	}
}

func retry(c *eval.Call) (starlark.Value, error) {
	fn, w := c.Func("fn", 0), c.World()
	ctx, cancel := withTimeout(c, "of trying")
	defer cancel()
	if err := c.Err(); err != nil {
		return nil, err
	}
	var last *event.Failure
	var v starlark.Value
	var err error
	tries := 0
	w.Under(ctx, func() {
		for pause := time.Millisecond; err == nil; pause = min(pause*3/2, maxPollInterval) {
			err = w.Attempt(func() (err error) {
				held := w.LatestHeld()
				if v, err = c.Invoke(fn); err == nil && needsRetry(c, fn, v, held) {
					f := &event.Failure{Kind: event.KindCheck, Message: "the function returned " + brief(v)}
					c.Locate(f)
					return f
				}
				return err
			})
			f, again := retryable(err)
			if !again {
				return
			}
			last, tries, err = f, tries+1, w.Sleep(pause)
		}
	})
	if err == nil {
		w.Checked(fmt.Sprintf("held at try %d", tries+1))
		return v, nil
	}
	f, failed := errors.AsType[*event.Failure](err)
	if !failed || ctx.Err() == nil || last == nil {
		return nil, err
	}
	last.Kind, last.Message = event.KindTimeout, f.Message+": "+last.Message
	last.Notes = append(slices.Clip(last.Notes), event.Note{Label: "tries", Text: fmt.Sprint(tries)})
	return nil, last
}

// needsRetry reports whether fn's result v means "not yet". None counts as success only if a check or a
// command has passed during the try, and fn has no "return True".
func needsRetry(c *eval.Call, fn starlark.Callable, v starlark.Value, heldBefore int) bool {
	if v != starlark.None {
		return !bool(v.Truth())
	}
	return c.World().LatestHeld() <= heldBefore || c.CanReturnTrue(fn)
}

func retryable(err error) (*event.Failure, bool) {
	f, expectable := world.Expectable(err)
	return f, expectable ||
		f != nil && strings.HasPrefix(f.Message, "read: ") && strings.HasSuffix(f.Message, sys.ErrNoEntry.Error())
}
