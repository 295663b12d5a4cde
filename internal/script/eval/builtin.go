package eval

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
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Builtin declares a name that scripts can use.
type Builtin = Spec[Call]

// A Spec is interp.Builtin, which documents it, for calls of the type C. The two convert to each other.
type Spec[C any] struct {
	Name, Params, Doc, Group             string
	Method                               bool
	Callers                              string
	Fn                                   func(*C) (starlark.Value, error)
	Value                                starlark.Value
	Pure, ReadsFiles, Deep               bool
	Unused, Pattern, Condition, Distinct string
}

// Adapt returns b for another type of call, which convert turns into b's.
func Adapt[To, From any](b Spec[From], convert func(*To) *From) Spec[To] {
	adapted := Spec[To]{
		Name: b.Name, Params: b.Params, Doc: b.Doc, Group: b.Group, Method: b.Method, Callers: b.Callers,
		Value: b.Value, Pure: b.Pure,
		ReadsFiles: b.ReadsFiles, Deep: b.Deep, Unused: b.Unused,
		Pattern: b.Pattern, Condition: b.Condition, Distinct: b.Distinct,
	}
	if b.Fn != nil {
		adapted.Fn = func(c *To) (starlark.Value, error) { return b.Fn(convert(c)) }
	}
	return adapted
}

// Signature shows how the built-in is used.
func (b Spec[C]) Signature() string {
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
func Method(b Builtin) *starlark.Builtin {
	b.Method = true
	return starlark.NewBuiltin(b.Name, declare(b).call)
}

func (d *declaration) call(
	st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	t := threadOf(st)
	if t.ctx.Err() != nil {
		return nil, world.Cause(t.ctx)
	}
	if d.Callers == "libraries" && !t.isInLibrary() {
		return nil, fmt.Errorf("%s() is not among the built-ins that scripts may call here", d.Name)
	}
	c := &Call{thread: t, decl: d, pure: d.Pure}
	if err := c.bind(args, kwargs); err != nil {
		return nil, err
	}
	if w := t.run.world; w != nil {
		if observer, ok := w.Auditor().(Observer); ok {
			if err := observer.Observe(c); err != nil {
				return nil, err
			}
		}
	}
	if !d.Pure && t.run.preview != nil {
		return d.previewCall(c), nil
	} else if !d.Pure {
		if t.run.world == nil {
			return nil, fmt.Errorf("%s() can only be called by a case: %s", d.Name, t.run.withoutWorld)
		}
		pos := t.caseFilePosition()
		t.run.world.At(pos)
		t.lastCall.Store(&pos)
		t.inBuiltin.Add(1)
		defer t.inBuiltin.Add(-1)
	}
	if d.Deep {
		for _, arg := range slices.Concat(c.args, c.rest) {
			if err := value.CheckSize(arg); err != nil {
				return nil, err
			}
		}
	}
	v, err := d.run(c)
	c.noteReturn(v, err)
	if !c.pure {
		t.record(c, args, kwargs, v)
	}
	if c.err != nil {
		return nil, c.err
	}
	if err != nil {
		return nil, c.explain(err)
	}
	if v == nil {
		return starlark.None, nil
	}
	if !c.pure {
		t.noteWorldValue()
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

// isInLibrary reports whether the innermost Starlark function that is running is a library's.
func (t *thread) isInLibrary() bool {
	frames := scriptFrames(t.CallStack())
	return len(frames) > 0 && inLibrary(frames[0])
}

// CheckDeclared returns an error for a built-in with neither Fn nor Value, which a misspelt name in
// builtins.Only gives.
func CheckDeclared(builtins []Builtin) error {
	var names []string
	for _, b := range builtins {
		if b.Fn == nil && b.Value == nil {
			return fmt.Errorf("the built-in %q has neither Fn nor Value%s", b.Name, suggest.Hint(b.Name, names))
		}
		names = append(names, b.Name)
	}
	return nil
}
