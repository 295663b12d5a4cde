package proc

import (
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// lastNamedSignal is the highest signal below the real-time ones.
const lastNamedSignal = 31

// SignalName returns a name such as "SIGTERM", or "signal 40" if there is none.
func SignalName(sig syscall.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return "signal " + strconv.Itoa(int(sig))
}

// ParseSignal finds the signal with a name such as "SIGTERM" or "TERM".
func ParseSignal(name string) (syscall.Signal, bool) {
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(name, "SIG"))
	return sig, sig != 0
}

// SignalNames lists the names of this system's signals, by number.
func SignalNames() []string {
	var names []string
	for sig := syscall.Signal(1); sig <= lastNamedSignal; sig++ {
		if name := unix.SignalName(sig); name != "" {
			names = append(names, name)
		}
	}
	return names
}
