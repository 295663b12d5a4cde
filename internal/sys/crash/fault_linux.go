package crash

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockSlack allows for the log's own clock, which can drift from the monotonic one.
const clockSlack = 10 * time.Second

// LoggedFault returns the fault that killed the process pid, which began to run the program at path at the given
// time. Most systems let only root read the kernel's log, and a container sees none or other ids in it.
func LoggedFault(pid int, path string, began time.Time) (fault Fault, found bool) {
	var now unix.Timespec
	log, err := unix.Open("/dev/kmsg", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return fault, false
	}
	defer unix.Close(log)
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
	earliest := time.Duration(now.Nano()) - time.Since(began) - clockSlack
	for buffer := make([]byte, 8<<10); ; {
		n, err := unix.Read(log, buffer)
		if errors.Is(err, unix.EPIPE) { // older records have just been dropped
			continue
		} else if err != nil || n == 0 {
			break
		}
		header, record, _ := strings.Cut(string(buffer[:n]), ";")
		var priority, sequence, microseconds int64
		_, err = fmt.Sscanf(header, "%d,%d,%d", &priority, &sequence, &microseconds)
		if err == nil && microseconds >= earliest.Microseconds() {
			if f, ok := parseFault(record, pid); ok {
				fault, found = f, true
			}
		}
	}
	if found {
		fault.locate(path)
	}
	return fault, found
}
