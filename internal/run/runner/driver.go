package runner

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// A Driver lets another scheduler, such as go test's, say which cases run and when. Choose the
// cases before the first call of Run, and a table's rows before the first of them runs. Nothing
// is built or reported until then. It is safe for concurrent use.
type Driver struct {
	run    *run
	caller context.Context
	ctx    context.Context
	begin  sync.Once
	end    func() (Result, error) // nil until begun
	broken *event.Failure         // the build's

	announcing sync.Mutex // held while a table is announced
	mu         sync.Mutex
	tasks      map[string]task         // by id, those that have not run
	chosen     map[string][]event.Case // by table, or "" for the plan: not yet announced
	open       map[string]event.Case   // announced, and not yet run
	watched    map[string]event.Reporter
}

// Drive hands the session's one run to the caller, who must call Close.
func (s *Session) Drive(ctx context.Context, reporters ...event.Reporter) *Driver {
	d := &Driver{
		caller: ctx, tasks: map[string]task{}, chosen: map[string][]event.Case{},
		open: map[string]event.Case{}, watched: map[string]event.Reporter{},
	}
	d.run = s.newRun(append([]event.Reporter{event.ReporterFunc(d.route)}, reporters...), true)
	d.run.idle = func(wait func()) { wait() }
	for _, t := range d.run.tasks() {
		d.tasks[t.ID] = t
	}
	return d
}

// Root is the absolute path of the project root.
func (d *Driver) Root() string { return d.run.plan.Root }

// Cases lists the cases and tables that were found.
func (d *Driver) Cases() []event.Case { return casesOf(d.run.tasks()) }

// tableOf is the id of the table that has the row c, or "".
func tableOf(c event.Case) string {
	if c.Row == "" {
		return ""
	}
	return caseid.Of(c).Test().String()
}

// Choose says that a case, a table or a row is to run.
func (d *Driver) Choose(c event.Case) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.chosen[tableOf(c)] = append(d.chosen[tableOf(c)], c)
}

// Run runs a chosen case or row, and gives its events to watch as well as to the reporters.
// For a table it returns the rows, which are then to be chosen and run. With held, the case
// waits for its update to be written, and gets no CaseEnd before Close.
func (d *Driver) Run(c event.Case, watch event.Reporter) (rows []event.Case, isTable, held bool) {
	d.begin.Do(func() {
		cases, _ := d.takeChosen("")
		d.ctx, d.end = d.run.begin(d.caller, cases)
	})
	d.announce(tableOf(c))
	d.mu.Lock()
	t := d.tasks[c.ID]
	d.watched[c.ID] = watch
	delete(d.open, c.ID)
	d.mu.Unlock()
	if d.broken != nil {
		_ = watch.Report(event.BuildEnd{Failure: d.broken}) // the case's end follows either way
	}
	p := d.run.runTask(d.ctx, t)

	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.watched, c.ID)
	if p.isTable {
		d.chosen[c.ID] = nil
	}
	for _, row := range p.rows {
		d.tasks[row.ID] = row
	}
	return casesOf(p.rows), p.isTable, p.held
}

// takeChosen opens the chosen rows of a table, or the chosen cases for "", unless that has been done.
func (d *Driver) takeChosen(table string) (cases []event.Case, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	cases, ok = d.chosen[table]
	delete(d.chosen, table)
	for _, c := range cases {
		d.open[c.ID] = c
	}
	return cases, ok
}

// announce puts a table's chosen rows in its place, before any of them runs.
func (d *Driver) announce(table string) {
	d.announcing.Lock()
	defer d.announcing.Unlock()
	if rows, ok := d.takeChosen(table); ok {
		d.run.emit(event.Table{ID: table, Rows: rows})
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

// Close writes updates, cleans up, and returns what Session.Run would for the chosen cases.
func (d *Driver) Close() (Result, error) {
	if d.end == nil {
		return Result{}, d.run.Close()
	}
	for _, table := range slices.Sorted(maps.Keys(d.chosen)) {
		d.announce(table)
	}
	for _, c := range d.open {
		d.run.emit(event.CaseEnd{Case: c, Verdict: event.NotRun})
	}
	return d.end()
}
