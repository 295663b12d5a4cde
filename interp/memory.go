package interp

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

// Exec runs the cases of a script that is in memory, one after another, and
// returns how each ended. name places it under o.Root, by default the current
// directory. A failed case is a result; a script that does not compile is an error.
func Exec(ctx context.Context, o Options, name, source string) (ends []event.CaseEnd, err error) {
	if o.Root, err = filepath.Abs(o.Root); err != nil {
		return nil, err
	}
	if o.Root, err = filepath.EvalSymlinks(o.Root); err != nil {
		return nil, err
	}
	s, err := New(o).Compile(name, source)
	if err != nil {
		return nil, err
	}
	host, err := world.NewHost(world.Settings{Root: o.Root, AllowProgram: o.AllowProgram})
	if err != nil {
		return nil, err
	}
	e := &execution{ctx: ctx, host: host}
	if len(s.tests) == 0 {
		e.run(event.Case{ID: name, File: name}, s.Run)
	}
	for _, test := range s.tests {
		e.runTest(s, test)
	}
	return e.ends, errors.Join(e.err, context.Cause(ctx), host.Close())
}

type execution struct {
	ctx  context.Context
	host *world.Host
	ends []event.CaseEnd
	err  error
}

func (e *execution) run(c event.Case, body func(*world.World) error) {
	if e.err != nil || e.ctx.Err() != nil {
		return
	}
	var w *world.World
	if w, e.err = e.host.New(e.ctx, c); e.err == nil {
		e.ends = append(e.ends, e.host.Mask(w.End(body(w)).CaseEnd).(event.CaseEnd))
	}
}

func (e *execution) runTest(s *Script, test Test) {
	c := event.Case{ID: s.name + "::" + test.Name, File: s.name, Name: test.Name}
	var rows []string
	for i := 0; i == 0 || i < len(rows); i++ {
		e.run(c, func(w *world.World) error {
			return s.RunTest(w, test, func(found []string) (string, error) {
				if rows == nil {
					rows = found
				}
				if rows == nil {
					return "", nil
				}
				w.Rename(c.WithRow(rows[i]))
				return rows[i], nil
			})
		})
	}
}
