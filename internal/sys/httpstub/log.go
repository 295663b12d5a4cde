package httpstub

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// What one server keeps is bounded, as a client in a loop would otherwise fill the memory.
const (
	maxRequests  = 10_000
	maxHeadBytes = 32 << 20
	maxBodyBytes = 64 << 20
	maxRecent    = 10 // the entries that a report lists
)

// These say that a server has not kept all that it was sent. It still answers.
var (
	ErrRequestsLost = errors.New("the requests are past the limit of 10,000, or of 32 MiB of paths and headers")
	ErrBodiesLost   = errors.New("the requests' bodies are past the limit of 64 MiB in all")
)

// An Unmatched is a request or a connection that no route has answered.
type Unmatched struct {
	What string // a request's method and target, or a description
	Hint string // why no route took it, if that is known
	// Pattern would fit it. It is empty if none could.
	Pattern string
}

// A Summary says what a server has seen.
type Summary struct {
	Recent         []string // the last requests and failed connections, each with its outcome
	Earlier        int      // how many came before those
	UnmatchedCount int
	FirstUnmatched Unmatched
	Lost           error // ErrRequestsLost, ErrBodiesLost or nil
}

// A requestLog records requests in the order in which their headers arrived.
type requestLog struct {
	mu                   sync.Mutex
	kept, recent         []*entry
	headBytes, bodyBytes int
	summary              Summary // without Recent
}

// An entry is guarded by its log's lock.
type entry struct {
	log           *requestLog
	request       Request
	body          strings.Builder
	kept          bool
	what, outcome string
}

func (l *requestLog) add(r Request, outcome string) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &entry{log: l, what: r.String(), outcome: outcome}
	if l.headBytes += r.headSize(); len(l.kept) == maxRequests || l.headBytes > maxHeadBytes {
		l.summary.Lost = ErrRequestsLost
	} else {
		e.request, e.kept, l.kept = r, true, append(l.kept, e)
	}
	l.remember(e)
	return e
}

// addEvent logs something other than a request, such as a failed handshake.
func (l *requestLog) addEvent(what, outcome string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remember(&entry{what: what, outcome: outcome})
}

func (l *requestLog) remember(e *entry) {
	if l.recent = append(l.recent, e); len(l.recent) > maxRecent {
		l.recent = l.recent[1:]
		l.summary.Earlier++
	}
}

// addUnmatched counts an unmatched request. Only the first is described.
func (l *requestLog) addUnmatched(describe func() Unmatched) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.summary.UnmatchedCount++; l.summary.UnmatchedCount == 1 {
		l.summary.FirstUnmatched = describe()
	}
}

// Write adds to the request's body, as far as the limit allows.
func (e *entry) Write(data []byte) (int, error) {
	l := e.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if !e.kept {
		return len(data), nil
	}
	if l.bodyBytes += len(data); l.bodyBytes > maxBodyBytes {
		l.summary.Lost = cmp.Or(l.summary.Lost, ErrBodiesLost)
		return len(data), nil
	}
	return e.body.Write(data)
}

func (e *entry) setOutcome(outcome string) {
	e.log.mu.Lock()
	defer e.log.mu.Unlock()
	e.outcome = outcome
}

func (l *requestLog) requests() ([]Request, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	requests := make([]Request, len(l.kept))
	for i, e := range l.kept {
		requests[i] = e.request
		requests[i].Body = e.body.String()
	}
	return requests, l.summary.Lost
}

func (l *requestLog) summarize() Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	summary := l.summary
	for _, e := range l.recent {
		summary.Recent = append(summary.Recent, fmt.Sprintf("%s -> %s", e.what, e.outcome))
	}
	return summary
}
