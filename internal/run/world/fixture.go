package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxFixtureDepth bounds a chain of fixtures that ask for one another, as a runaway recursion makes.
const maxFixtureDepth = 100

// A FixtureRequest names a fixture. Equal requests get the same one.
type FixtureRequest struct {
	Name   string // as a call, with its arguments
	File   string // that defines it
	Shared bool   // its askers get no copy of it
}

// A fixture is set-up that runs once, in a world that lasts until the run ends.
type fixture struct {
	FixtureRequest
	askedBy  string   // the id of the case that shows its failure in full
	attempt  int      // of that case
	depth    int      // how many fixtures stand above it
	waitsFor *fixture // guarded by the table's lock
	done     chan struct{}

	// These are set before done is closed.
	world *World
	value fmt.Stringer
	files []*fsutil.Snapshot
	err   error

	movedAside bool        // see seal
	lastChecks []LastCheck // see CheckLast
}

// A fixtureTable holds the fixtures of a run.
type fixtureTable struct {
	mu        sync.Mutex
	byRequest map[FixtureRequest]*fixture
	built     []*fixture // in the order in which they were completed
	building  sync.WaitGroup
}

// UseFixture returns what build has returned for r, calling it in a world of its own if no case has
// yet. w then gets its variables and, unless it is shared, a copy of its files. relocate turns the
// fixture's paths in a text into w's. The wait is not timed.
func UseFixture[T fmt.Stringer](
	w *World, r FixtureRequest, build func(*World) (T, error),
) (value T, relocate func(string) string, err error) {
	var f *fixture
	for f == nil || f.wasCancelled() && w.ctx.Err() == nil { // by another run of the same host
		var isNew bool
		if f, isNew, err = w.host.fixtures.find(w, r); err != nil {
			return value, nil, err
		}
		if isNew {
			go w.buildFixture(f, func(own *World) (err error) {
				f.value, err = build(own)
				return err
			})
		}
		if err := w.awaitFixture(f, isNew); err != nil {
			return value, nil, err
		}
	}
	if f.err != nil {
		return value, nil, f.errorFor(w)
	}
	relocate = f.relocator(w)
	if !w.usesFixture(f) {
		w.clock.pauseFor(func() { err = w.adopt(f, relocate) })
	}
	value, _ = f.value.(T)
	return value, relocate, err
}

// find returns the fixture for r, which is new if w is to build it. A retry builds a failed one again.
func (t *fixtureTable) find(w *World, r FixtureRequest) (f *fixture, isNew bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	owner := w.owner()
	if f = t.byRequest[r]; f == nil || f.isDone() && f.err != nil && (f.wasCancelled() || f.attempt < owner.host.attempt) {
		f = &fixture{FixtureRequest: r, askedBy: owner.of.ID, attempt: owner.host.attempt, done: make(chan struct{})}
		isNew = true
	}
	if asker := owner.fixture; asker != nil {
		chain := []string{asker.Name}
		for next := f; next != nil; next = next.waitsFor {
			if chain = append(chain, next.Name); next == asker {
				return nil, false, &event.Failure{
					Kind: event.KindError, Message: "the fixtures form a cycle: " + strings.Join(chain, " -> "),
				}
			}
		}
		if asker.depth >= maxFixtureDepth {
			return nil, false, &event.Failure{Kind: event.KindLimit, Message: "fixtures are nested past the limit of 100"}
		}
		if asker.waitsFor = f; isNew {
			f.depth = asker.depth + 1
		}
	}
	if isNew {
		if t.byRequest == nil {
			t.byRequest = map[FixtureRequest]*fixture{}
		}
		t.byRequest[r] = f
		t.building.Add(1)
	}
	return f, isNew, nil
}

func (f *fixture) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// wasCancelled reports whether the run stopped before the fixture could end.
func (f *fixture) wasCancelled() bool {
	return f.isDone() && f.err != nil && !errors.As(f.err, new(*event.Failure)) && !errors.As(f.err, new(Skip))
}

// owner is the world of the case or fixture, of which w may be a round.
func (w *World) owner() *World {
	for w.parent != nil {
		w = w.parent
	}
	return w
}

// awaitFixture waits with the clock stopped. The case that builds a fixture lends it its job;
// the others give theirs up.
func (w *World) awaitFixture(f *fixture, builds bool) error {
	wait := func() {
		select {
		case <-f.done:
		case <-w.ctx.Done():
		}
	}
	if !f.isDone() {
		w.clock.pauseFor(func() {
			if builds || w.parent != nil || w.fixture != nil {
				wait()
			} else {
				w.host.idle(wait)
			}
		})
	}
	if asker := w.owner().fixture; asker != nil {
		w.host.fixtures.mu.Lock()
		asker.waitsFor = nil
		w.host.fixtures.mu.Unlock()
	}
	if !f.isDone() {
		return Cause(w.ctx)
	}
	return nil
}

// buildFixture runs a fixture that w has asked for. It ends only with the run, whatever becomes
// of w, whose report shows its steps.
func (w *World) buildFixture(f *fixture, build func(*World) error) {
	table, asker := w.host.fixtures, w.owner()
	defer table.building.Done()
	defer close(f.done)
	host := w.host.With(func(e event.Event) {
		if !f.isDone() {
			asker.forward(e)
		}
	}, func(wait func()) { wait() })
	host.settings.Update, host.settings.Keep = false, false
	own, err := host.newWorld(asker.clock.outer, event.Case{ID: f.askedBy, File: f.File}, "fixture")
	if err != nil {
		f.err = &event.Failure{Kind: event.KindError, Message: err.Error()}
		return
	}
	own.fixture, own.busy = f, true
	if err = build(own); err == nil {
		err = errors.Join(own.judgeSanitizerLogs()...)
	}
	if err == nil {
		err = own.seal(f)
	}
	if err != nil {
		f.err = errorOf(f.end(own, err), err)
		return
	}
	own.clock.stop()
	table.mu.Lock()
	defer table.mu.Unlock()
	f.world, table.built = own, append(table.built, f)
}

// seal readies the fixture's directories for the cases. Those of one that is copied are moved aside, unless its
// processes need them, so that a path which a copy hides, as in a compressed file, leads to nothing.
func (w *World) seal(f *fixture) error {
	isEmpty := w.procs.Rest()
	if f.Shared || !isEmpty {
		w.host.dirs.noReuse.Store(true)
	}
	if f.Shared {
		return nil
	}
	if err := w.takeSnapshots(f, isEmpty); err != nil {
		return cmp.Or(Cause(w.ctx), error(&event.Failure{Kind: event.KindError, Message: "cannot copy it: " + err.Error()}))
	}
	return nil
}

func (w *World) takeSnapshots(f *fixture, moveAside bool) (err error) {
	source := w.dirs
	if moveAside {
		if source, err = w.dirs.moveAside(); err != nil {
			return err
		}
		f.movedAside = true
	}
	for _, dir := range source.all() {
		snapshot, err := fsutil.TakeSnapshot(w.ctx, dir, string(w.dirs))
		if err != nil {
			return err
		}
		f.files = append(f.files, snapshot)
	}
	return nil
}

// end is End for the fixture's own world, whose deferred work needs its directories back.
func (f *fixture) end(own *World, err error) Outcome {
	if f.movedAside {
		if lost := own.dirs.moveBack(); lost != nil {
			err = errors.Join(err, &event.Failure{Kind: event.KindError, Message: lost.Error()})
		}
	}
	return own.End(err)
}

// errorOf is the first failure of a fixture that has ended with err, or else err.
func errorOf(out Outcome, err error) error {
	if len(out.Failures) > 0 {
		f := out.Failures[0]
		f.Command = cmp.Or(f.Command, out.LastCommand)
		return &f
	} else if !errors.As(err, new(Skip)) && out.Verdict != event.NotRun {
		return &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	return err
}

// errorFor is how f's failure or skip ends w. Only the case that built it shows the evidence.
func (f *fixture) errorFor(w *World) error {
	cause, failed := errors.AsType[*event.Failure](f.err)
	if !failed {
		return f.err
	}
	own := *cause
	if w.of.ID != f.askedBy {
		headline, _, _ := strings.Cut(cause.Error(), "\n")
		own = event.Failure{Message: headline, Notes: []event.Note{{Label: "shown in full for", Text: f.askedBy}}}
	}
	if _, expectable := Expectable(cause); expectable || own.Kind == "" { // no case may take it for its own failure
		own.Kind = event.KindError
	}
	own.Message, own.Acceptable, own.Notes = "the fixture "+f.Name+" failed: "+own.Message, false, slices.Clip(own.Notes)
	return &own
}

func (w *World) usesFixture(f *fixture) bool {
	return w != nil && (slices.Contains(w.fixtures, f) || w.parent.usesFixture(f))
}

// commonBases returns the fixtures that both w and f have got, without those that others of them hold.
func (w *World) commonBases(f *fixture) []*fixture {
	common := slices.DeleteFunc(slices.Clone(f.world.fixtures), func(base *fixture) bool { return !w.usesFixture(base) })
	return slices.DeleteFunc(slices.Clone(common), func(base *fixture) bool {
		return slices.ContainsFunc(common, func(o *fixture) bool { return !o.Shared && o.world.usesFixture(base) })
	})
}

// adopt gives w the files and the variables of f. What f took unchanged from a fixture that w has
// too is left as w has it now.
func (w *World) adopt(f *fixture, relocate func(string) string) error {
	bases := w.commonBases(f)
	for i, snapshot := range f.files {
		var held []*fsutil.Snapshot
		for _, base := range bases {
			if !base.Shared {
				held = append(held, base.files[i])
			}
		}
		if err := snapshot.Restore(w.ctx, w.dirs.all()[i], string(w.dirs), held...); err != nil {
			return cmp.Or(Cause(w.ctx), fmt.Errorf("cannot copy the fixture's files: %w", err))
		}
	}
	initial := w.host.caseEnv(f.world.dirs)
	for _, base := range bases {
		base.applyEnv(initial, w.host.caseEnv(base.world.dirs), base.relocator(f.world))
	}
	f.applyEnv(w.env, initial, relocate)
	// It now holds, or can reach, what the fixture got from others.
	for _, inner := range f.world.fixtures {
		if (inner.Shared || !f.Shared) && !slices.Contains(w.fixtures, inner) {
			w.addFixture(inner)
		}
	}
	w.addFixture(f)
	return nil
}

func (w *World) addFixture(f *fixture) {
	w.fixtures = append(w.fixtures, f)
	for _, check := range f.lastChecks {
		w.deferCheck(check)
	}
}

// A LastCheck looks at a world's files. isLast says that it has held once, and that no process is left.
type LastCheck func(w *World, isLast bool) error

// CheckLast defers a check, and makes it again once nothing can change the files. If w is a
// fixture's, so does each world that gets a copy of that, and several may call it at once.
func (w *World) CheckLast(check LastCheck) {
	w.deferCheck(check)
	if f := w.fixture; f != nil && !f.Shared {
		f.lastChecks = append(f.lastChecks, check)
	}
}

func (w *World) deferCheck(check LastCheck) {
	w.Defer(func() error {
		err := check(w, false)
		if err == nil {
			w.lastChecks = append(w.lastChecks, func() error { return check(w, true) })
		}
		return err
	})
}

// relocator returns the function that turns f's paths in a text into those of w's copy.
func (f *fixture) relocator(w *World) func(string) string {
	if f.Shared {
		return func(text string) string { return text }
	}
	return func(text string) string { return strings.ReplaceAll(text, string(f.world.dirs), string(w.dirs)) }
}

// applyEnv makes in env the changes that f has made to initial.
func (f *fixture) applyEnv(env, initial environment, relocate func(string) string) {
	for name, value := range f.world.env {
		before, had := initial[name]
		if had && value == before {
			continue
		}
		// What it added to a list such as PATH is added to the list as the case has it now.
		if head, tail, extends := strings.Cut(value, before); extends && strings.HasSuffix(name, "PATH") && before != "" {
			env[name] = relocate(head) + env[name] + relocate(tail)
		} else {
			env[name] = relocate(value)
		}
	}
	for name := range initial {
		if _, kept := f.world.env[name]; !kept {
			delete(env, name)
		}
	}
}

// inSharedFixture reports whether a real path belongs to a shared fixture that w uses.
func (w *World) inSharedFixture(resolved string) bool {
	return w != nil && (w.parent.inSharedFixture(resolved) || slices.ContainsFunc(w.fixtures, func(f *fixture) bool {
		return f.Shared && fsutil.Within(string(f.world.dirs), resolved)
	}))
}

// MentionsOwnDirs reports whether text holds a path in the directories of w or of the case that it is a round of.
func (w *World) MentionsOwnDirs(text string) bool {
	return w != nil && (strings.Contains(text, string(w.dirs)) || w.parent.MentionsOwnDirs(text))
}

// RefuseInFixture returns an error if w is a fixture's, for what only a case can do.
func (w *World) RefuseInFixture() error {
	if w.owner().fixture != nil {
		return errors.New("cannot be used in a fixture, which belongs to no one case")
	}
	return nil
}

// TearDown ends the fixtures, the latest first, and returns what has failed in that. No case may be running.
func (h *Host) TearDown() (failures []event.Failure) {
	t := h.fixtures
	t.building.Wait()
	t.mu.Lock()
	built := t.built
	t.built, t.byRequest = nil, nil
	t.mu.Unlock()
	for _, f := range slices.Backward(built) {
		for _, failure := range f.end(f.world, nil).Failures {
			failure.Message = "at the end of the fixture " + f.Name + ": " + failure.Message
			failures = append(failures, h.Secrets.MaskFailure(failure))
		}
	}
	return failures
}
