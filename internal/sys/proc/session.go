package proc

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A session is a command and those of its descendants that did not call
// setsid. Its id is the pid of the command, its leader. The leader is not
// reaped while the session has other members, so the id cannot pass to a
// stranger, and nothing is signalled once it is reaped.
type session struct {
	id      int
	started time.Time
	ended   time.Time // when the leader's exit was seen; zero before
	exit    exit
	lost    error // why exit is unknown
	reaped  bool
}

// An exit is how a process ended: by a signal, or else with a code.
type exit struct {
	code   int
	signal syscall.Signal
}

func (s *session) exited() bool { return !s.ended.IsZero() }

// checkExit reports whether the leader has exited, without waiting or reaping.
func (s *session) checkExit() bool {
	if s.exited() {
		return true
	}
	how, exited, err := peekExit(s.id)
	if err != nil {
		s.lost, s.reaped = err, true
	}
	if exited || err != nil {
		s.exit, s.ended = how, time.Now()
	}
	return s.exited()
}

// over reports whether every member has ended, and if so reaps the leader.
// When the members cannot be listed, the session is not over.
func (s *session) over() bool {
	if s.checkExit() && !s.reaped {
		if others, err := s.members(); err == nil && len(others) == 0 {
			s.reaped = true
			reap(s.id)
		}
	}
	return s.reaped
}

// signal sends the signals to every member. Errors are of no use: the target
// has ended, or is not ours to signal.
func (s *session) signal(signals ...syscall.Signal) {
	if s.reaped {
		return
	}
	// Listing comes first, to spare what a handler starts in order to clean up.
	others, _ := s.members()
	for _, sig := range signals {
		_ = unix.Kill(-s.id, sig)
		for _, pid := range others {
			if group, err := unix.Getpgid(pid); err == nil && group != s.id {
				s.signalMember(pid, sig)
			}
		}
	}
}

// has reports whether pid is in the session and is not its leader.
func (s *session) has(pid int) bool {
	sid, err := unix.Getsid(pid)
	return err == nil && sid == s.id && pid != s.id
}

// abandon gives up on a session that could not be ended. Its leader is reaped
// whenever it exits.
func (s *session) abandon() {
	if !s.reaped {
		s.reaped = true
		go reap(s.id)
	}
}

func reap(pid int) {
	defer forgetCommand(pid)
	for {
		if _, err := unix.Wait4(pid, nil, 0, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
