package suite

import (
	"context"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

// A Driver lets another scheduler, such as go test's, say which cases run and
// when. Choose the cases before the first call of Rows or Run, and a table's rows
// before the first of them runs. Nothing is built or reported until then.
type Driver struct {
	runner *runner
	caller context.Context
	ctx    context.Context
	begin  sync.Once
	end    func() (Result, error) // nil until begun
	broken *event.Failure         // the build's

	announcing sync.Mutex // held while a table is announced
	mu         sync.Mutex
	units      map[string]*unit
	chosen     []*unit
	rows       map[*unit][]event.Case // chosen, and not yet announced
	open       map[string]event.Case  // announced, and not yet run
	watched    map[string]event.Reporter
	setUps     map[*unit]*setUp // each until a case of the unit reports it
}

// Drive finds the cases as Run does. The caller must call Close.
func Drive(ctx context.Context, cfg Config, paths ...string) (*Driver, error) {
	s, err := prepare(ctx, cfg, paths)
	if err != nil {
		return nil, err
	}
	d := &Driver{
		caller: ctx, units: map[string]*unit{}, rows: map[*unit][]event.Case{},
		open: map[string]event.Case{}, watched: map[string]event.Reporter{}, setUps: map[*unit]*setUp{},
	}
	for _, u := range s.plan.units {
		d.units[u.ID] = u
	}
	d.runner = s.runner(append([]event.Reporter{event.ReporterFunc(d.route)}, cfg.Reporters...))
	d.runner.worlds = s.host.With(d.runner.emit, func(wait func()) { wait() })
	return d, nil
}

// Root is the absolute path of the project root.
func (d *Driver) Root() string { return d.runner.plan.root }

// Cases lists the cases and tables that were found.
func (d *Driver) Cases() (cases []event.Case) {
	for _, u := range d.runner.plan.units {
		cases = append(cases, u.Case)
	}
	return cases
}

func (d *Driver) unitOf(c event.Case) *unit {
	if c.Row == "" {
		return d.units[c.ID]
	}
	return d.units[c.File+"::"+c.Name]
}

// Choose says that a case, a table or a row is to run.
func (d *Driver) Choose(c event.Case) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if u := d.unitOf(c); c.Row == "" {
		d.chosen, d.open[c.ID] = append(d.chosen, u), c
	} else {
		d.rows[u] = append(d.rows[u], c)
	}
}

func (d *Driver) start() {
	d.begin.Do(func() {
		d.runner.plan.units = d.chosen
		d.ctx, d.end = d.runner.begin(d.caller, true)
	})
}

// Rows returns a table's rows, for which it runs the set-up. It returns nil for a
// plain case, and for a table whose set-up fails, which Run then reports.
func (d *Driver) Rows(c event.Case) (rows []event.Case) {
	d.start()
	u := d.unitOf(c)
	if u.Name == "" || u.test.IsFunction() || d.ctx.Err() != nil {
		return nil
	}
	names, before := d.setUp(u)
	if u.recalled && names != nil {
		d.runner.dropGoneRows(u, names)
	}
	names, _ = u.wanted(names) // Run meets the error again
	for _, name := range names {
		rows = append(rows, u.WithRow(name))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setUps[u] = before
	if rows != nil {
		d.rows[u] = []event.Case{}
	}
	return rows
}

// setUp runs a table's set-up, with the retries that a case has, and reports nothing yet.
func (d *Driver) setUp(u *unit) (rows []string, s *setUp) {
	s = &setUp{}
	var mu sync.Mutex
	keep := func(e event.Event) {
		mu.Lock()
		defer mu.Unlock()
		s.events = append(s.events, e)
	}
	worlds := d.runner.host.With(keep, func(wait func()) { wait() })
	s.Outcome = d.runner.withRetries(d.ctx, task{Case: u.Case, unit: u}, keep, func(c event.Case) world.Outcome {
		var ended *world.Outcome
		if rows, ended = rowsOf(d.ctx, worlds, u); ended != nil {
			return *ended
		}
		s.reached, s.events = true, nil
		return world.Outcome{CaseEnd: event.CaseEnd{Case: c, Verdict: event.Pass}}
	})
	return rows, s
}

// Run runs a chosen case or row, and gives its events to watch, as well as to the
// reporters. One that waits for its update to be written gets no CaseEnd before Close.
func (d *Driver) Run(c event.Case, watch event.Reporter) (waits bool) {
	d.start()
	u := d.unitOf(c)
	if u.emptied { // the reporters know already
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.open, c.ID)
		_ = watch.Report(event.CaseEnd{Case: c, Verdict: event.Skip, Reason: "its rows are gone"})
		return false
	}
	d.announce(u)
	d.mu.Lock()
	d.watched[c.ID] = watch
	delete(d.open, c.ID)
	t := task{Case: c, unit: u, before: d.setUps[u]}
	delete(d.setUps, u)
	d.mu.Unlock()
	if d.broken != nil {
		_ = watch.Report(event.BuildEnd{Failure: d.broken}) // the case's end follows either way
	}
	waits = d.runner.runTask(d.ctx, t)
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.watched, c.ID)
	return waits
}

// announce puts a table's chosen rows in its place, before any of them runs.
func (d *Driver) announce(u *unit) {
	d.announcing.Lock()
	defer d.announcing.Unlock()
	d.mu.Lock()
	rows, isTable := d.rows[u]
	if isTable {
		delete(d.rows, u)
		delete(d.open, u.ID)
		for _, row := range rows {
			d.open[row.ID] = row
		}
	}
	d.mu.Unlock()
	if isTable {
		d.runner.emit(event.Table{ID: u.ID, Rows: rows})
	}
}

func (d *Driver) route(e event.Event) error {
	var id string
	switch e := e.(type) {
	case event.BuildEnd:
		d.broken = e.Failure
	case event.CaseStart:
		id = e.ID
	case event.Step:
		id = e.ID
	case event.CaseEnd:
		id = e.ID
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if watch := d.watched[id]; watch != nil {
		return watch.Report(e)
	}
	return nil
}

// Close writes updates, cleans up, and returns what Run would for the chosen cases.
func (d *Driver) Close() (Result, error) {
	if d.end == nil {
		return Result{}, d.runner.Close()
	}
	for _, u := range d.chosen {
		d.announce(u)
	}
	for _, c := range d.open {
		d.runner.emit(event.CaseEnd{Case: c, Verdict: event.NotRun})
	}
	return d.end()
}
