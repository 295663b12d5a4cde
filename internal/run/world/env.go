package world

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/lazy"
	"github.com/starcheck/starcheck/internal/text/suggest"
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
	var known environment
	if len(s.Path) > 0 || len(s.Env) > 0 {
		known = h.expandable(dirs)
	}
	path := []string{h.dirs.bin()}
	for _, entry := range s.Path {
		path = append(path, h.pathEntry(entry, known))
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
	maps.Copy(env, h.passed(env))
	maps.Copy(env, h.instrumentation().env)
	if known != nil {
		known["PATH"] = env["PATH"]
	}
	for name, value := range s.Env {
		env[name], _ = known.expand(value)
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
	if !h.dirs.belowRepository {
		return
	}
	const name = "GIT_CEILING_DIRECTORIES"
	env[name] = strings.TrimSuffix(h.dirs.top+":"+env[name], ":")
}

// expand replaces $NAME and ${NAME} for the names in e, and $$NAME by $NAME. Unlike os.Expand, it
// leaves every other dollar sign as it was written. unknown is the first name that it does not know.
func (e environment) expand(text string) (expanded, unknown string) {
	if !strings.Contains(text, "$") {
		return text, ""
	}
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		if strings.HasPrefix(written, "$$") {
			return written[1:]
		}
		name := strings.Trim(written, "${}")
		value, known := e[name]
		if !known {
			value, unknown = written, cmp.Or(unknown, name)
		}
		return value
	}), unknown
}

var variable = lazy.Regexp(`\$\$?(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)

// expandable returns the names that expand in Settings.Path. In Settings.Env, $PATH does too.
func (h *Host) expandable(dirs caseDirs) environment {
	home, _ := h.callerVariable("HOME")
	return environment{
		"ROOT": h.settings.Root, "BIN": h.dirs.bin(), "CALLER_HOME": home,
		"WORK": dirs.work(), "HOME": dirs.home(), "TMPDIR": dirs.tmp(),
	}
}

// CheckExpansion says which name in an entry of Settings.Path, or in a value of Settings.Env, would not expand.
func CheckExpansion(text string, inEnv bool) error {
	known := (&Host{dirs: &dirPool{}}).expandable("")
	if inEnv {
		known["PATH"] = ""
	} else if strings.HasPrefix(text, "~") {
		return errors.New("~ does not expand; write $HOME for the case's, or $CALLER_HOME for yours")
	}
	if _, name := known.expand(text); name != "" {
		names := slices.Sorted(maps.Keys(known))
		return fmt.Errorf("$%s does not expand: only $%s do; write $$%[1]s for that very text, or use pass_env%[3]s",
			name, strings.Join(names, ", $"), suggest.Hint(name, names))
	}
	return nil
}

// pathEntry returns the directory for an entry of Settings.Path.
func (h *Host) pathEntry(entry string, known environment) string {
	dir, _ := known.expand(entry)
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(h.settings.Root, dir)
}

// passed returns the caller's variables that Settings.PassEnv names. A glob takes none that every case has.
func (h *Host) passed(own environment) environment {
	env := environment{}
	for _, pattern := range h.settings.PassEnv {
		if value, ok := h.callerVariable(pattern); ok {
			env[pattern] = value
		} else if strings.ContainsAny(pattern, "*?[") {
			for name, value := range h.callerEnv() {
				if matches, _ := path.Match(pattern, name); matches && own[name] == "" { // its form has been checked
					env[name] = value
				}
			}
		}
	}
	return env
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
