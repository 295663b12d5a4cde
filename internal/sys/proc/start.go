package proc

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/stall"
)

// noFD stands for a descriptor that is closed or was never opened.
const noFD = -1

// busyTimeout bounds the retries after "text file busy". A file just written
// is busy until every child forked while it was open has reached its exec.
const busyTimeout = time.Second

// A process is a started command, with the host's ends of its pipes. One
// goroutine pumps it, and others may use its session and terminal under mu.
type process struct {
	mu       sync.Mutex
	released bool
	terminal int // its master side, or noFD
	// slave is the terminal's other side, or noFD. It is held until the command exits,
	// since a terminal that nobody holds ends its output, and /dev/tty may yet be opened.
	slave         int
	transcript    *string
	spareKeyboard int // a copy of the master side for Start to take, or noFD
	wakeFD        int // readable when the pump should look at cancellation, or noFD

	session  *session
	exitFD   int // readable once the command has exited; noFD if the system has none
	stdin    input
	keyboard input     // the terminal's
	outputs  [3]output // stdout, stderr, and a terminal that is neither

	timeout time.Duration
	timer   *Timer // counts towards timeout; nil without one
	gentle  syscall.Signal
	overdue syscall.Signal
	grace   time.Duration
	linger  time.Duration
	reason  Stop
	stopper *stopper      // nil unless it is being stopped
	stall   *stall.Report // nil unless it has been diagnosed
}

// start starts the command. Its error is the system's, for explain.
func start(s *Spec) (*process, error) {
	p := &process{
		exitFD: noFD, terminal: noFD, wakeFD: noFD, slave: noFD, spareKeyboard: noFD,
		keyboard: input{fd: noFD, readEnd: noFD},
		stdin:    input{fd: noFD, readEnd: noFD, rest: s.Stdin},
		outputs:  [3]output{{fd: noFD, to: s.Stdout}, {fd: noFD, to: s.Stderr}, {fd: noFD, to: s.TerminalOutput}},
		timeout:  s.Timeout,
		gentle:   cmp.Or(s.Gentle, syscall.SIGTERM),
		overdue:  s.Overdue,
		linger:   cmp.Or(s.Linger, linger),
		grace:    cmp.Or(s.Grace, grace),
	}
	if s.Observe != nil {
		p.outputs[0].observe = func(data []byte) { s.Observe(0, data) }
		p.outputs[1].observe = func(data []byte) { s.Observe(1, data) }
	}
	stdio, err := p.connect(s)
	if err == nil {
		p.session, err = launch(s, stdio)
	}
	for i := range stdio {
		if stdio[i] != p.stdin.readEnd && stdio[i] != p.slave && (i != 2 || !s.Merge) {
			closeFD(&stdio[i])
		}
	}
	if err != nil {
		p.closeAllButOutputs()
		closeFD(&p.outputs[0].fd, &p.outputs[1].fd, &p.outputs[2].fd)
		return nil, err
	}
	p.exitFD = watchExit(p.session.id)
	if p.timeout > 0 {
		p.timer = NewTimer()
		p.timer.Set(p.timeout, func() {}) // the pump looks for itself
	}
	return p, nil
}

// connect opens the child's descriptors 0 to 2. After an error it returns
// those opened so far. Output goes to pipes, because a child's ">/dev/stdout"
// would truncate a file.
func (p *process) connect(s *Spec) (stdio [3]int, err error) {
	stdio = [3]int{noFD, noFD, noFD}
	t := s.Terminal
	if t != nil {
		if err := p.openTerminal(s); err != nil {
			return stdio, err
		}
	}
	switch {
	case t != nil && !t.PipeStdin:
		stdio[0] = p.slave
	case t == nil && p.stdin.rest == "" && !s.PipeStdin:
		stdio[0], err = unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	default:
		stdio[0], err = p.stdin.open()
	}
	if err != nil {
		return stdio, err
	}
	if t != nil && !t.PipeStdout {
		stdio[1] = p.slave
	} else if stdio[1], err = p.outputs[0].open(); err != nil {
		return stdio, err
	}
	switch {
	case s.Merge:
		stdio[2] = stdio[1]
	case t != nil && !t.PipeStderr:
		stdio[2] = p.slave
	default:
		stdio[2], err = p.outputs[1].open()
	}
	return stdio, err
}

// spawn executes the command as the leader of a new session.
func spawn(s *Spec, stdio [3]int) (*session, error) {
	given, sys := stdio[:], &syscall.SysProcAttr{Setsid: true}
	if s.Terminal != nil {
		// The child takes its terminal from a descriptor: 3, if no stream is on it.
		if !slices.Contains(given, s.terminalFD) {
			given = append(given, s.terminalFD)
		}
		sys.Setctty, sys.Ctty = true, slices.Index(given, s.terminalFD)
	}
	files := make([]uintptr, max(highestInheritedFD()+1, len(given)))
	for i := range files {
		files[i] = ^uintptr(0) // closed in the child
	}
	for i, fd := range given {
		files[i] = uintptr(fd)
	}
	attr := &syscall.ProcAttr{Dir: s.Dir, Env: s.Env, Files: files, Sys: sys}
	for pause := time.Millisecond; ; pause *= 2 {
		started := time.Now()
		pid, err := forkCommand(s.Path, s.Args, attr)
		if err == nil {
			return &session{id: pid, started: started}, nil
		}
		// The pauses so far add up to the next one.
		if !errors.Is(err, syscall.ETXTBSY) || pause > busyTimeout {
			return nil, err
		}
		time.Sleep(pause)
	}
}

func (p *process) closeAllButOutputs() {
	closeFD(&p.stdin.fd, &p.stdin.readEnd, &p.keyboard.fd, &p.spareKeyboard, &p.terminal, &p.slave, &p.wakeFD, &p.exitFD)
}

func closeFD(fds ...*int) {
	for _, fd := range fds {
		if *fd != noFD {
			unix.Close(*fd)
			*fd = noFD
		}
	}
}
