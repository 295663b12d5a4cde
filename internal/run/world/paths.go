package world

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Root is the absolute path of the project root.
func (w *World) Root() string { return w.host.settings.Root }

// Dirs maps WORK, HOME, TMPDIR, ROOT and BIN to their paths, whatever the
// script has done to the variables of those names. Callers must not change it.
func (w *World) Dirs() map[string]string {
	if w.named == nil {
		w.named = w.namedDirs()
	}
	return w.named
}

func (w *World) namedDirs() map[string]string {
	return map[string]string{
		"WORK": w.dirs.work(), "HOME": w.dirs.home(), "TMPDIR": w.dirs.tmp(),
		"ROOT": w.Root(), "BIN": w.host.dirs.bin(),
	}
}

// ExpandPath replaces the first element of path if it stands for a directory:
// {{NAME}} for a NAME in Dirs, or, as in a shell, ~, $NAME or ${NAME}. Those follow
// the case's variables, of which any that holds one absolute path counts too.
// Every other path, such as "./~", is returned as it is.
func (w *World) ExpandPath(path string) string {
	first, _, _ := strings.Cut(path, "/")
	var dir string
	switch {
	case first == "~":
		dir = w.pathVariable("HOME")
	case strings.HasPrefix(first, "{{") && strings.HasSuffix(first, "}}"):
		dir = w.Dirs()[first[2:len(first)-2]]
	case strings.HasPrefix(first, "${") && strings.HasSuffix(first, "}"):
		dir = w.pathVariable(first[2 : len(first)-1])
	case strings.HasPrefix(first, "$"):
		dir = w.pathVariable(first[1:])
	}
	if dir == "" {
		return path
	}
	return dir + path[len(first):]
}

// pathVariable returns the path that a variable stands for, or "".
func (w *World) pathVariable(name string) string {
	value := w.env[name]
	switch dir, named := w.Dirs()[name]; {
	case named:
		return cmp.Or(value, dir)
	case name == "PWD":
		return w.cwd
	case filepath.IsAbs(value) && !strings.Contains(value, ":/"): // not a list, such as PATH
		return value
	}
	return ""
}

// Abs expands path as ExpandPath does, and takes it from the case's current directory as [fsutil.From] does.
func (w *World) Abs(path string) string { return fsutil.From(w.cwd, w.ExpandPath(path)) }

// Chdir changes the case's current directory to a readable one.
func (w *World) Chdir(path string) error {
	dir, err := w.Readable(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a directory", path)
	}
	w.cwd = dir
	return nil
}

// Readable returns the real path of path, which need not exist, if the sandbox
// lets the script read there: in the case's directories, $BIN or the project.
func (w *World) Readable(path string) (string, error) {
	resolved, err := w.Resolve(path)
	if err == nil && !w.owns(resolved) && !w.InProject(resolved) && !fsutil.Within(w.host.dirs.bin(), resolved) &&
		!w.inSharedFixture(resolved) {
		return "", outside(path, resolved, "reads only in the case's directories and in the project")
	}
	return resolved, err
}

// Writable returns the real path of path, which need not exist, if the sandbox
// lets the script write there: in the case's directories.
func (w *World) Writable(path string) (string, error) {
	resolved, err := w.Resolve(path)
	if err == nil && !w.owns(resolved) {
		return "", outside(path, resolved, writeRule)
	}
	return resolved, err
}

// WritableEntry is Writable for making or removing a name: a link at the end of
// path is not followed.
func (w *World) WritableEntry(path string) (string, error) {
	dir, name := filepath.Split(strings.TrimRight(w.ExpandPath(path), "/"))
	if name == "" || name == "." || name == ".." || strings.Contains(name, "\x00") {
		return w.Writable(path)
	}
	resolved, err := w.Resolve(dir + ".")
	if err != nil {
		return "", err
	}
	if resolved = filepath.Join(resolved, name); !w.owns(resolved) {
		return "", outside(path, resolved, writeRule)
	}
	return resolved, nil
}

// InProject reports whether a real path belongs to the project, and so is the
// same for every case.
func (w *World) InProject(resolved string) bool {
	return fsutil.Within(w.Root(), resolved) && !fsutil.Within(w.host.dirs.top, resolved)
}

const writeRule = "writes only in $WORK, $HOME and $TMPDIR"

func (w *World) owns(resolved string) bool {
	return slices.ContainsFunc(w.dirs.all(), func(dir string) bool { return fsutil.Within(dir, resolved) }) ||
		w.parent != nil && w.parent.owns(resolved)
}

// Resolve returns the real path of path, which need not exist, wherever that is.
func (w *World) Resolve(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("the path is empty")
	case strings.Contains(path, "\x00"):
		return "", fmt.Errorf("the path %q holds a NUL byte", path)
	}
	linked := w.host.settings.LinkedProject
	resolved, err := fsutil.ResolveIn(w.Root(), linked, w.Abs(path))
	if linked && fsutil.Within(w.host.dirs.top, resolved) { // a case's own links are never the project's files
		return fsutil.Resolve(resolved)
	}
	return resolved, err
}

// Original returns what a link stands for in a project whose files are links, as
// under Bazel: a file, a directory, or a link that the source tree itself holds.
// Any other link is returned as it is.
func (w *World) Original(link string) string {
	if !w.host.settings.LinkedProject || fsutil.Within(w.host.dirs.top, link) {
		return link
	}
	return fsutil.Original(w.Root(), link)
}

func outside(path, resolved, rule string) error {
	if path != resolved {
		path += ", which is " + resolved + ","
	}
	return fmt.Errorf("%s is outside the sandbox: a script %s", path, rule)
}
