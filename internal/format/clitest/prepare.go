package clitest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Prepare sets w up for a shell: as Run does before act.sh, and with assert.txt too.
func Prepare(w *world.World, o Options) error {
	if !hasFile(o.Dir, actFile) {
		return cannotPrepare(w, errors.New("it has no "+actFile))
	}
	if err := prepare(w, o); err != nil || !hasFile(o.Dir, assertFile) {
		return err
	}
	return cannotPrepare(w, copyFile(w.Context(), filepath.Join(o.Dir, assertFile), w.Dirs()["WORK"]))
}

func prepare(w *world.World, o Options) error {
	work := w.Dirs()["WORK"]
	err := setEnvironment(w, o, work)
	if err == nil {
		// A case can be the project's root, whose history is no fixture.
		err = copyEntries(w.Context(), o.Dir, work, actFile, assertFile, ".starcheck")
	}
	if err == nil {
		err = copyPrograms(w.Context(), w.Root(), append([]string{o.Binary}, o.CopyGlobs...), work)
	}
	if err == nil {
		err = copyProgram(w.Context(), filepath.Join(o.Dir, actFile), work)
	}
	return cannotPrepare(w, err)
}

func cannotPrepare(w *world.World, err error) error {
	switch {
	case err == nil:
		return nil
	case w.Context().Err() != nil:
		return world.Cause(w.Context())
	}
	return format.FileError(w.Case().File, "cannot set the case up: "+err.Error())
}

func setEnvironment(w *world.World, o Options, work string) error {
	env := map[string]string{"TEST_TEMP_DIR": work}
	lookup := w.LookupEnv
	if o.Caller != nil {
		lookup, env["USER"] = o.Caller, "test"
		// $TMPDIR and $GOCOVERDIR stay, so that nothing is left behind or lost.
		for _, name := range []string{"WORK", "ROOT", "BIN", "TERM", "HOME", "SHELL", "LANG", "TZ"} {
			w.Unsetenv(name)
		}
		for _, name := range []string{"HOME", "SHELL", "LANG", "TZ"} {
			if value, ok := o.Caller(name); ok {
				env[name] = value
			}
		}
	}
	maps.Copy(env, o.Env)
	env["PATH"] = work
	if rest, _ := lookup("PATH"); rest != "" {
		env["PATH"] += string(os.PathListSeparator) + rest
	}
	for name, value := range env {
		if err := w.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// copyEntries copies the entries of dir into to, except those named in skip. For a link it copies the target, since
// a relative link would dangle and an absolute one would let the case write into the project.
func copyEntries(ctx context.Context, dir, to string, skip ...string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch from, inside := filepath.Join(dir, entry.Name()), filepath.Join(to, entry.Name()); {
		case slices.Contains(skip, entry.Name()):
		case !entry.IsDir():
			err = copyFile(ctx, from, to)
		case fsutil.Within(from, to):
			err = fmt.Errorf("%s holds the temporary directory; set TMPDIR to one outside the case", from)
		default:
			if err = os.Mkdir(inside, 0o755); err == nil {
				err = copyEntries(ctx, from, inside)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies a file, or the one that a link points to, into dir.
func copyFile(ctx context.Context, from, dir string) error {
	if fsutil.IsDir(from) {
		return fmt.Errorf("%s is a directory or a link to one, where only a file can be copied", from)
	}
	return fsutil.Copy(ctx, from, dir, func(string) error { return nil })
}

func copyProgram(ctx context.Context, from, dir string) error {
	if err := copyFile(ctx, from, dir); err != nil {
		return err
	}
	return os.Chmod(filepath.Join(dir, filepath.Base(from)), 0o755)
}

func copyPrograms(ctx context.Context, root string, globs []string, work string) error {
	for _, pattern := range globs {
		matches, err := glob(root, pattern)
		if err != nil {
			return err
		}
		for _, match := range matches {
			if err := copyProgram(ctx, match, work); err != nil {
				return err
			}
		}
	}
	return nil
}

// glob returns the files that match pattern from root, whose own path is taken literally. A blank pattern matches
// nothing.
func glob(root, pattern string) ([]string, error) {
	if strings.TrimSpace(pattern) == "" {
		return nil, nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(root)
	matches, err := filepath.Glob(filepath.Join(literal, pattern))
	if err != nil {
		return nil, fmt.Errorf("%q is no glob: %w", pattern, err)
	}
	return matches, nil
}
