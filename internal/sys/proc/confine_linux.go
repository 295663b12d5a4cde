package proc

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that matter.
const (
	truncateABI = 3 // Linux 6.2; before it, any file could be emptied
	ioctlABI    = 5 // Linux 6.10
)

// The rights that confinement takes away, and gives back for what is writable.
const (
	fileRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
		unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	dirRights = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// CheckConfinement says why commands cannot be confined here, or returns nil.
func CheckConfinement() error {
	return new(Confinement).do(func() error { return nil })
}

// do calls work on a confined thread, which then ends. Children that work
// forks stay confined, and nothing else of the host ever is.
func (c *Confinement) do(work func() error) error {
	ruleset, err := c.ruleset()
	if err != nil {
		return err
	}
	defer closeFD(&ruleset)
	return onSpareThread(func() error {
		if err := restrictThread(ruleset); err != nil {
			return err
		}
		return work()
	})
}

// onSpareThread calls work on a thread that runs nothing afterwards. Go ends
// the thread of a goroutine that returns while locked, and clones none from it.
func onSpareThread(work func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- work()
			return
		}
		// The main thread cannot end. While it is held, the next try gets another.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(work)
	}()
	return <-done
}

func restrictThread(ruleset int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot set no_new_privs, which Landlock needs: %w", err)
	}
	switch _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno {
	case 0:
		return nil
	case unix.E2BIG:
		return errors.New("this process is already in as many Landlock sandboxes as can be nested")
	default:
		return fmt.Errorf("cannot apply the Landlock rules: %w", errno)
	}
}

// handledRights returns every right to change files that a kernel knows, given
// its answer when asked for Landlock's version.
func handledRights(abi int, errno unix.Errno) (uint64, error) {
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, errors.New("this kernel has Landlock turned off; add landlock to its lsm= boot parameter")
	case errno != 0:
		return 0, fmt.Errorf("this kernel has no Landlock, or a container hides it (%w); it needs Linux 6.2 or later",
			errno)
	case abi < truncateABI:
		return 0, fmt.Errorf("this kernel's Landlock is version %d, which cannot stop truncation; "+
			"it needs version %d (Linux 6.2) or later", abi, truncateABI)
	case abi < ioctlABI:
		return (fileRights | dirRights) &^ unix.LANDLOCK_ACCESS_FS_IOCTL_DEV, nil
	}
	return fileRights | dirRights, nil
}

// ruleset returns a descriptor, closed on exec, for c's rules.
func (c *Confinement) ruleset() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	rights, err := handledRights(int(abi), errno)
	if err != nil {
		return noFD, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: rights}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)),
		unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return noFD, fmt.Errorf("cannot make the Landlock rules: %w", errno)
	}
	ruleset := int(fd)
	for _, path := range c.Writable {
		if err := allow(ruleset, path, rights); err != nil {
			closeFD(&ruleset)
			return noFD, fmt.Errorf("cannot make %s writable under confinement: %w", path, err)
		}
	}
	return ruleset, nil
}

func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path,
		&unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return nil
	} else if err != nil {
		return err
	}
	defer closeFD(&fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(ruleset), unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
