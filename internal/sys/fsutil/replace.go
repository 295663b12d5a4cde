package fsutil

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Replace gives the file at path new content in one step, so that a crash at any
// moment leaves the old content or the new. It keeps the mode, follows a link and
// makes parent directories. A new file has mode 0644 less the umask.
func Replace(path, data string) error {
	s, err := Stage(path, data)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Commit()
}

// Staged is new content that is on disk and not yet in its place.
type Staged struct {
	path string // the real path of the file to replace
	file *os.File
	temp string // the name of file, while it has one of its own
}

// Stage does the slow part of Replace and leaves the file at path alone.
// The caller must Close the result.
func Stage(path, data string) (*Staged, error) {
	target, err := resolveFromHere(path)
	if err != nil {
		return nil, err
	}
	s := &Staged{path: target}
	if err := s.write(data); err != nil {
		s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Staged) write(data string) error {
	dir, perm := filepath.Dir(s.path), fs.FileMode(0o644)
	old, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return notRegular("write", s.path, old.Mode())
	default:
		perm = 0o600 // the old file may be private
	}
	if s.file = createUnnamed(dir, perm); s.file == nil {
		temp := s.tempName()
		if s.file, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm); err != nil {
			return err
		}
		s.temp = temp
	}
	if _, err := s.file.WriteString(data); err != nil {
		return err
	}
	if old != nil {
		if st, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = s.file.Chown(int(st.Uid), int(st.Gid)) // only root may keep another user's file theirs
		}
		if err := s.file.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	return s.file.Sync()
}

// Commit puts the staged content in its place.
func (s *Staged) Commit() error {
	if s.temp == "" {
		// A new file needs no temporary name, and an old one has it only until the rename.
		if err := linkUnnamed(s.file, s.path); !errors.Is(err, fs.ErrExist) {
			return s.explain(err)
		}
		temp := s.tempName()
		if err := linkUnnamed(s.file, temp); err != nil {
			return s.explain(err)
		}
		s.temp = temp
	}
	if err := os.Rename(s.temp, s.path); err != nil {
		return s.explain(err)
	}
	s.temp = ""
	return nil
}

// Close releases s, and drops its content unless that was committed.
func (s *Staged) Close() {
	if s.file != nil {
		s.file.Close()
	}
	if s.temp != "" {
		os.Remove(s.temp)
	}
}

func (s *Staged) tempName() string {
	return filepath.Join(filepath.Dir(s.path), ".starcheck-"+rand.Text()+".tmp")
}

// explain makes err name the file that is being replaced, never a temporary one.
func (s *Staged) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: s.path, Err: err}
}
