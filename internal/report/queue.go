package report

import "github.com/starcheck/starcheck/event"

// A slot is a case's place in the report.
type slot struct {
	next    *slot
	done    bool
	heading string // the file to list it under; empty for a whole-file case
	entry   string // its lines in the list
	recap   string
}

// A queue releases cases in the plan's order, whatever order they end in.
type queue struct {
	first, last *slot
	open        map[string]*slot // by id, the slots that are not done
}

// insert adds slots for cases after the slot at, or at the end if at is nil.
func (q *queue) insert(at *slot, cases ...event.Case) {
	if q.open == nil {
		q.open = make(map[string]*slot, len(cases))
	}
	if at == nil {
		at = q.last
	}
	for _, c := range cases {
		if q.open[c.ID] != nil {
			continue
		}
		s := &slot{}
		if at == nil {
			q.first = s
		} else {
			s.next, at.next = at.next, s
		}
		if s.next == nil {
			q.last = s
		}
		q.open[c.ID], at = s, s
	}
}

// finish marks the slot of c as done and returns it. A case that was not in the
// plan goes last.
func (q *queue) finish(c event.Case) *slot {
	q.insert(nil, c)
	s := q.open[c.ID]
	delete(q.open, c.ID)
	s.done = true
	return s
}

// pop removes the first slot if it is done, or if force is set; otherwise it returns nil.
func (q *queue) pop(force bool) *slot {
	s := q.first
	if s == nil || !s.done && !force {
		return nil
	}
	if q.first = s.next; q.first == nil {
		q.last = nil
	}
	return s
}
