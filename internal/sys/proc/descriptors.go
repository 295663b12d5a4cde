package proc

import "golang.org/x/sys/unix"

const (
	hostDescriptors = 32 // for reports, the history and Go itself
	jobDescriptors  = 16 // for a command that is starting, and two in the background
)

// RoomFor returns how many of the wanted jobs the limit on open files lets run at once.
func RoomFor(wanted int) int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return wanted
	}
	spare := int(min(limit.Cur, 1<<30)) - hostDescriptors
	return min(wanted, max(spare/jobDescriptors, 1))
}
