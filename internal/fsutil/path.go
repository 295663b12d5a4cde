package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// Resolve returns the real path that abs names, walking it as the kernel does:
// a link is followed, even a dangling one, before any ".." after it. Parts that
// do not exist are kept as they are. Do not clean abs first.
func Resolve(abs string) (string, error) {
	fail := func(err error) (string, error) {
		return "", &fs.PathError{Op: "resolve", Path: abs, Err: err}
	}
	if !filepath.IsAbs(abs) {
		return fail(errors.New("not an absolute path"))
	}
	done, rest := "/", abs
	links, atFile := 0, false
	for rest != "" {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch part {
		case "", ".":
			continue
		case "..":
			if atFile {
				return fail(syscall.ENOTDIR)
			}
			done = filepath.Dir(done)
			continue
		}
		next := filepath.Join(done, part)
		info, err := os.Lstat(next)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			done = next
		case err != nil:
			return fail(errors.Unwrap(err))
		case info.Mode()&fs.ModeSymlink == 0:
			done, atFile = next, !info.IsDir()
		default:
			if links++; links > maxLinks {
				return fail(syscall.ELOOP)
			}
			target, err := os.Readlink(next)
			if err != nil {
				return fail(errors.Unwrap(err))
			}
			if filepath.IsAbs(target) {
				done = "/"
			}
			rest = target + "/" + rest
		}
	}
	return done, nil
}

// Within reports whether path is dir or lies under it. It looks only at the
// text, so resolve both first where links matter.
func Within(dir, path string) bool {
	if dir == "" {
		return false
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, "../")
}

// resolveFromHere is Resolve for a path that may be relative to the current directory.
func resolveFromHere(path string) (string, error) {
	if filepath.IsAbs(path) {
		return Resolve(path)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return Resolve(dir + "/" + path)
}

// ResolveIn is Resolve, except that with linked, a file in root that is itself a
// link keeps its name there.
func ResolveIn(root string, linked bool, abs string) (string, error) {
	if dir, name := filepath.Split(abs); linked && name != ".." {
		parent, err := Resolve(dir)
		if info, statErr := os.Stat(abs); err == nil && statErr == nil && info.Mode().IsRegular() && Within(root, parent) {
			return filepath.Join(parent, name), nil
		}
	}
	return Resolve(abs)
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
