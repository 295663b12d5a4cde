package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// The errors of LookPath and Run wrap these.
var (
	ErrNotFound      = errors.New("not found")
	ErrNotExecutable = errors.New("not executable")
)

// LookPath returns the absolute path of the program name on pathList, a value
// of PATH. Relative and empty entries, and a name with a slash, start from
// dir. A file that cannot be executed is passed over, and named in the error
// if no other is found.
func LookPath(name, pathList, dir string) (string, error) {
	if name == "" {
		return "", fmt.Errorf("a program with an empty name was %w", ErrNotFound)
	}
	if !filepath.IsAbs(dir) {
		var err error
		if dir, err = filepath.Abs(dir); err != nil {
			return "", err
		}
	}
	if strings.Contains(name, "/") {
		path := resolve(dir, name)
		if err := checkProgram(path); err != nil {
			return "", err
		}
		return path, nil
	}
	var unusable error
	for _, entry := range filepath.SplitList(pathList) {
		path := resolve(resolve(dir, entry), name)
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		if unusable == nil {
			unusable = checkProgram(path)
		}
	}
	if unusable != nil {
		return "", unusable
	}
	return "", fmt.Errorf("%q was %w on PATH", name, ErrNotFound)
}

// resolve returns path as seen from dir.
func resolve(dir, path string) string {
	switch {
	case dir == "" || filepath.IsAbs(path):
		return path
	case strings.Contains(path, "..") || strings.Contains(dir, ".."):
		return dir + "/" + path // cleaning would misread ".." after a link
	}
	return filepath.Join(dir, path)
}

// checkProgram says why path is not a file that may be executed, or returns nil.
func checkProgram(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR):
		if target, err := os.Readlink(path); err == nil {
			return fmt.Errorf("%s is a link to %s, which was %w", path, target, ErrNotFound)
		}
		return fmt.Errorf("%s was %w", path, ErrNotFound)
	case err != nil:
		return fmt.Errorf("%q cannot be reached: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return fmt.Errorf("%s is a directory, so it is %w", path, ErrNotExecutable)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file, so it is %w", path, ErrNotExecutable)
	case unix.Access(path, unix.X_OK) == nil:
		return nil
	case info.Mode()&0o111 == 0o111:
		return fmt.Errorf("%s is %w: its file system does not allow programs", path, ErrNotExecutable)
	}
	return fmt.Errorf("%s is %w (its mode is %04o)", path, ErrNotExecutable, info.Mode().Perm())
}
