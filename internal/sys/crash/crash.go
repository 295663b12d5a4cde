// Package crash tells a program that crashed from one that exited or was stopped.
package crash

import "syscall"

// signalBase is what a shell adds to the number of the signal that ended a command.
const signalBase = 128

// Signal returns the signal that an exit status stands for, and whether it is one of a crash.
func Signal(status int) (syscall.Signal, bool) {
	switch signal := syscall.Signal(status - signalBase); signal {
	case syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE:
		return signal, true
	}
	return 0, false
}
