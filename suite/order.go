package suite

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
)

// A Shard is one of Count parts of the selected cases. Its zero value is all of them.
type Shard struct {
	Index int // from 1
	Count int
}

// shard keeps one part of the plan. Ids are dealt out in sorted order, so parts
// differ in size by one at most, and do not depend on the order of paths or on history.
func (p *plan) shard(s Shard) error {
	if s == (Shard{}) {
		return nil
	}
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("there is no shard %d of %d; they count from 1", s.Index, s.Count)
	}
	mine := map[*unit]bool{}
	for i, u := range slices.SortedFunc(slices.Values(p.units), func(a, b *unit) int { return cmp.Compare(a.ID, b.ID) }) {
		mine[u] = i%s.Count == s.Index-1
	}
	if p.units = slices.DeleteFunc(p.units, func(u *unit) bool { return !mine[u] }); len(p.units) == 0 {
		p.build = nil
		p.warnings = append(p.warnings, fmt.Sprintf("shard %d of %d is empty: there are fewer cases than shards", s.Index, s.Count))
	}
	return nil
}

// inStartingOrder orders the plan's tasks, or one table's.
func (r *runner) inStartingOrder(tasks []task) []task {
	return ahead(r.shuffled(tasks), r.cfg.First, func(t task) string { return t.ID })
}

// shuffled follows the seed, or without one the timings.
func (r *runner) shuffled(tasks []task) []task {
	if r.cfg.Shuffle == nil || len(tasks) == 0 {
		return r.slowestFirst(tasks)
	}
	// A stream for each table keeps its order from depending on when it was reached.
	stream := fnv.New64()
	stream.Write([]byte(tasks[0].ID))
	rand.New(rand.NewPCG(*r.cfg.Shuffle, stream.Sum64())).Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	return tasks
}

// worthHurrying is the time from which a case is started early. Quicker ones
// keep their order, so that the report, which keeps it too, need not wait.
const worthHurrying = 100 * time.Millisecond

// slowestFirst orders tasks by their last timings. With one job that would gain
// nothing, and under FailFast the written order decides where the run stops.
func (r *runner) slowestFirst(tasks []task) []task {
	if !r.cfg.History || r.plan.store == nil || r.cfg.FailFast || r.scheduler.jobs == 1 || len(tasks) <= r.scheduler.jobs {
		return tasks
	}
	took := r.plan.timings()
	var slow, quick []task
	for _, t := range tasks {
		if took[t.ID] >= worthHurrying {
			slow = append(slow, t)
		} else {
			quick = append(quick, t)
		}
	}
	slices.SortStableFunc(slow, func(a, b task) int { return cmp.Compare(took[b.ID], took[a.ID]) })
	return append(slow, quick...)
}

// ahead moves to the front the items that are among the cases first, or hold one of them.
func ahead[T any](items []T, first []event.Case, id func(T) string) []T {
	if len(first) == 0 {
		return items
	}
	wanted := map[string]bool{}
	for _, c := range first {
		wanted[c.ID], wanted[c.File+"::"+c.Name] = true, true
	}
	var front, back []T
	for _, item := range items {
		if wanted[id(item)] {
			front = append(front, item)
		} else {
			back = append(back, item)
		}
	}
	return slices.Concat(front, back)
}
