package history

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/sys"
)

const (
	// textLimit is more than a report shows of a text without -v.
	textLimit = 32 << 10
	// Steps are left out past these sizes, so that one verbose case or run does not push out all the others.
	maxCaseSteps = 1 << 20
	maxRunSteps  = 64 << 20
	// flushBytes is how many bytes of steps are buffered before a write.
	flushBytes = 64 << 10
)

// A Recorder is the reporter that writes one run. Report never fails; Finalize returns the first error.
type Recorder struct {
	store       *Store
	partial     []string
	run         Run
	table       *tableBuilder
	earlier     chan []Run // the runs on file, read while this one goes on
	dir         *os.Root   // the run's
	events      *os.File   // locked for as long as the run is under way; nil if it could not begin
	pending     []byte
	broken      bool           // a write failed, so nothing may follow it
	steps       map[string]int // bytes, by running case
	stepBytes   int
	stored      map[string]bool // digests
	outputBytes int             // that KeepOutputs has stored
	err         error
}

// Record returns a recorder for a run. partial names the files and tables of which it has only some cases.
func (s *Store) Record(partial []string) *Recorder {
	return &Recorder{store: s, partial: partial, steps: map[string]int{}, stored: map[string]bool{}}
}

// Report implements event.Reporter.
func (r *Recorder) Report(e event.Event) error {
	if start, ok := e.(event.RunStart); ok {
		r.keepError(r.store.change(func(dir *os.Root) error { return r.begin(dir, start.Time) }))
	}
	if r.events == nil {
		return nil
	}
	var golden []eventjson.Golden
	switch e := e.(type) {
	case event.CaseStart:
		r.pending = eventjson.Append(r.pending, e, textLimit)
		return nil
	case event.Step:
		r.step(e)
		return nil
	case event.CaseEnd:
		delete(r.steps, e.ID)
		golden = eventjson.Digests(e.Golden)
		r.storeValues(e, golden)
	case event.RunEnd:
		defer r.close()
	}
	r.table.add(e, golden)
	r.pending = eventjson.Append(r.pending, e, textLimit)
	r.flush()
	return nil
}

func (r *Recorder) keepError(err error) { r.err = cmp.Or(r.err, err) }

func (r *Recorder) begin(dir *os.Root, now time.Time) error {
	runs, err := r.store.list()
	if err != nil {
		return err
	}
	r.run = Run{Number: 1, Time: now}
	if len(runs) > 0 {
		r.run.Number += runs[len(runs)-1].Number
	}
	if err := dir.MkdirAll(r.run.file(), 0o700); err != nil {
		return err
	}
	if r.dir, err = dir.OpenRoot(r.run.file()); err != nil {
		return err
	}
	if r.events, err = r.dir.OpenFile(eventsFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600); err != nil {
		r.dir.Close()
		_ = dir.Remove(r.run.file())
		return err
	}
	sys.Lock(r.events)
	r.table, r.earlier = newTableBuilder(r.run.Number), make(chan []Run, 1)
	go func() {
		runs, _ := r.store.Runs() // Finalize looks again for what is missing
		r.earlier <- runs
	}()
	for _, id := range r.partial {
		r.table.partial[id] = true
	}
	r.pending = partialHeader.appendTo(r.pending, r.partial)
	return nil
}

func (r *Recorder) step(e event.Step) {
	used := r.steps[e.ID]
	if used < 0 {
		return
	}
	before := len(r.pending)
	if used > maxCaseSteps || r.stepBytes > maxRunSteps {
		e = event.Step{ID: e.ID, Print: "[... later steps not recorded]\n"}
		r.pending, r.steps[e.ID] = eventjson.Append(r.pending, e, textLimit), -1
		return
	}
	r.pending = eventjson.Append(r.pending, e, textLimit)
	r.steps[e.ID] += len(r.pending) - before
	r.stepBytes += len(r.pending) - before
	if len(r.pending) > flushBytes {
		r.flush()
	}
}

func (r *Recorder) flush() {
	if !r.broken {
		n, err := r.events.Write(r.pending)
		r.run.size, r.broken = r.run.size+int64(n), err != nil
		r.keepError(err)
	}
	r.pending = r.pending[:0]
}

// storeValues writes the values that did not match, before the event that names them.
func (r *Recorder) storeValues(e event.CaseEnd, golden []eventjson.Golden) {
	for i, g := range golden {
		failed := func(f event.Failure) bool { return f.Golden == g.File }
		if g.Old != g.New && slices.ContainsFunc(e.Failures, failed) {
			r.storeValue(g.New, e.Golden[i].New)
		}
	}
}

// Finalize makes the run's verdicts the latest, drops old runs, and returns the recording's
// first error. Call it once, just before RunEnd, so that the error can still be reported.
func (r *Recorder) Finalize() error {
	if r.events == nil {
		return r.err
	}
	r.run.Duration = time.Since(r.run.Time)
	r.keepError(r.store.change(func(dir *os.Root) error {
		runs, err := r.store.finalizeKilled(dir, <-r.earlier)
		err = cmp.Or(finalize(dir, &r.run, r.table.verdicts()), err)
		for i := range runs {
			if runs[i].Number == r.run.Number {
				runs[i].size, runs[i].Live = r.run.size, true
			}
		}
		return cmp.Or(r.store.trim(dir, runs), err)
	}))
	return r.err
}

func (r *Recorder) close() {
	unlock(r.events)
	r.dir.Close()
	r.events = nil
}
