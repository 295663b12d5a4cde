package cram

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/run/world"
)

// startShell gives the file at path its directory and variables, and starts its shell.
func (o Options) startShell(w *world.World, path string) (*world.Session, error) {
	program, err := w.LookPath(o.Shell)
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell: %w", err)
	}
	args, err := o.shellArgs()
	if err != nil {
		return nil, err
	}
	work, tmp, name := w.Dirs()["WORK"], w.Dirs()["TMPDIR"], filepath.Base(path)
	// If the set-up has made files or changed directory, the shell starts where it left off.
	if entries, _ := os.ReadDir(work); len(entries) == 0 && filepath.Clean(w.Abs(".")) == work {
		dir := filepath.Join(work, name)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return nil, err
		}
		w.Enter(dir)
	}
	env := o.resetEnv(w)
	maps.Copy(env, map[string]string{
		"TESTDIR": filepath.Dir(path), "TESTFILE": name, "TESTSHELL": program,
		"CRAMTMP": work, "PRYSK_TEMP": work, "TMPDIR": tmp, "TEMP": tmp, "TMP": tmp,
	})
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	for name, value := range env { // for starcheck shell
		if err := w.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	return w.StartSession(world.SessionOptions{Inline: true, Command: world.Command{
		Args: append([]string{program}, args...), Env: env, AsCaller: o.AsCaller, Merge: true,
	}})
}

// resetEnv returns the variables that cram resets, less those that the project has chosen.
func (o Options) resetEnv(w *world.World) map[string]string {
	if o.PreserveEnv {
		return map[string]string{}
	}
	env := map[string]string{
		"LANG": "C", "LC_ALL": "C", "LANGUAGE": "C", "TZ": "GMT", "COLUMNS": "80", "CDPATH": "", "GREP_OPTIONS": "",
	}
	if o.AsCaller {
		return env
	}
	usual := []string{"LANG=C.UTF-8", "LANG=C", "TZ=UTC"} // every case has them
	maps.DeleteFunc(env, func(name, _ string) bool {
		value, set := w.LookupEnv(name)
		_, chosen := o.suiteEnv[name]
		return chosen || set && !slices.Contains(usual, name+"="+value)
	})
	if _, resets := env["LANG"]; !resets { // these would override the project's choice
		delete(env, "LC_ALL")
		delete(env, "LANGUAGE")
	}
	return env
}
