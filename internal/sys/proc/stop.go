package proc

import (
	"slices"
	"syscall"
	"time"

	"github.com/starcheck/starcheck/internal/sys/stall"
)

const (
	// grace is the usual time between the gentle signal and SIGKILL.
	grace = time.Second
	// killTimeout bounds the wait after SIGKILL, which does not end another
	// user's process or one that is stuck in the kernel.
	killTimeout = 3 * time.Second
)

// A stopper ends sessions, gently and then with SIGKILL. It never blocks, so
// that its caller can go on reading their output.
type stopper struct {
	sessions []*session // those not yet over
	grace    time.Duration
	began    time.Time
	next     time.Time // when to look at them again

	quitting []stall.GoProgram // that have yet to exit; the first has had SIGQUIT
	gentle   syscall.Signal    // what follows that
}

// beginStop sends the gentle signal, and SIGCONT so that stopped processes see it.
func beginStop(gentle syscall.Signal, grace time.Duration, sessions ...*session) *stopper {
	for _, s := range sessions {
		s.signal(gentle, syscall.SIGCONT)
	}
	return &stopper{sessions: sessions, grace: grace, began: time.Now()}
}

// advance reports whether the sessions are over, or have outlasted SIGKILL. Call it again
// after pause, or sooner, until they are.
func (st *stopper) advance() (done bool) {
	now := time.Now()
	if now.Before(st.next) {
		return false
	}
	elapsed := now.Sub(st.began)
	// Most programs end at once, so the first looks come close together.
	st.next = now.Add(min(max(elapsed/2, 200*time.Microsecond), heartbeat))
	if len(st.quitting) > 0 {
		if st.advanceQuit(elapsed); len(st.quitting) > 0 {
			return false
		}
	}
	st.sessions = slices.DeleteFunc(st.sessions, (*session).over)
	if elapsed >= st.grace {
		// Each time, for children forked since the last list of members.
		for _, s := range st.sessions {
			s.signal(syscall.SIGKILL)
		}
	}
	return len(st.sessions) == 0 || elapsed >= st.grace+killTimeout
}

// pause returns the time until advance has work to do.
func (st *stopper) pause() time.Duration { return max(time.Until(st.next), 0) }
