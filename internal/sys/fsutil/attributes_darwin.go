package fsutil

import "golang.org/x/sys/unix"

// attributes are never known, as ACLs cannot be read without cgo. So no directory is reused.
func attributes(int) (text string, known bool) { return "", false }

// DropInheritedACL does nothing here.
func DropInheritedACL(string) {}

// MountedNoexec reports whether dir is on a file system that forbids running programs.
func MountedNoexec(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && fs.Flags&unix.MNT_NOEXEC != 0
}
