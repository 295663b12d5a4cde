package world

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// An environment maps the names of variables to their values.
type environment map[string]string

func (e environment) list() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// CheckVariable says why a variable cannot be in an environment, or returns nil.
func CheckVariable(name, value string) error {
	switch {
	case name == "" || strings.ContainsAny(name, "=\x00"):
		return fmt.Errorf("%q cannot be the name of a variable", name)
	case strings.Contains(value, "\x00"):
		return fmt.Errorf("the value of %s holds a NUL byte", name)
	}
	return nil
}

func (h *Host) callerVariable(name string) (string, bool) {
	return LookupEnv(h.settings.CallerEnv, name)
}

// LookupEnv finds a variable in env, or in this process's environment if that is nil.
func LookupEnv(env []string, name string) (string, bool) {
	if env == nil {
		return os.LookupEnv(name)
	}
	for _, entry := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

func (h *Host) callerEnv() environment {
	env := make(environment, len(h.settings.CallerEnv))
	for _, entry := range h.settings.CallerEnv {
		if name, value, ok := strings.Cut(entry, "="); ok {
			env[name] = value
		}
	}
	return env
}

func (h *Host) caseEnv(dirs caseDirs) environment {
	s := &h.settings
	path := []string{h.dirs.bin()}
	for _, dir := range s.Path {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Root, dir)
		}
		path = append(path, dir)
	}
	callerPath, _ := h.callerVariable("PATH")
	user, _ := h.callerVariable("USER")
	env := environment{
		"WORK": dirs.work(), "HOME": dirs.home(), "TMPDIR": dirs.tmp(),
		"BIN": h.dirs.bin(), "ROOT": s.Root,
		"PATH": strings.Join(append(path, cmp.Or(callerPath, "/usr/bin:/bin")), string(os.PathListSeparator)),
		"USER": cmp.Or(user, "test"), "TZ": "UTC", "TERM": "dumb",
	}
	setLocale(env, runtime.GOOS, fsutil.IsDir)
	for _, name := range s.PassEnv {
		if value, ok := h.callerVariable(name); ok {
			env[name] = value
		}
	}
	maps.Copy(env, h.instrumentation().env)
	if len(s.Env) > 0 {
		home, _ := h.callerVariable("HOME")
		known := environment{"ROOT": s.Root, "WORK": dirs.work(), "BIN": h.dirs.bin(), "CALLER_HOME": home}
		for name, value := range s.Env {
			env[name] = known.expand(value)
		}
	}
	for _, entry := range s.CaseEnv {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	h.setGitCeiling(env)
	return env
}

// setLocale chooses UTF-8 text with the C locale's order and messages. Older
// versions of macOS have no C.UTF-8, and there it takes two variables.
func setLocale(env environment, goos string, isDir func(string) bool) {
	env["LANG"] = "C.UTF-8"
	if goos == "darwin" && !isDir("/usr/share/locale/C.UTF-8") {
		env["LANG"], env["LC_CTYPE"] = "C", "UTF-8"
	}
}

// setGitCeiling keeps git from finding a repository above the run's directories, if there is one.
func (h *Host) setGitCeiling(env environment) {
	if !belowRepository(h.dirs.top) {
		return
	}
	const name = "GIT_CEILING_DIRECTORIES"
	env[name] = strings.TrimSuffix(h.dirs.top+":"+env[name], ":")
}

func belowRepository(dir string) bool {
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		for _, mark := range []string{".git", "HEAD"} { // a bare repository has only the second
			if _, err := os.Stat(filepath.Join(dir, mark)); err == nil {
				return true
			}
		}
	}
	return false
}

// expand replaces $NAME and ${NAME} for the names in e. Unlike os.Expand, it
// leaves every other dollar sign as it was written.
func (e environment) expand(text string) string {
	parts := strings.Split(text, "$")
	for i, part := range parts[1:] {
		rest := strings.TrimLeftFunc(part, func(r rune) bool {
			return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		})
		name := part[:len(part)-len(rest)]
		if braced, ok := strings.CutPrefix(part, "{"); ok && strings.Contains(braced, "}") {
			name, rest, _ = strings.Cut(braced, "}")
		}
		if value, ok := e[name]; ok {
			parts[i+1] = value + rest
		} else {
			parts[i+1] = "$" + part
		}
	}
	return strings.Join(parts, "")
}

// LookupEnv returns a variable of the case's environment.
func (w *World) LookupEnv(name string) (string, bool) {
	value, ok := w.env[name]
	return value, ok
}

// Setenv sets a variable for the commands that follow.
func (w *World) Setenv(name, value string) error {
	if err := CheckVariable(name, value); err != nil {
		return err
	}
	w.env[name] = value
	return nil
}

// Unsetenv removes a variable for the commands that follow.
func (w *World) Unsetenv(name string) { delete(w.env, name) }

// commandEnv is the environment in which cmd runs.
func (w *World) commandEnv(cmd Command) environment {
	env := w.env
	if cmd.AsCaller {
		env = w.host.callerEnv()
		w.host.setGitCeiling(env)
	} else if len(cmd.Env) > 0 || len(cmd.Unset) > 0 {
		env = maps.Clone(env)
	}
	maps.Copy(env, cmd.Env)
	for _, name := range cmd.Unset {
		delete(env, name)
	}
	return env
}
