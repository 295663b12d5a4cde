package shell

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"sync"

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
type Pipes struct {
	stem    string
	fds     []int
	replies chan Reply
}

// OpenPipes makes the named pipes of d and starts to read them. It calls overflow
// if a stream passes limit between two replies. The caller must call End, then Close.
func (d Driver) OpenPipes(limit int, overflow func()) (*Pipes, error) {
	p := &Pipes{stem: d.Stem, replies: make(chan Reply, 1)}
	for pipe := range d.errorPipe() + 1 {
		path, fd := pipePath(d.Stem, pipe), 0
		err := errors.Join(unix.Mkfifo(path, 0o600), unix.Chmod(path, 0o600)) // whatever the umask
		if err == nil {
			// Also for writing, so that the pipe does not end when the shell closes it.
			fd, err = unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		}
		if err != nil {
			close(p.replies)
			p.Close()
			return nil, &fs.PathError{Op: "make the pipe", Path: path, Err: err}
		}
		p.fds = append(p.fds, fd)
	}
	go p.read(limit, overflow)
	return p, nil
}

// Replies gives one reply for each command, and a last one after End. Then it is closed.
func (p *Pipes) Replies() <-chan Reply { return p.replies }

// End says that the shell has exited.
func (p *Pipes) End() {
	_, _ = unix.Write(p.fds[statusPipe], []byte("\n"+lastLine+"\n")) // the pipe is open, and is being emptied
}

// Close waits for the reading to end, and removes the pipes.
func (p *Pipes) Close() {
	for open := true; open; {
		_, open = <-p.replies
	}
	for pipe, fd := range p.fds {
		_ = unix.Unlink(pipePath(p.stem, pipe)) // else it goes with its directory
		unix.Close(fd)
	}
}

func (p *Pipes) read(limit int, overflow func()) {
	defer close(p.replies)
	var streams [stderrPipe + 1]strings.Builder
	var statuses string
	flooded := false
	array := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(array)
	buf := array[:]
	// drain reads what a stream's pipe holds, and ends even if a writer keeps it full.
	drain := func(pipe int) {
		const largestPipe = 1 << 20
		for total := 0; total < largestPipe; {
			n, _ := unix.Read(p.fds[pipe], buf)
			if n <= 0 {
				return
			}
			if total += n; streams[pipe].Len()+n <= limit {
				streams[pipe].Write(buf[:n])
			} else if !flooded {
				flooded = true
				overflow()
			}
		}
	}
	wait, release := waiter(p.fds)
	defer release()
	for {
		wait()
		// A status is read first, since all its command's output is in the pipes by then.
		if n, _ := unix.Read(p.fds[statusPipe], buf); n > 0 {
			statuses += string(buf[:n])
		}
		for pipe := stdoutPipe; pipe < len(p.fds); pipe++ {
			drain(pipe)
		}
		for strings.Contains(statuses, "\n") {
			var line string
			line, statuses, _ = strings.Cut(statuses, "\n")
			number, options, _ := strings.Cut(line, " ")
			status, err := strconv.Atoi(number)
			if err != nil && line != lastLine {
				continue
			}
			p.replies <- Reply{Stdout: streams[stdoutPipe].String(), Stderr: streams[stderrPipe].String(),
				Status: status, Options: options, Last: line == lastLine, Flooded: flooded}
			if line == lastLine {
				return
			}
			streams = [stderrPipe + 1]strings.Builder{}
		}
	}
}

// poll returns once one of fds may be readable.
func poll(fds []int) {
	polled := make([]unix.PollFd, len(fds))
	for i, fd := range fds {
		polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	_, _ = unix.Poll(polled, -1) // if it is interrupted, the reads find nothing
}
