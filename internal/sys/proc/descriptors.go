package proc

import "golang.org/x/sys/unix"

const (
	hostDescriptors = 32 // for reports, the history and Go itself
	jobDescriptors  = 24 // a command that is starting takes 7 or more, and each of two in the background 6 or 7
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
