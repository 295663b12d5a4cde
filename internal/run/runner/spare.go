package runner

import (
	"time"

	"github.com/starcheck/starcheck/internal/sys/load"
)

const (
	// jobsPerCPU bounds the cases that run at once when they leave the processors idle.
	jobsPerCPU = 4
	// loadInterval is how often the processors are looked at: twice the step of the system's counters.
	loadInterval = 20 * time.Millisecond
)

// useIdleProcessors starts cases beyond the scheduler's jobs, up to most in all, for as long as
// the running ones leave processors idle. It returns when done is closed.
func (s *scheduler) useIdleProcessors(most int, done <-chan struct{}) {
	tick := time.NewTicker(loadInterval)
	defer tick.Stop()
	var earlier load.Sample
	for {
		select {
		case <-done:
			return
		case <-tick.C:
		}
		if !s.hasWaitingTasks(most) {
			earlier = load.Sample{}
			continue
		}
		now := load.Now()
		// The counters step in whole ticks, so a processor that is nearly idle counts as idle.
		if idle := int(now.IdleSince(earlier) + 0.25); idle > 0 && load.HasSpareMemory() {
			s.startExtra(idle, most)
		}
		earlier = now
	}
}

func (s *scheduler) hasWaitingTasks(most int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.stack)+len(s.resuming) > 0 && s.active < most
}

// startExtra starts up to n more tasks. Their places end with them, so that cases which compute
// never inherit one.
func (s *scheduler) startExtra(n, most int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fillTo(min(s.active+n, most))
}
