package supervisor

import "syscall"

// extraSlack is how much later the worker's timers may fire, in nanoseconds. While jobs wait in system calls,
// the monitor thread of Go's runtime wakes some 5,000 times a second, and each time interrupts a program
// under test. That thread exists before any of our code runs, so only the worker's parent can slow it.
const extraSlack = 1_000_000

// usualSlack is the timer slack that the user's process had, or 0 outside a worker.
var usualSlack uintptr

func timerSlack() uintptr {
	slack, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_TIMERSLACK, 0, 0)
	return slack
}

func setTimerSlack(slack uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, slack, 0) // it cannot fail
}

// NoteSlack is for a worker to call once, before it starts a command.
func NoteSlack() { usualSlack = max(timerSlack(), extraSlack) - extraSlack }

// RestoreSlack gives the calling thread, and so its children, the timer slack that the user's process had.
func RestoreSlack() {
	if usualSlack != 0 {
		setTimerSlack(usualSlack)
	}
}
