package proc

import (
	"os"
	"path/filepath"
)

// noteHostUmask reads the umask off a directory that it makes in private, as
// the system call can only swap it.
func noteHostUmask(private string) {
	probe := filepath.Join(private, "umask")
	_ = os.Mkdir(probe, os.ModePerm) // if it is unknown, each command has its own set
	info, err := os.Stat(probe)
	usualUmask.Store(err == nil && info.Mode().Perm() == os.ModePerm&^commandUmask)
	_ = os.Remove(probe)
}

// setThreadUmask fails, as the whole process shares one umask. So no thread needs setting apart.
func setThreadUmask() bool                  { return false }
func onSpareThread(work func() error) error { return work() }
