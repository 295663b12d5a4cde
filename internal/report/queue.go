package report

import (
	"container/list"

	"github.com/starcheck/starcheck/event"
)

// A queue is a Tracker that also puts a reporter's entries, one for each case,
// in the plan's order, whatever order the cases end in.
type queue[T any] struct {
	Tracker
	order   list.List                // of *T, which is nil until the case has ended
	pending map[string]*list.Element // by id, the cases that have not ended
}

// Track is Tracker.Track. The caller must follow a CaseEnd with put.
func (q *queue[T]) Track(e event.Event) *CaseLog {
	switch e := e.(type) {
	case event.RunStart:
		for _, c := range e.Plan {
			q.place(c.ID)
		}
	case event.Table:
		table := q.place(e.ID)
		delete(q.pending, e.ID)
		for _, row := range e.Rows {
			if q.pending[row.ID] == nil {
				q.pending[row.ID] = q.order.InsertBefore(nil, table)
			}
		}
		q.order.Remove(table)
	}
	return q.Tracker.Track(e)
}

// place returns the position of a case. One that has none yet goes last.
func (q *queue[T]) place(id string) *list.Element {
	if q.pending == nil {
		q.pending = map[string]*list.Element{}
	}
	if q.pending[id] == nil {
		q.pending[id] = q.order.PushBack(nil)
	}
	return q.pending[id]
}

// put stores the entry of a case that has ended.
func (q *queue[T]) put(id string, entry T) {
	q.place(id).Value = &entry
	delete(q.pending, id)
}

// isNext reports whether the case has not ended, and all before it have been drained.
func (q *queue[T]) isNext(id string) bool {
	return q.pending[id] != nil && q.pending[id] == q.order.Front()
}

// drain removes and visits the entries up to the first case that has not ended, or with all, every entry.
func (q *queue[T]) drain(all bool, visit func(T)) {
	for first := q.order.Front(); first != nil && (all || first.Value != nil); first = q.order.Front() {
		if entry, ended := q.order.Remove(first).(*T); ended {
			visit(*entry)
		}
	}
}
