// Package load tells how much of the processors and the memory this process could still use.
package load

import (
	"math"
	"runtime"
	"time"
)

// A Sample is the state of the processors at one moment.
type Sample struct {
	at   time.Time
	idle time.Duration // so far, summed over the processors that this process may run on
	used time.Duration // so far by its container, if that has a quota
	ok   bool
}

// CPUs is the number of processors that this process can keep busy.
func CPUs() int {
	if quota := limits().cpus; quota > 0 {
		return min(runtime.NumCPU(), int(math.Ceil(quota)))
	}
	return runtime.NumCPU()
}

// IdleSince returns how many processors, on average, went unused since an earlier sample. Where
// the system does not say, it is 0.
func (s Sample) IdleSince(earlier Sample) float64 {
	elapsed := s.at.Sub(earlier.at).Seconds()
	if !s.ok || !earlier.ok || elapsed <= 0 {
		return 0
	}
	idle := (s.idle - earlier.idle).Seconds() / elapsed
	if quota := limits().cpus; quota > 0 {
		return min(idle, quota-(s.used-earlier.used).Seconds()/elapsed)
	}
	return idle
}
