package fsutil

import (
	"os"
	"time"

	"github.com/starcheck/starcheck/internal/sys"
)

// LockWithin takes an exclusive lock on f, and returns false if another holder keeps it past the timeout.
func LockWithin(f *os.File, timeout time.Duration) bool {
	for deadline := time.Now().Add(timeout); !sys.TryLock(f, sys.Exclusive); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
