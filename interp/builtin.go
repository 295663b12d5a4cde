package interp

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/phrase"
	"github.com/starcheck/starcheck/internal/suggest"
	"github.com/starcheck/starcheck/internal/value"
	"github.com/starcheck/starcheck/world"
)

// A Builtin declares a name that scripts can use. The one declaration gives its
// argument binding, its error messages and its documentation.
type Builtin struct {
	Name   string // "run", or "re.match" for a member of a module
	Params string // as in a def: `cmd, *args, status=0`
	Doc    string // a sentence that sums it up, then Markdown paragraphs

	// Fn does the work; a nil value means None. A *event.Failure keeps its kind
	// and evidence, and any other error is a mistake in the script.
	Fn func(*Call) (starlark.Value, error)
	// Value, in place of Params and Fn, declares a frozen constant.
	Value starlark.Value

	// Pure promises that Fn changes nothing and gives the same result in every
	// case of a file. Only then can it be called where there is no case.
	Pure bool
	// Deep says that it prints or compares all that its arguments hold, so those past the limits of size are refused.
	Deep bool
	// Unused, if set, refuses a call whose result is dropped, with this advice.
	Unused string
	// Pattern names the parameter, if any, in which {{...}} has a meaning.
	Pattern string
	// Condition names the parameter, if any, that must be true. An argument that always is, is refused.
	Condition string
	// Distinct names the parameter, if any, whose dict must not lose an entry to a repeated key.
	Distinct string
}

// Signature shows how the built-in is used.
func (b Builtin) Signature() string {
	if b.Value != nil {
		return b.Name
	}
	return b.Name + "(" + b.Params + ")"
}

// A declaration is a Builtin with its parameters, which are parsed at first use.
type declaration struct {
	Builtin
	params func() (*params, error)
}

type params struct {
	names      []string
	defaults   []starlark.Value // nil where an argument is needed
	positional int              // how many of names can be given by position
	rest       bool             // *args
	extra      bool             // **kwargs
}

func declare(b Builtin) *declaration {
	return &declaration{Builtin: b, params: sync.OnceValues(func() (*params, error) { return parseParams(b) })}
}

// argument returns the expression that a call gives for param, or nil.
func (d *declaration) argument(call *syntax.CallExpr, param string) syntax.Expr {
	p, err := d.params()
	if err != nil {
		return nil
	}
	return argument(call, param, slices.Index(p.names, param))
}

func parseParams(b Builtin) (*params, error) {
	v, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, b.Name, "lambda "+b.Params+": None", nil)
	fn, ok := v.(*starlark.Function)
	if !ok {
		return nil, fmt.Errorf("the built-in %s is declared with bad parameters: %w", b.Name, err)
	}
	fn.Freeze()
	return paramsOf(fn), nil
}

func paramsOf(fn *starlark.Function) *params {
	p := &params{rest: fn.HasVarargs(), extra: fn.HasKwargs()}
	named := fn.NumParams()
	for _, starred := range []bool{p.rest, p.extra} {
		if starred {
			named--
		}
	}
	for i := range named {
		name, _ := fn.Param(i)
		p.names, p.defaults = append(p.names, name), append(p.defaults, fn.ParamDefault(i))
	}
	p.positional = named - fn.NumKwonlyParams()
	return p
}

// Method makes a callable for a value's attribute out of a declaration.
func Method(b Builtin) *starlark.Builtin { return starlark.NewBuiltin(b.Name, declare(b).call) }

func (d *declaration) call(st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	t := threadOf(st)
	if t.ctx.Err() != nil {
		return nil, world.Cause(t.ctx)
	}
	c := &Call{thread: t, decl: d, pure: d.Pure}
	if err := c.bind(args, kwargs); err != nil {
		return nil, err
	}
	if !d.Pure {
		if t.run.world == nil {
			return nil, fmt.Errorf("%s() can only be called by a case: %s", d.Name, t.run.withoutWorld)
		}
		pos := t.caseFilePosition()
		t.run.world.At(pos)
		t.lastCall.Store(&pos)
		t.acting.Add(1)
		defer t.acting.Add(-1)
	}
	if d.Deep {
		for _, arg := range slices.Concat(c.args, c.rest) {
			if err := value.CheckSize(arg); err != nil {
				return nil, err
			}
		}
	}
	v, err := d.run(c)
	t.run.effects = t.run.effects || !c.pure
	if c.err != nil {
		return nil, c.err
	}
	if err != nil {
		return nil, c.explain(err)
	}
	if v == nil {
		return starlark.None, nil
	}
	return v, nil
}

// run turns a panic into a failure at the script's line, with the stack for the built-in's author.
func (d *declaration) run(c *Call) (v starlark.Value, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &event.Failure{
				Kind: event.KindError, Message: fmt.Sprintf("the built-in %s crashed: %v", d.Name, p),
				Notes: []event.Note{{Label: "in", Text: panicSite()}},
			}
		}
	}()
	return d.Fn(c)
}

// panicSite names the Go line that panicked, when called by a deferred function.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		if frame, more := frames.Next(); !more || !strings.Contains(frame.Function, "runtime") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

// explain names the built-in in a plain error.
func (c *Call) explain(err error) error {
	_, isFailure := errors.AsType[*event.Failure](err)
	_, isSkip := errors.AsType[world.Skip](err)
	if isFailure || isSkip || c.thread.ctx.Err() != nil {
		return err
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has its own words
		err = fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return fmt.Errorf("%s: %w", c.decl.Name, err)
}

func (c *Call) bind(args starlark.Tuple, kwargs []starlark.Tuple) error {
	p, err := c.decl.params()
	if err != nil {
		return err
	}
	c.params, c.args = p, make([]starlark.Value, len(p.names))
	if c.rest = args[copy(c.args[:p.positional], args):]; len(c.rest) > 0 && !p.rest {
		return c.usage("", "takes at most %s by position, not %d", phrase.Count(p.positional, "argument"), len(args))
	}
	for _, pair := range kwargs {
		name, _ := starlark.AsString(pair[0])
		switch i := slices.Index(p.names, name); {
		case i < 0 && p.extra:
			c.extra = append(c.extra, pair)
		case i < 0:
			return c.usage(name, "has no parameter %s%s", name, suggest.Hint(name, p.names))
		case c.args[i] != nil:
			return c.usage(name, "got two values for %s", name)
		default:
			c.args[i] = pair[1]
		}
	}
	for i, name := range p.names {
		if c.args[i] == nil {
			if c.args[i] = p.defaults[i]; c.args[i] == nil {
				return c.usage("", "needs the argument %s", name)
			}
		}
	}
	return nil
}

func (c *Call) usage(keyword, format string, args ...any) error {
	f := &event.Failure{
		Kind:    event.KindError,
		Message: c.decl.Name + "() " + fmt.Sprintf(format, args...),
		Notes:   []event.Note{{Label: "usage", Text: strings.Join(strings.Fields(c.decl.Signature()), " ")}},
	}
	if call, ok := c.thread.run.locate(f, c.thread.stack()).(*syntax.CallExpr); ok {
		if named := keywordArgument(call, keyword); named != nil {
			c.thread.run.script.pointAt(f, named.X)
		}
	}
	return f
}
