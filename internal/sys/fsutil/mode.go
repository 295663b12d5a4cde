package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// MkdirAllExact is os.MkdirAll, except that the umask does not apply. path must be clean.
func MkdirAllExact(path string, perm fs.FileMode) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return &fs.PathError{Op: "mkdir", Path: path, Err: syscall.ENOTDIR}
	}
	if parent := filepath.Dir(path); parent != path {
		if err := MkdirAllExact(parent, perm); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, perm); errors.Is(err, fs.ErrExist) && IsDir(path) {
		return nil // a program or another round made it meanwhile
	} else if err != nil {
		return err
	}
	if info, err = os.Stat(path); err != nil || info.Mode().Perm() == perm {
		return err
	}
	return os.Chmod(path, perm|info.Mode()&fs.ModeSetgid)
}

// WriteFileExact is WriteFile, except that the umask does not apply to a new file.
func WriteFileExact(path string, data string, perm fs.FileMode) error {
	err := writeLocked(path, os.O_EXCL, perm, func(f *os.File, mode fs.FileMode) error {
		if _, err := f.WriteString(data); err != nil || mode.Perm() == perm {
			return err
		}
		return f.Chmod(perm)
	})
	if errors.Is(err, fs.ErrExist) {
		return WriteFile(path, data, perm)
	}
	return err
}
