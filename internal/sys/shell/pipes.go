package shell

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// The named pipes of a session. One that merges its streams has none for stderr.
const (
	statusPipe = iota
	stdoutPipe
	stderrPipe
)

func pipePath(stem string, pipe int) string {
	return stem + [...]string{".status", ".stdout", ".stderr"}[pipe]
}

// errorPipe is the pipe that takes stderr.
func (d Driver) errorPipe() int {
	if d.Merge {
		return stdoutPipe
	}
	return stderrPipe
}

// buffers spares each session the clearing and collection of its own.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

const (
	// quickReply is how long Await first waits for the status alone. A quick command's output fits in the pipes.
	quickReply = 6 * time.Millisecond
	// idleInterval is how often silent pipes are read between commands, and Await looks at its context.
	idleInterval = 25 * time.Millisecond
)

// lastLine on the status pipe ends the reading.
const lastLine = "end"

// A Reply is what a shell has written since the previous one.
type Reply struct {
	Stdout, Stderr string
	Status         int
	Options        string // the shell's $-
	Last           bool   // it answers [Pipes.End], and has no status
	Flooded        bool   // a stream passed the limit, and is cut
}

// Pipes carries the output of a lasting shell. The status of each command comes through a pipe of
// its own, so the output holds no marker that a command could imitate, redirect or close.
//
// The goroutine that awaits a reply reads the pipes itself, as handing each reply over would cost
// several changes of thread. Between commands, a timer reads what background jobs write.
type Pipes struct {
	stem     string
	fds      []int
	limit    int
	overflow func()

	mu       sync.Mutex // held while reading; it guards the rest
	timer    *time.Timer
	closed   bool
	streams  [stderrPipe + 1]strings.Builder
	observed [stderrPipe + 1]int // how much of each Await has passed on
	statuses string
	flooded  bool
}

// OpenPipes makes the named pipes of d. It calls overflow if a stream
// passes limit between two replies. The caller must call Close.
func (d Driver) OpenPipes(limit int, overflow func()) (*Pipes, error) {
	p := &Pipes{stem: d.Stem, limit: limit, overflow: overflow}
	for pipe := range d.errorPipe() + 1 {
		path, fd := pipePath(d.Stem, pipe), 0
		err := errors.Join(unix.Mkfifo(path, 0o600), unix.Chmod(path, 0o600)) // whatever the umask
		if err == nil {
			// Also for writing, so that the pipe does not end when the shell closes it.
			fd, err = unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		}
		if err != nil {
			p.Close()
			return nil, &fs.PathError{Op: "make the pipe", Path: path, Err: err}
		}
		p.fds = append(p.fds, fd)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(idleInterval, p.readWhileIdle)
	return p, nil
}

func (p *Pipes) readWhileIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	pause := idleInterval
	if p.drain() > 0 {
		poll(p.fds[stdoutPipe:], quickReply) // for the writer to go on, or it would wait for a whole interval
		pause = 0
	}
	p.timer.Reset(pause)
}

// End says that the shell has exited.
func (p *Pipes) End() {
	_, _ = unix.Write(p.fds[statusPipe], []byte("\n"+lastLine+"\n")) // the pipe is open, and holds a line at most
}

// Close removes the pipes. No other call may be under way, or follow.
func (p *Pipes) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.timer != nil {
		p.timer.Stop()
	}
	for pipe, fd := range p.fds {
		_ = unix.Unlink(pipePath(p.stem, pipe)) // else it goes with its directory
		unix.Close(fd)
	}
}

// Await returns the reply to a command, or the last one after End. It returns false if ctx ends first.
// observe, if set, sees each piece of stdout (0) and stderr (1) as it comes.
func (p *Pipes) Await(ctx context.Context, observe func(stream int, data []byte)) (Reply, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	watched, wait := p.fds[:statusPipe+1], quickReply
	for {
		for pipe := stdoutPipe; pipe <= stderrPipe && observe != nil; pipe++ {
			if text := p.streams[pipe].String(); len(text) > p.observed[pipe] {
				observe(pipe-stdoutPipe, []byte(text[p.observed[pipe]:]))
				p.observed[pipe] = len(text)
			}
		}
		if reply, ok := p.nextReply(); ok || ctx.Err() != nil {
			return reply, ok
		}
		poll(watched, wait)
		watched, wait = p.fds, idleInterval
		// A status is read first, since all its command's output is in the pipes by then.
		var line [128]byte
		if n, _ := unix.Read(p.fds[statusPipe], line[:]); n > 0 {
			p.statuses += string(line[:n])
		}
		p.drain()
	}
}

func (p *Pipes) nextReply() (Reply, bool) {
	for strings.Contains(p.statuses, "\n") {
		var line string
		line, p.statuses, _ = strings.Cut(p.statuses, "\n")
		number, options, _ := strings.Cut(line, " ")
		if status, err := strconv.Atoi(number); err == nil || line == lastLine {
			reply := Reply{Stdout: p.streams[stdoutPipe].String(), Stderr: p.streams[stderrPipe].String(),
				Status: status, Options: options, Last: line == lastLine, Flooded: p.flooded}
			clear(p.streams[:])
			clear(p.observed[:])
			return reply, true
		}
	}
	return Reply{}, false
}

// drain reads what the streams' pipes hold, and returns how many bytes. It ends even if a writer keeps one full.
func (p *Pipes) drain() (total int) {
	const largestPipe = 1 << 20
	buf := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buf)
	for pipe := stdoutPipe; pipe < len(p.fds); pipe++ {
		for start := total; total-start < largestPipe; {
			n, _ := unix.Read(p.fds[pipe], buf[:])
			if n <= 0 {
				break
			}
			if total += n; p.streams[pipe].Len()+n <= p.limit {
				p.streams[pipe].Write(buf[:n])
			} else if !p.flooded {
				p.flooded = true
				p.overflow()
			}
		}
	}
	return total
}

// poll returns once one of fds may be readable, or after wait.
func poll(fds []int, wait time.Duration) {
	polled := make([]unix.PollFd, len(fds))
	for i, fd := range fds {
		polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	_, _ = unix.Poll(polled, int(wait.Milliseconds())) // if it is interrupted, the reads find nothing
}
