package world

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// confine prepares h to confine its cases' programs, if its settings ask for that.
func (h *Host) confine() error {
	if !h.settings.Confine {
		return nil
	}
	if err := proc.CheckConfinement(); err != nil {
		return fmt.Errorf("cannot confine programs: %w", err)
	}
	h.writable = sync.OnceValues(h.findWritable)
	return nil
}

// findWritable returns the real paths at which every case may write.
func (h *Host) findWritable() ([]string, error) {
	paths := []string{"/dev"}
	for _, entry := range h.settings.Writable {
		path, err := h.resolveWritable(entry)
		if err != nil {
			return nil, fmt.Errorf("writable path %q: %w", entry, err)
		}
		paths = append(paths, path)
	}
	for _, output := range h.instrumentation().outputs {
		dir, err := h.resolveOutput(output.path, paths)
		if err != nil {
			return nil, fmt.Errorf("cannot confine programs: %s writes in %s: %w", output.variable, output.path, err)
		}
		paths = append(paths, dir)
	}
	for _, path := range paths {
		if fsutil.Within(path, h.dirs.top) {
			return nil, fmt.Errorf("cannot confine programs: %s is writable, "+
				"and holds $BIN and every case's directories; set TMPDIR to a directory outside it", path)
		}
	}
	return paths, nil
}

// resolveOutput returns the real path of a directory for coverage or sanitizers' logs.
// It makes the directory, which a confined program could not do.
func (h *Host) resolveOutput(path string, allowed []string) (string, error) {
	dir, err := fsutil.Resolve(path)
	if err != nil {
		return "", err
	}
	isAllowed := slices.ContainsFunc(allowed, func(path string) bool { return fsutil.Within(path, dir) })
	if !isAllowed && (fsutil.Within(dir, h.settings.Root) || fsutil.Within(dir, h.dirs.top)) {
		return "", errors.New("it holds the project or the cases' directories; give that output a directory of its own")
	}
	return dir, os.MkdirAll(dir, 0o777)
}

func (h *Host) resolveWritable(entry string) (string, error) {
	home, _ := h.callerVariable("HOME")
	switch {
	case entry == "":
		return "", errors.New(`it is empty; the project root is "."`)
	case home == "" && strings.Contains(entry, "CALLER_HOME"):
		return "", errors.New("the caller has no $HOME")
	}
	path, _ := environment{"ROOT": h.settings.Root, "CALLER_HOME": home}.expand(entry)
	path = fsutil.From(h.settings.Root, path)
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return resolved, err
	case strings.Contains(path, "$") || strings.HasPrefix(entry, "~"):
		return "", fmt.Errorf("%s does not exist; only $ROOT and $CALLER_HOME expand", path)
	}
	return "", fmt.Errorf("%s does not exist; make it before the run, or in the build", path)
}

// spec describes one of the case's commands, confined if the run is.
func (w *World) spec(cmd Command) (proc.Spec, error) {
	cmd.Dir = w.Abs(cmp.Or(cmd.Dir, w.cwd))
	if len(cmd.Args) > 0 {
		cmd.Args = slices.Concat([]string{w.ExpandPath(cmd.Args[0])}, cmd.Args[1:])
	}
	env := w.sanitizerLogs.tag(w.commandEnv(cmd), cmd, w.pos)
	if w.host.writable == nil {
		return w.host.spec(cmd, env)
	}
	paths, err := w.host.writable()
	if err != nil {
		return proc.Spec{}, &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	for owner := w; owner != nil; owner = owner.parent {
		paths = slices.Concat(paths, owner.dirs.all())
	}
	if _, given := cmd.Env["TMPDIR"]; cmd.AsCaller && !given {
		env["TMPDIR"] = w.dirs.tmp() // the caller's is out of reach
	}
	spec, err := w.host.spec(cmd, env)
	spec.Confine = &proc.Confinement{Writable: paths}
	return spec, err
}

const confinementHint = "confinement may be the cause: programs can write only in the case's directories, " +
	"/dev and writable; allow more with suite(writable = [...]) or --writable"

const tmpfileHint = "tmpfile() writes in /tmp whatever $TMPDIR says, which confinement forbids; " +
	"to allow it, run TMPDIR=/var/tmp starcheck --writable /tmp"

// hintAtConfinement adds a note to the first failure that shows signs of a
// denied write, or follows a command that does.
func (w *World) hintAtConfinement(failures []event.Failure) {
	if w.host.writable == nil {
		return
	}
	hint := phrase.Hint(confinementHint)
	for i := range failures {
		f := &failures[i]
		if slices.Contains(f.Notes, hint) || slices.Contains(f.Notes, phrase.Hint(tmpfileHint)) {
			return // a round has said it
		}
		if f.Kind != event.KindNew && (showsDenial(f) || slices.ContainsFunc(w.recent, wasDenied)) {
			if w.deniedTmpfile(f.Command) || slices.ContainsFunc(w.recent, w.deniedTmpfile) {
				hint = phrase.Hint(tmpfileHint)
			}
			f.Notes = append(slices.Clip(f.Notes), hint)
			return
		}
	}
}

func showsDenial(f *event.Failure) bool {
	return wasDenied(f.Command) ||
		slices.ContainsFunc(f.Notes, func(n event.Note) bool { return readsAsDenial(n.Text) })
}

func wasDenied(done *event.Command) bool {
	return done != nil && (readsAsDenial(done.Stderr) || readsAsDenial(done.Stdout))
}

// deniedTmpfile reports whether a command tells of a denial with no path, and either speaks of a
// temporary file or is a program that calls tmpfile().
func (w *World) deniedTmpfile(done *event.Command) bool {
	if done == nil {
		return false
	}
	for line := range strings.Lines(errorOutput(*done)) {
		if readsAsDenial(line) && !strings.Contains(line, "/") {
			program, _, _ := strings.Cut(done.Text, " ")
			return containsAny([]string{line}, []string{"tmpfile", "temp file", "temporary file"}) ||
				w.callsTmpfile(program)
		}
	}
	return false
}

func (w *World) callsTmpfile(program string) bool {
	path, err := w.LookPath(program)
	if err != nil {
		return false
	}
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.ImportedSymbols() // a static program has none
	return slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return strings.HasPrefix(s.Name, "tmpfile") })
}

// readsAsDenial looks for the ways in which programs word EACCES, and the EXDEV
// of a refused link or rename.
func readsAsDenial(text string) bool {
	return slices.ContainsFunc([]string{
		"Permission denied", "permission denied", "PermissionDenied", "AccessDenied", "EACCES",
		"cross-device link", "Cross-device link", "EXDEV",
	}, func(words string) bool { return strings.Contains(text, words) })
}
