package runner

import (
	"slices"
	"sync"
)

// idlePerJob bounds the cases that wait for a lock at once, as each holds
// directories and may hold processes.
const idlePerJob = 16

// A scheduler runs tasks, so many at a time. A running task can add more, and
// can give up its place while it waits for another.
type scheduler struct {
	jobs    int
	do      func(task)
	stopped <-chan struct{} // closed when the run ends early
	all     sync.WaitGroup

	mu       sync.Mutex
	stack    []task // the next one is last
	active   int
	idle     int
	resuming []chan struct{}
}

// add puts tasks before those that wait already.
func (s *scheduler) add(tasks []task) {
	s.all.Add(len(tasks))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Backward(tasks) {
		s.stack = append(s.stack, t)
	}
	s.fill()
}

// fill hands out the free places, first to tasks that have started. The caller holds mu.
func (s *scheduler) fill() { s.fillTo(s.jobs) }

func (s *scheduler) fillTo(places int) {
	for s.active < places {
		if len(s.resuming) > 0 {
			close(s.resuming[0])
			s.resuming = s.resuming[1:]
			s.idle--
		} else if t, ok := s.pop(); ok {
			go s.work(t)
		} else {
			return
		}
		s.active++
	}
}

func (s *scheduler) pop() (task, bool) {
	if len(s.stack) == 0 || len(s.resuming) > 0 || s.idle >= s.jobs*idlePerJob {
		return task{}, false
	}
	last := len(s.stack) - 1
	t := s.stack[last]
	s.stack = s.stack[:last]
	return t, true
}

// work keeps its place for as long as there are tasks to start.
func (s *scheduler) work(t task) {
	for more := true; more; {
		s.do(t)
		s.mu.Lock()
		if more = s.active <= s.jobs; more {
			t, more = s.pop()
		}
		if !more {
			s.active--
			s.fill()
		}
		s.mu.Unlock()
		s.all.Done()
	}
}

// yield lends the calling task's place to another for the length of wait.
func (s *scheduler) yield(wait func()) {
	s.mu.Lock()
	s.active--
	s.idle++
	s.fill()
	s.mu.Unlock()

	wait()

	turn := make(chan struct{})
	s.mu.Lock()
	s.resuming = append(s.resuming, turn)
	s.fill()
	s.mu.Unlock()
	select {
	case <-turn:
	case <-s.stopped:
		s.resumeNow(turn)
	}
}

// resumeNow resumes a task without a free place. A stopped script has only a few
// seconds to return, and the places may be held for longer by deferred work.
func (s *scheduler) resumeNow(turn chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.resuming, turn); i >= 0 {
		s.resuming = slices.Delete(s.resuming, i, i+1)
		s.idle--
		s.active++
	}
}
