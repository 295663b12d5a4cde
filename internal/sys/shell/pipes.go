package shell

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The named pipes in a session's directory.
const (
	stdoutPipe = iota
	stderrPipe
	statusPipe
)

func pipePath(dir string, pipe int) string {
	return dir + "/" + [...]string{"stdout", "stderr", "status"}[pipe]
}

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
	fds     []int
	replies chan Reply
}

// OpenPipes makes the named pipes in dir and starts to read them. It calls overflow
// if a stream passes limit between two replies. The caller must call End, then Close.
func OpenPipes(dir string, limit int, overflow func()) (*Pipes, error) {
	p := &Pipes{replies: make(chan Reply, 1)}
	for pipe := range statusPipe + 1 {
		path, fd := pipePath(dir, pipe), 0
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

// Close waits for the reading to end, and releases the pipes.
func (p *Pipes) Close() {
	for open := true; open; {
		_, open = <-p.replies
	}
	for _, fd := range p.fds {
		unix.Close(fd)
	}
}

func (p *Pipes) read(limit int, overflow func()) {
	defer close(p.replies)
	var streams [2]strings.Builder
	var statuses string
	flooded := false
	buf := make([]byte, 64<<10)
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
		drain(stdoutPipe)
		drain(stderrPipe)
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
			streams = [2]strings.Builder{}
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
