package stall

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxThreads = 64
	maxWatched = 256 // descriptors of one poll that are examined
	maxReasons = 4
	// resample is the pause before a second look at a running thread, which may only have woken for a moment.
	resample = 10 * time.Millisecond
)

// A call is a family of system calls that block for the same reason.
type call int

const (
	otherCall call = iota
	reading
	writing
	opening
	locking
	reaping
	sleeping
	pausing
	onFutex
	accepting
	connecting
	polling
	selecting
	epolling
)

func callOf(number uint64) call {
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_SPLICE:
		return reading
	case unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_SENDTO, unix.SYS_SENDMSG:
		return writing
	case unix.SYS_OPENAT:
		return opening
	case unix.SYS_FLOCK, unix.SYS_FCNTL:
		return locking
	case unix.SYS_WAIT4, unix.SYS_WAITID:
		return reaping
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP:
		return sleeping
	case unix.SYS_RT_SIGSUSPEND, unix.SYS_RT_SIGTIMEDWAIT:
		return pausing
	case unix.SYS_FUTEX:
		return onFutex
	case unix.SYS_ACCEPT4:
		return accepting
	case unix.SYS_CONNECT:
		return connecting
	case unix.SYS_PPOLL:
		return polling
	case unix.SYS_PSELECT6:
		return selecting
	case unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		return epolling
	}
	if runtime.GOARCH == "amd64" { // older calls, which newer architectures have no names for
		return map[uint64]call{7: polling, 23: selecting, 34: pausing, 43: accepting, 232: epolling}[number]
	}
	return otherCall
}

// A thread is what one thread of a process is blocked in.
type thread struct {
	id    int
	state string
	call  call
	args  [6]uint64
	wchan string // the kernel's function, if it tells
}

func threadDir(pid, tid int) string { return fmt.Sprintf("/proc/%d/task/%d", pid, tid) }

func readThread(pid, tid int) thread {
	th, dir := thread{id: tid}, threadDir(pid, tid)
	th.state, _ = readState(dir)
	th.wchan = strings.TrimPrefix(readFile(dir+"/wchan"), "0")
	if fields := strings.Fields(readFile(dir + "/syscall")); len(fields) > len(th.args) {
		number, _ := strconv.ParseUint(fields[0], 10, 64)
		th.call = callOf(number)
		for i := range th.args {
			th.args[i], _ = strconv.ParseUint(fields[i+1], 0, 64)
		}
	}
	return th
}

// readThreads reads a process's threads, the main one first.
func readThreads(pid int) []thread {
	threads := []thread{readThread(pid, pid)}
	for _, tid := range numbered(procDir(pid) + "/task") {
		if tid != pid && len(threads) < maxThreads {
			threads = append(threads, readThread(pid, tid))
		}
	}
	return threads
}

func isRunning(th thread) bool { return th.state == "R" }

// waits says in words what each process is doing, by pid.
func (t *tree) waits() map[int]string {
	waits, rest, files := map[int]string{}, t.all, newFiles(t)
	for range 3 {
		var running []*process
		for _, p := range rest {
			threads := readThreads(p.pid)
			if slices.ContainsFunc(threads, isRunning) {
				waits[p.pid], running = "busy on the CPU", append(running, p)
			} else {
				waits[p.pid] = files.blocked(p, threads)
			}
		}
		if rest = running; len(rest) == 0 {
			break
		}
		time.Sleep(resample)
	}
	return waits
}

// blocked says what a process with no running thread is waiting on.
func (f *files) blocked(p *process, threads []thread) string {
	main := threads[0]
	if main.state == "T" || main.state == "t" {
		return "stopped by a signal or a debugger"
	} else if cycle := deadlock(p.pid, threads); cycle != "" {
		return cycle
	}
	var reasons []string
	for _, th := range threads {
		reasons = append(reasons, f.reasons(p, th)...)
	}
	slices.Sort(reasons)
	if reasons = slices.Compact(reasons); len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], "and more")
	}
	switch {
	case len(reasons) > 0:
		return strings.Join(reasons, "; ")
	case main.state == "D":
		return "waiting for a disk or a device"
	case isGo(p.pid):
		return "idle, with every goroutine blocked or asleep"
	case main.call == sleeping, strings.Contains(main.wchan, "nanosleep"),
		main.call == selecting && main.args[0] == 0, main.call == polling && main.args[1] == 0:
		return "sleeping"
	case main.call == onFutex && len(threads) == 1:
		return "waiting for a lock, with no other thread to release it"
	case main.call == onFutex, strings.Contains(main.wchan, "futex"):
		return "waiting for a lock or another thread"
	case main.call == pausing:
		return "waiting for a signal"
	case main.call == polling, main.call == selecting, main.call == epolling:
		return "waiting for a timer or an event"
	}
	return "waiting in " + cmp.Or(main.wchan, "the kernel")
}

// reasons lists what a thread waits on outside its own process.
func (f *files) reasons(p *process, th thread) (reasons []string) {
	fd := int(int32(th.args[0]))
	switch {
	case th.call == reaping, th.wchan == "do_wait", th.call == pausing && len(p.children) > 0:
		return []string{waitingForChild}
	case th.call == locking:
		return []string{"waiting for a lock on " + shortPath(p.pid, fd) + lockHolder(p.pid, fd)}
	case th.call == opening && th.state == "S":
		path, _, _ := strings.Cut(string(readMemory(p.pid, th.args[1], unix.PathMax)), "\x00")
		return []string{"opening " + cmp.Or(path, "a file") + ", whose other end nothing has opened"}
	case th.call == connecting:
		return []string{"connecting to " + cmp.Or(f.socket(p.pid, fd).address, "a socket")}
	case th.call == writing:
		return []string{"writing to " + cmp.Or(f.describe(p, fd, "to"), "a pipe to itself") + ", which is full"}
	case th.call == reading && f.isPrivatePipe(p, fd) && len(numbered(procDir(p.pid)+"/task")) == 1:
		return []string{"reading a pipe that only it holds open"}
	}
	for _, fd := range watched(p.pid, th) {
		if s := f.socket(p.pid, fd); s.listens {
			reasons = append(reasons, "listening on "+s.address)
		} else if what := f.describe(p, fd, "from"); what != "" && (th.call == reading || !isVague(what)) {
			reasons = append(reasons, "reading "+what)
		}
	}
	return reasons
}

// watched lists the descriptors from which a thread awaits input.
func watched(pid int, th thread) (fds []int) {
	switch th.call {
	case reading, accepting:
		return []int{int(int32(th.args[0]))}
	case polling:
		const size = 8 // of a struct pollfd
		for entry := range slices.Chunk(readMemory(pid, th.args[0], size*min(th.args[1], maxWatched)), size) {
			if len(entry) == size && binary.NativeEndian.Uint16(entry[4:])&unix.POLLIN != 0 {
				fds = append(fds, int(int32(binary.NativeEndian.Uint32(entry))))
			}
		}
	case selecting:
		count := min(th.args[0], maxWatched)
		set := readMemory(pid, th.args[1], (count+7)/8)
		for fd := range min(int(count), 8*len(set)) {
			if set[fd/8]>>(fd%8)&1 != 0 {
				fds = append(fds, fd)
			}
		}
	case epolling:
		for line := range strings.Lines(readFile(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, int32(th.args[0])))) {
			var fd, events int
			_, err := fmt.Sscanf(line, "tfd: %d events: %x", &fd, &events)
			if err == nil && events&unix.EPOLLIN != 0 && len(fds) < maxWatched {
				fds = append(fds, fd)
			}
		}
	}
	return fds
}

// readMemory returns as many as it can of the bytes at an address of a process.
func readMemory(pid int, address, size uint64) []byte {
	mem, err := os.Open(procDir(pid) + "/mem")
	if err != nil {
		return nil
	}
	defer mem.Close()
	data := make([]byte, size)
	n, _ := mem.ReadAt(data, int64(address))
	return data[:n]
}
