package proc

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/stall"
)

const (
	// linger is how long after a command's exit its output may still come.
	linger = 250 * time.Millisecond
	// heartbeat is how often the pump polls for cancellation. Polling saves
	// each command a descriptor and a callback to wake the pump with.
	heartbeat = 25 * time.Millisecond
	// exitProbe is how often it looks for the exit when it has no exitFD.
	exitProbe = 2 * time.Millisecond
	// quickExit is how long the pump first waits for the exit alone. The output of a quick
	// command fits in its pipes, and waking for each write and close would cost more than the command.
	// It is also how long a command that fills a pipe at once is held up.
	quickExit = 2 * time.Millisecond
)

// pump feeds the command and collects its output until it is done, stopping
// it at a time-out, a flood or when cancelled returns true.
func (p *process) pump(cancelled func() bool) {
	buf := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buf)
	if p.exitFD != noFD && p.terminal == noFD && p.stdin.fd == noFD && p.wakeFD == noFD {
		exit := []unix.PollFd{{Fd: int32(p.exitFD), Events: unix.POLLIN}}
		_, _ = unix.Poll(exit, int(quickExit/time.Millisecond)) // the loop looks again
	}
	for {
		wait, done := p.decide(cancelled)
		if done {
			break
		}
		p.exchange(buf, wait)
	}
	closeFD(&p.slave)
	// A starved pump can reach its deadline with output from before the exit
	// still unread.
	for i := range p.outputs {
		p.outputs[i].readPending(buf)
	}
	p.releaseHeld()
	if p.reason == NotStopped && p.flooded() {
		p.reason = Flooded
	}
}

// decide begins or advances a stop if one is due. It returns how long to wait
// for the next event, or that the command is done.
func (p *process) decide(cancelled func() bool) (wait time.Duration, done bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.session
	if s.exited() {
		closeFD(&p.slave)
	}
	switch {
	case p.stopper != nil:
		done = p.stopper.advance()
		return p.stopper.pause(), done
	case p.flooded():
		return p.stop(Flooded), false
	case s.exited():
		wait = p.linger - time.Since(s.ended)
		return min(wait, heartbeat),
			wait <= 0 || p.linger > linger && cancelled() || p.outputsEnded()
	case cancelled():
		return p.stop(Cancelled), false
	}
	wait = heartbeat
	if p.exitFD == noFD {
		wait = exitProbe
	}
	if p.timer != nil {
		left := p.timeout - p.timer.Elapsed()
		if left <= 0 {
			if s.checkExit() { // while a slow writer held the pump
				return 0, false
			}
			return p.stop(TimedOut), false
		}
		wait = min(wait, left)
	}
	return wait, false
}

// stop begins to stop the command and returns how long to wait.
func (p *process) stop(reason Stop) time.Duration {
	p.reason = reason
	if reason == TimedOut {
		p.diagnose()
	}
	var programs []stall.GoProgram
	if p.stall != nil {
		programs = stall.GoPrograms(p.session.pids())
	}
	switch {
	case reason == TimedOut && p.overdue != 0:
		p.stopper = beginStop(p.overdue, p.grace, p.session)
	case len(programs) > 0:
		p.stall.Quit = true
		for i := range p.outputs {
			p.outputs[i].holding = true
		}
		p.stopper = beginQuit(p.gentle, p.grace, p.session, programs)
	default:
		p.stopper = beginStop(p.gentle, p.grace, p.session)
	}
	return p.stopper.pause()
}

// exchange waits, no longer than wait, for events and handles each once.
func (p *process) exchange(buf *readBuffer, wait time.Duration) {
	fds := [...]unix.PollFd{ // poll skips noFD
		{Fd: int32(p.outputs[0].fd), Events: unix.POLLIN},
		{Fd: int32(p.outputs[1].fd), Events: unix.POLLIN},
		{Fd: int32(p.outputs[2].fd), Events: unix.POLLIN},
		{Fd: int32(p.exitFD), Events: unix.POLLIN},
		{Fd: int32(p.wakeFD), Events: unix.POLLIN},
		{Fd: int32(p.stdin.fd), Events: unix.POLLOUT},
		{Fd: int32(p.keyboard.fd), Events: unix.POLLOUT},
	}
	if _, err := unix.Poll(fds[:], int((wait+time.Millisecond-1)/time.Millisecond)); err != nil {
		return // interrupted, or short of memory: the caller comes back
	}
	if p.exitFD == noFD || fds[3].Revents != 0 {
		p.mu.Lock()
		p.session.checkExit()
		p.mu.Unlock()
		closeFD(&p.exitFD)
	}
	if fds[4].Revents != 0 {
		closeFD(&p.wakeFD)
	}
	for i := range p.outputs {
		switch fds[i].Revents {
		case 0:
		case unix.POLLHUP: // and nothing to read
			closeFD(&p.outputs[i].fd)
		default:
			p.outputs[i].read(buf)
		}
	}
	for i, in := range [...]*input{&p.stdin, &p.keyboard} {
		if events := fds[5+i].Revents; events&unix.POLLHUP != 0 { // a terminal that nobody holds any more
			in.close()
		} else if events != 0 {
			in.write()
		}
	}
}

func (p *process) flooded() bool {
	return p.outputs[0].kept.overflowed || p.outputs[1].kept.overflowed || p.outputs[2].kept.overflowed
}

func (p *process) outputsEnded() bool {
	return p.outputs[0].fd == noFD && p.outputs[1].fd == noFD && p.outputs[2].fd == noFD
}

// result hands over what pump collected.
func (p *process) result() Result {
	s := p.session
	r := Result{Stdout: p.outputs[0].kept.take(), Stderr: p.outputs[1].kept.take(), Stop: p.reason, Stall: p.stall}
	r.Pid = s.id
	if p.transcript != nil {
		*p.transcript = p.outputs[ownStream].kept.take()
	}
	for i := range r.Late {
		if p.outputs[i].fd != noFD {
			p.outputs[i].late = &Late{done: make(chan struct{})}
			r.Late[i] = p.outputs[i].late
		}
	}
	if !s.exited() { // not even SIGKILL ended it
		r.Status, r.Duration = -1, time.Since(s.started)
		return r
	}
	r.Status, r.Signal, r.Duration = s.exit.code, s.exit.signal, s.ended.Sub(s.started)
	if r.Signal == unix.SIGABRT && p.stall != nil && p.stall.Quit { // how GOTRACEBACK=crash ends a dump
		r.Signal = unix.SIGQUIT
	}
	if r.Signal != 0 {
		r.Status = 128 + int(r.Signal)
	}
	return r
}

// release frees what the process holds and returns what outlives it, or nil.
func (p *process) release() *leftover {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.released = true
	if p.timer != nil {
		p.timer.Stop()
	}
	p.closeAllButOutputs()
	for i := range p.outputs {
		p.outputs[i].kept.free()
	}
	if p.session.over() && p.outputsEnded() {
		return nil
	}
	l := &leftover{session: p.session}
	for i := range p.outputs {
		if fd := p.outputs[i].fd; fd != noFD {
			l.drain(fd, p.outputs[i].late)
		}
	}
	return l
}
