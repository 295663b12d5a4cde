package proc

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/stall"
)

// maxHeld bounds the output that is searched for goroutine dumps. The rest is dropped.
const maxHeld = 32 << 20

// IsTimeout reports whether err is the failure of a time limit.
func IsTimeout(err error) bool {
	f, ok := errors.AsType[*event.Failure](err)
	return ok && f.Kind == event.KindTimeout
}

// pids lists the session's processes, the leader first.
func (s *session) pids() []int {
	others, _ := s.members() // without them, the leader alone is described
	slices.Sort(others)
	return append([]int{s.id}, others...)
}

// diagnose notes what the command is waiting on, which makes its stop ask Go programs for their goroutines.
func (p *process) diagnose() { p.stall = &stall.Report{Processes: stall.Describe(p.session.pids)} }

// Diagnose says what each process of a command that seems to hang is waiting on, or returns "" if it is ending.
// When the command is stopped later, its Go programs get SIGQUIT first, and its result has a Stall.
func (l *Process) Diagnose() (processes string) {
	_ = l.whileAlive(func() error {
		if l.p.stopper == nil { // or else the pump is using the earlier diagnosis
			l.p.diagnose()
			processes = l.p.stall.Processes
		}
		return nil
	})
	return processes
}

// Describe is Diagnose for a command that need not hang, and has no effect on how it is stopped.
func (l *Process) Describe() (processes string) {
	_ = l.whileAlive(func() error {
		processes = stall.Describe(l.p.session.pids)
		return nil
	})
	return processes
}

// cancelledBy returns the pump's test for the end of ctx. If that is a time limit, it diagnoses the command.
func (p *process) cancelledBy(ctx context.Context) func() bool {
	return func() bool {
		if ctx.Err() != nil && !p.session.exited() && IsTimeout(context.Cause(ctx)) {
			p.diagnose()
		}
		return ctx.Err() != nil
	}
}

// beginQuit is beginStop for a session with Go programs. They get SIGQUIT one at a time, so that their dumps do not
// mix, and the rest of the session is paused meanwhile, so that it neither wakes them nor goes on without them.
func beginQuit(gentle syscall.Signal, grace time.Duration, s *session, programs []stall.GoProgram) *stopper {
	s.signal(syscall.SIGSTOP)
	programs[0].Quit()
	return &stopper{sessions: []*session{s}, grace: grace, began: time.Now(), quitting: programs, gentle: gentle}
}

// advanceQuit goes on to the next Go program once one has exited. After the
// last, or half the grace, it sends the gentle signal.
func (st *stopper) advanceQuit(elapsed time.Duration) {
	s := st.sessions[0]
	if elapsed < min(st.grace, grace)/2 {
		if stall.Alive(st.quitting[0].Pid) {
			return
		}
		for st.quitting = st.quitting[1:]; len(st.quitting) > 0; st.quitting = st.quitting[1:] {
			if next := st.quitting[0]; next.Pid == s.id || s.has(next.Pid) {
				next.Quit()
				return
			}
		}
	}
	st.quitting = nil
	s.signal(st.gentle, syscall.SIGCONT)
}

// releaseHeld passes on what came since SIGQUIT, without the dumps.
func (p *process) releaseHeld() {
	for i := range p.outputs {
		if o := &p.outputs[i]; o.holding {
			o.holding = false
			if rest := p.stall.TakeDumps(string(o.held)); rest != "" {
				o.deliver([]byte(rest))
			}
			o.held = nil
		}
	}
}

// A Stray is a process that still ran after its command had returned.
type Stray struct {
	Pid   int
	Title string
}

// LeftRunning returns the strays that Close has ended.
func (g *Group) LeftRunning() []Stray {
	g.closing.Lock()
	defer g.closing.Unlock()
	return slices.Clone(g.left)
}

// noteLeft adds a process to those of LeftRunning, up to a number that a line can show.
func (g *Group) noteLeft(pid int) {
	const most = 10
	if len(g.left) < most && stall.Alive(pid) {
		g.left = append(g.left, Stray{pid, stall.Title(pid)})
	}
}
