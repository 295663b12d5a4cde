package runner

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/starcheck/starcheck/internal/run/plan"
)

// inStartingOrder orders the plan's tasks, or one table's.
func (r *run) inStartingOrder(tasks []task) []task {
	return plan.Ahead(r.shuffled(tasks), r.First, func(t task) string { return t.ID })
}

// shuffled follows the seed, or without one the timings.
func (r *run) shuffled(tasks []task) []task {
	if r.Shuffle == nil || len(tasks) == 0 {
		return r.slowestFirst(tasks)
	}
	// A stream for each table keeps its order from depending on when it was reached.
	stream := fnv.New64()
	stream.Write([]byte(tasks[0].ID))
	random := rand.New(rand.NewPCG(*r.Shuffle, stream.Sum64()))
	random.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	return tasks
}

// slowCase is the time from which a case is started early. Quicker ones
// keep their order, so that the report, which keeps it too, need not wait.
const slowCase = 100 * time.Millisecond

// slowestFirst orders tasks by their last timings. With one job that would gain
// nothing, and under FailFast the written order decides where the run stops.
func (r *run) slowestFirst(tasks []task) []task {
	if !r.History || r.plan.History == nil || r.FailFast || r.scheduler.jobs == 1 || len(tasks) <= r.scheduler.jobs {
		return tasks
	}
	took := r.timings()
	var slow, quick []task
	for _, t := range tasks {
		if took[t.ID] >= slowCase {
			slow = append(slow, t)
		} else {
			quick = append(quick, t)
		}
	}
	slices.SortStableFunc(slow, func(a, b task) int { return cmp.Compare(took[b.ID], took[a.ID]) })
	return append(slow, quick...)
}
