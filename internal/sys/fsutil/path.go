package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	if !strings.Contains(abs, "/..") && hasNoLinks(abs) {
		return filepath.Clean(abs), nil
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

// ResolveIn is Resolve, except that with linked, a file or directory in root that
// is a link to elsewhere keeps its name there, as does everything below it.
func ResolveIn(root string, linked bool, abs string) (string, error) {
	for dir, rest := abs, ""; linked; {
		var name string
		if dir, name = filepath.Split(strings.TrimRight(dir, "/")); name == "" || name == ".." {
			break
		}
		rest = filepath.Join(name, rest)
		if parent, err := Resolve(dir); err == nil && Within(root, parent) {
			if target, ok := ResolveExisting(filepath.Join(parent, name)); ok && !Within(root, target) {
				return filepath.Join(parent, rest), nil
			}
			break
		}
	}
	return Resolve(abs)
}

// ResolveExisting returns the real path of abs, if it leads to a regular file or a directory.
func ResolveExisting(abs string) (string, bool) {
	if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return "", false
	}
	resolved, err := Resolve(abs)
	return resolved, err == nil
}

// Original returns the entry that link stands for, where root is a tree of links to
// the entries of another. That entry is itself a link only if it is a relative one
// that works in link's place too. A link that stays in its tree stands for itself.
func Original(root, link string) string {
	resolved, ok := ResolveExisting(link)
	if !ok {
		return link
	}
	dir, err := Resolve(filepath.Dir(link))
	if err != nil {
		return link
	}
	entry := filepath.Join(dir, filepath.Base(link))
	for range maxLinks {
		target, err := os.Readlink(entry)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			inPlace := filepath.Join(dir, target)
			if same, _ := ResolveExisting(inPlace); same == resolved && (Within(root, inPlace) || !Within(root, dir)) {
				return entry
			}
			target = filepath.Join(filepath.Dir(entry), target)
		}
		entry = target
	}
	return resolved
}

// From returns path as seen from dir. It does not clean it, since ".." after a link is not lexical.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// Abs is From, cleaned.
func Abs(dir, path string) string { return filepath.Clean(From(dir, path)) }

// Real returns the absolute path, without links, of something that exists. "" is the current directory.
func Real(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// Exists reports whether anything is at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// FindUp returns the nearest directory, from dir upwards, that has one of the names, or "".
func FindUp(dir string, names ...string) string {
	for !slices.ContainsFunc(names, func(name string) bool { return Exists(filepath.Join(dir, name)) }) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Names lists a directory. One that cannot be read is empty.
func Names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
