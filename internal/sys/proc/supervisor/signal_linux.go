package supervisor

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

const isMIPS = runtime.GOARCH == "mips" || runtime.GOARCH == "mipsle" ||
	runtime.GOARCH == "mips64" || runtime.GOARCH == "mips64le"

// Raise gives this process a signal's default action, which os/signal cannot
// bring back. After a stop, it returns when the process is continued.
func Raise(sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var byDefault, saved signalAction
	if swapAction(sig, &byDefault, &saved) {
		defer swapAction(sig, &saved, nil)
	}
	_ = syscall.Tgkill(os.Getpid(), syscall.Gettid(), sig)
}

// IsIgnored asks the kernel, as os/signal does not know whether the job-control
// signals were inherited ignored.
func IsIgnored(sig syscall.Signal) bool {
	const sigIgn = 1
	handler := 0
	if isMIPS {
		handler = 1
	}
	var action signalAction
	return swapAction(sig, nil, &action) && action[handler] == sigIgn
}

// A signalAction has room for a struct sigaction. Its zero value is the default action.
type signalAction [8]uintptr

// swapAction is sigaction, and reports whether it worked. Either action may be nil.
func swapAction(sig syscall.Signal, next, previous *signalAction) bool {
	setSize := uintptr(8)
	if isMIPS {
		setSize = 16
	}
	_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(next)),
		uintptr(unsafe.Pointer(previous)), setSize, 0, 0)
	return errno == 0
}
