package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
)

const (
	maxHeap      = 2 << 30
	heapInterval = 25 * time.Millisecond
)

// A memoryWatch stops a run whose scripts hold too much. Go cannot tell whose
// memory it is, so the watch follows the events to name the running cases.
type memoryWatch struct {
	stop func()
	over atomic.Bool

	mu    sync.Mutex
	cases report.Tracker
}

// Collecting a small heap costs more than it saves, and a short run is best not collected at all.
// A large heap is collected eagerly, as most of it is a plan that stays.
const (
	shortRun                 = 2 * heapInterval
	smallHeap                = 32 << 20
	firstGC                  = 800          // percent: of Go's least heap of 4 MiB, so smallHeap
	lazyGC, usualGC, eagerGC = 300, 100, 50 // percent
)

func watchMemory(parent context.Context) (context.Context, *memoryWatch) {
	ctx, cancel := context.WithCancelCause(parent)
	m := &memoryWatch{stop: func() { cancel(nil) }}
	setGC := func(percent int) {
		if os.Getenv("GOGC") == "" { // else the user has chosen
			debug.SetGCPercent(percent)
		}
	}
	setGC(firstGC)
	go func() {
		defer setGC(usualGC)
		ticker := time.NewTicker(heapInterval)
		defer ticker.Stop()
		for began, percent := time.Now(), firstGC; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			heap := heapBytes()
			if percent != eagerGC && heap > smallHeap {
				percent = eagerGC
				setGC(percent)
			} else if percent == firstGC && time.Since(began) >= shortRun {
				percent = lazyGC
				setGC(percent)
			}
			if heap <= maxHeap {
				continue
			}
			if runtime.GC(); heapBytes() > maxHeap {
				m.over.Store(true)
				cancel(m.failure())
			}
		}
	}()
	return ctx, m
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (m *memoryWatch) tripped() bool { return m.over.Load() }

func (m *memoryWatch) failure() *event.Failure {
	m.mu.Lock()
	defer m.mu.Unlock()
	message := "the scripts passed the limit of 2 GiB of memory"
	if ids := m.cases.Running(); len(ids) > 0 {
		message += " while running " + strings.Join(ids, ", ")
	}
	return &event.Failure{Kind: event.KindLimit, Message: message}
}

func (m *memoryWatch) Report(e event.Event) error {
	if _, isStep := e.(event.Step); !isStep { // only the ids are needed
		m.mu.Lock()
		defer m.mu.Unlock()
		m.cases.Track(e)
	}
	return nil
}
