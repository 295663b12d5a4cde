package supervisor

import (
	"syscall"
	"unsafe"
)

// These calls do without x/sys/unix, which Go initializes only after many slow libraries.

const (
	anyChild, oneChild = 0, 1 // waitid's P_ALL and P_PID
	setChildSubreaper  = 36   // prctl's PR_SET_CHILD_SUBREAPER
)

// memoryFile opens a file that exists only in memory, and that children inherit.
func memoryFile(name string) (fd int, ok bool) {
	text := []byte(name + "\x00")
	r, _, errno := syscall.RawSyscall(sysMemfdCreate, uintptr(unsafe.Pointer(&text[0])), 0, 0)
	return int(r), errno == 0
}

// peek waits for an exit, unless options has WNOHANG, and reaps nothing.
func peek(which, pid, options uintptr) (exited bool, errno syscall.Errno) {
	var info [32]int32 // a siginfo_t, which starts with the signal's number
	_, _, errno = syscall.Syscall6(syscall.SYS_WAITID, which, pid, uintptr(unsafe.Pointer(&info)),
		options|syscall.WEXITED|syscall.WNOWAIT, 0, 0)
	return info[0] != 0, errno
}

// PeekChildren reports whether this process has children, and whether one waits to be reaped.
func PeekChildren() (some, dead bool) {
	dead, errno := peek(anyChild, 0, syscall.WNOHANG|syscall.WALL)
	return errno == 0, dead
}

// BecomeSubreaper makes this process the parent of its descendants' orphans, and reports whether it could.
func BecomeSubreaper() bool { return setSubreaper(1) }

func setSubreaper(on uintptr) bool {
	_, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, on, 0)
	return errno == 0
}
