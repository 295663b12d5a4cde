package fsutil

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// attributes describes what stat does not show of an open directory: its inode
// flags and its extended attributes, which include ACLs.
func attributes(fd int) (text string, known bool) {
	if flags, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS); err == nil { // not every file system has them
		text = fmt.Sprint(flags)
	}
	var buf [512]byte // a directory with more is not worth reusing
	n, err := unix.Flistxattr(fd, buf[:])
	if err != nil || n == 0 {
		return text, err == nil || errors.Is(err, unix.ENOTSUP)
	}
	for name := range strings.SplitSeq(string(buf[:n-1]), "\x00") {
		if n, err = unix.Fgetxattr(fd, name, buf[:]); err != nil {
			return "", false
		}
		text += fmt.Sprintf(" %q=%q", name, buf[:n])
	}
	return text, true
}

// DropInheritedACL keeps a default ACL above dir from overriding the umask below it.
func DropInheritedACL(dir string) {
	_ = unix.Removexattr(dir, "system.posix_acl_default") // usually there is none
	_ = unix.Removexattr(dir, "system.posix_acl_access")
}

// MountedNoexec reports whether dir is on a file system that forbids running programs.
func MountedNoexec(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && fs.Flags&unix.ST_NOEXEC != 0
}
