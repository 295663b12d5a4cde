//go:build !linux

package fsutil

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// hasNoLinks returns false: only a walk can tell here.
func hasNoLinks(string) bool { return false }

const searchOnly = unix.O_RDONLY

// openReal opens path unless it has a link in it.
func openReal(path string, flag int, perm uint32) (int, error) {
	return unix.Open(path, flag|unix.O_NOFOLLOW_ANY|unix.O_CLOEXEC, perm)
}

// chmodAt sets a mode, and does not follow a link.
func chmodAt(parent int, name string, bits uint32) error {
	return unix.Fchmodat(parent, name, bits, unix.AT_SYMLINK_NOFOLLOW)
}

// createUnnamed returns nil: only Linux has files without a name.
func createUnnamed(string, fs.FileMode) *os.File { return nil }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
