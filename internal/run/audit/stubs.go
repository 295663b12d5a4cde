package audit

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

// stubText takes the directory of the cases' directories, and that for marks. A stub leaves
// a mark named after the directory of its case, and its own name in that.
const stubText = `#!/bin/sh
for dir in "$WORK" "$PWD"; do
	case $dir in %[1]s/*)
		dir=${dir#%[1]s/}
		{ printf '%%s\n' %[3]s >>%[2]s/"${dir%%%%/*}"; } 2>/dev/null
	esac
done
exit 0
`

// stubPrograms reports the cases that pass when the programs in $BIN do nothing. It is the last
// stage, as it does not put them back.
func (a *audit) stubPrograms(ctx context.Context) error {
	host := a.session.Host()
	programs, err := programsIn(host.Bin())
	if err != nil || ctx.Err() != nil || len(a.subjects) == 0 {
		return err
	} else if len(programs) == 0 {
		a.result.Notes = append(a.result.Notes, "$BIN holds no program, so none was replaced")
		return nil
	}
	marks, err := host.SharedDir("marks")
	if err != nil {
		return err
	}
	// A stub's empty output can become a path inside a shell script, where no trial sees it.
	if !a.Unconfined || a.session.World.Confine {
		if host, err = host.Confined(marks); err != nil {
			return fmt.Errorf("%w: %w", ErrUnconfinable, err)
		}
	}
	// Fixtures hold the real programs' work, and need those to end.
	if failures := host.TearDown(); len(failures) > 0 {
		return &failures[0]
	}
	defer host.TearDown() // with stubs that may well fail
	for _, path := range programs {
		if err := writeStub(path, filepath.Dir(host.Bin()), marks); err != nil {
			return fmt.Errorf("cannot replace a program in $BIN: %w", err)
		}
	}
	inParallel(ctx, a, "replacing programs", a.subjects, func(s *subject) {
		t := &trial{subject: s}
		result := a.try(ctx, host, t)
		a.mu.Lock()
		defer a.mu.Unlock()
		switch ran := t.stubsRun(marks); {
		case result == passed && len(ran) > 0:
			a.addAtCase(s, ran, ignoredPrograms(ran))
		case result == denied:
			a.result.Denied = append(a.result.Denied, s.Case)
		case result == diverged && len(ran) > 0:
			a.result.Stopped = append(a.result.Stopped, s.Case)
		}
	})
	return nil
}

// programsIn lists the executable files below dir, and the links to such.
func programsIn(dir string) (programs []string, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			programs = append(programs, path)
		}
		return err
	})
	return programs, err
}

// writeStub replaces the name path, and so leaves alone a file that it is a link to.
func writeStub(path, top, marks string) error {
	text := fmt.Sprintf(stubText, cmdline.Quote(top), cmdline.Quote(marks), cmdline.Quote(filepath.Base(path)))
	if err := os.Remove(path); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		return err
	}
	return os.Chmod(path, 0o700) // whatever the umask
}

// stubsRun returns the names of the stubs that the trial, its rounds or its fixtures have run.
func (t *trial) stubsRun(marks string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	names := map[string]bool{}
	for w := range t.worlds {
		for _, dir := range w.DirNames() {
			text, _ := os.ReadFile(filepath.Join(marks, dir)) // there is none if no stub ran
			for line := range strings.Lines(string(text)) {
				names[strings.TrimSuffix(line, "\n")] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
