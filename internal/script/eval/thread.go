package eval

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// How long a script may take to notice that its context has ended. Starlark's
// own functions never do, and a goroutine cannot be killed.
const (
	abandonAfter        = time.Second
	abandonBuiltinAfter = 5 * time.Second // a built-in may have programs to stop
)

// A run is one execution of a top level, a test or a deferred function.
type run struct {
	script       *Script      // the file whose lines failures point at
	world        *world.World // nil in a loaded module and in configuration
	withoutWorld string       // why there is none
	origin       starlark.CallStack
	table        *value.Table     // of the row that is running, or nil
	held         map[heldKey]bool // see Call.NoteHeld
	detached     bool             // it serves many cases, as a fixture does
	preview      *unknown         // set while built-ins with effects are left out
	recording    *recording       // set while a set-up is evaluated
}

type thread struct {
	*starlark.Thread
	run       *run
	replayed  starlark.CallStack // of the call that is being replayed
	ctx       context.Context
	slowExits atomic.Int32 // calls of BeginSlowExit that are not done
	inBuiltin atomic.Int32 // calls of built-ins with effects that have not returned
	// lastCall is where the latest such call was made. The call stack is not safe to read from outside.
	lastCall atomic.Pointer[event.Position]

	readings       []*reading // the latest, oldest first
	readingBytes   int
	forgotReadings bool
	located        *event.Failure // the failure that the running built-in has given to LocateText
}

const threadKey = "starcheck"

func threadOf(st *starlark.Thread) *thread { return st.Local(threadKey).(*thread) }

// do runs body on a fresh thread. Its error is nil, a located *event.Failure, a
// world.Skip, or the cause of ctx.
func (r *run) do(ctx context.Context, body func(*thread) error) error {
	return onGoroutine(func() error { return r.doCase(ctx, body) }) // the caller may be locked to a thread
}

// doCase is a quicker do, for the runner's own goroutines.
func (r *run) doCase(ctx context.Context, body func(*thread) error) error {
	t := &thread{Thread: &starlark.Thread{}, run: r, ctx: ctx}
	t.SetLocal(threadKey, t)
	t.Print = func(*starlark.Thread, string) {}
	t.Load = func(_ *starlark.Thread, name string) (starlark.StringDict, error) { return t.load(name) }
	t.OnMaxSteps = func(*starlark.Thread) { t.checkDepth() }
	t.checkDepth()

	crashed := func(why string) error {
		f := Mistake("a built-in crashed: "+why, "")
		f.Pos.File = r.script.name
		return f
	}
	guarded := func() (err error) {
		growStack()
		defer func() {
			if p := recover(); p != nil {
				err = crashed(fmt.Sprint(p))
			}
		}()
		return t.outcome(body(t))
	}
	err := callAbandonable(ctx, func() error {
		if r.script.in.options.OnlyOwnCode {
			return guarded()
		}
		return onGoroutine(guarded) // a coroutine that ends locked to a thread ends the process
	}, t.stop)
	if errors.Is(err, errGoexit) {
		return crashed(err.Error())
	}
	return err
}

// stop cancels the thread and waits for done. It returns an error if it has waited in vain.
func (t *thread) stop(done <-chan struct{}) error {
	t.Cancel("its time is up")
	for left := abandonBuiltinAfter; left > 0; left -= abandonAfter {
		inBuiltin := t.inBuiltin.Load() > 0
		if t.slowExits.Load() > 0 {
			left = abandonBuiltinAfter
		}
		select {
		case <-done:
			return nil
		case <-time.After(abandonAfter):
		}
		if !inBuiltin && t.inBuiltin.Load() == 0 {
			break
		}
	}
	return t.abandoned()
}

// result is r.do for a body that returns a value. With an error it returns the zero value, since
// the thread may still be running.
func result[T any](ctx context.Context, r *run, body func(*thread) (T, error)) (zero T, _ error) {
	var v T
	if err := r.do(ctx, func(t *thread) (err error) {
		v, err = body(t)
		return err
	}); err != nil {
		return zero, err
	}
	return v, nil
}

// growStack gives a new goroutine the stack that a call of run() needs, in one step. Go would double
// it three times, and copy the interpreter's frames each time.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}

// abandoned is the error for a thread that has not stopped, at the last position that is known of it.
func (t *thread) abandoned() error {
	err := world.Cause(t.ctx)
	f, ok := errors.AsType[*event.Failure](err)
	if !ok {
		return err
	}
	f.Pos = event.Position{File: t.run.script.name}
	f.Notes = append(slices.Clip(f.Notes),
		phrase.Hint("the script is in one long operation that cannot be interrupted, as on a huge value"))
	if last := t.lastCall.Load(); last != nil && t.inBuiltin.Load() > 0 {
		t.run.script.point(f, last.Line, last.Col, 1)
	} else if last != nil {
		f.Trace = []event.Frame{{Label: "some time after", Pos: *last}}
	}
	return err
}

// stack is the thread's call stack, below the place that scheduled its work.
func (t *thread) stack() starlark.CallStack { return slices.Concat(t.run.origin, t.CallStack()) }

// outcome turns an error of Starlark's into one of those that do returns.
func (t *thread) outcome(err error) error {
	if err == nil {
		return nil
	}
	if skip, ok := errors.AsType[world.Skip](err); ok {
		return skip
	}
	f, ok := errors.AsType[*event.Failure](err)
	switch {
	case ok:
	case t.ctx.Err() != nil:
		cause := world.Cause(t.ctx)
		if f, ok = errors.AsType[*event.Failure](cause); !ok {
			return cause
		}
	case errors.Is(err, value.ErrTooLarge):
		f = PastLimit(value.ErrTooLarge.Error())
	case errors.Is(err, value.ErrTooNested):
		f = PastLimit(value.ErrTooNested.Error())
	case strings.HasSuffix(err.Error(), tooDeep):
		f = PastLimit(tooDeep)
	default:
		f = Mistake(err.Error()+t.run.keywordHint(err), runtimeAdvice(err.Error()))
	}
	if f.Pos.File == "" {
		stack := t.run.origin
		if evalErr, ok := errors.AsType[*starlark.EvalError](err); ok {
			stack = slices.Concat(stack, evalErr.CallStack)
		}
		t.run.locate(f, stack)
	}
	return f
}

// keywordHint suggests a parameter, if err is about an unknown keyword in a call of a script's function.
func (r *run) keywordHint(err error) string {
	_, quoted, _ := strings.Cut(err.Error(), " got an unexpected keyword argument ")
	keyword, notOne := strconv.Unquote(quoted)
	evalErr, ok := errors.AsType[*starlark.EvalError](err)
	if notOne != nil || !ok || len(evalErr.CallStack) == 0 {
		return ""
	}
	callee := evalErr.CallStack.At(0)
	var names []string
	if script := r.scriptAt(callee.Pos); script != nil {
		for def := range nodesIn[*syntax.DefStmt](script.reparse()) {
			if def.Name.Name != callee.Name {
				continue
			}
			for _, param := range def.Params {
				if name, ok := param.(*syntax.Ident); ok {
					names = append(names, name.Name)
				} else if !isStarred(param) {
					names = append(names, keywordOf(param))
				}
			}
		}
	}
	return suggest.Hint(keyword, names)
}

// runtimeAdvice returns the hint for one of Starlark's own errors, or "".
func runtimeAdvice(message string) string {
	switch text, isNumber := strings.CutPrefix(message, "int: invalid literal with base 10: "); {
	case isNumber && strings.TrimSpace(text) != text:
		return "the text has a newline or spaces round it; use .strip()"
	case strings.Contains(message, "frozen"):
		return "a test cannot change the file's globals, nor a parallel round what it shares; " +
			"make a copy with list() or dict()"
	case strings.Contains(message, "comparison exceeded maximum recursion depth"):
		return "== looks 10 levels deep; assert_eq() looks further"
	case strings.Contains(message, "string value is not iterable"):
		return "use .splitlines(), .split() or .elems()"
	}
	return ""
}
