package proc

import (
	"slices"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/syntax"
)

// commandUmask is the umask of every command, unless its group has InheritUmask.
const commandUmask = 0o022

// usualUmask is whether the host had commandUmask when its latest run began.
var usualUmask atomic.Bool

// launch spawns the command with its umask and confinement, which take a thread of their own. The host's umask
// never changes.
func launch(s *Spec, stdio [3]int) (started *session, err error) {
	needsUmask := !s.inheritUmask && !usualUmask.Load()
	onThread := onSpareThread
	if s.Confine != nil {
		onThread = s.Confine.do
	} else if !needsUmask {
		return spawn(s, stdio)
	}
	err = onThread(func() (err error) {
		if needsUmask && !setThreadUmask() {
			s = new(viaShell(*s))
		}
		started, err = spawn(s, stdio)
		return err
	})
	return started, err
}

// shellVariables are those that a shell adds to its environment, or resets.
var shellVariables = []string{
	"_", "IFS", "LINENO", "OLDPWD", "OPTIND", "PPID", "PS1", "PS2", "PS4", "PWD", "SHLVL", "SHELLOPTS", "BASHOPTS",
}

// viaShell returns a command that sets the umask and then becomes s, with the
// same process id, arguments and environment. It is the slow way, for macOS and
// for containers whose seccomp profile refuses unshare.
func viaShell(s Spec) Spec {
	if len(s.Args) == 0 || !looksRunnable(resolve(s.Dir, s.Path), s.Dir) {
		return s // so that the system refuses it, and explain can say why
	}
	// env undoes what the shell does to the environment. Only the variables
	// at risk are arguments, since any user can read those.
	restore := []string{"/usr/bin/env"}
	for _, name := range shellVariables {
		restore = append(restore, "-u", name)
	}
	restore = append(restore, "--")
	var plain []string
	searchPath := ""
	for _, entry := range s.Env {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PATH" {
			searchPath = value
		}
		if slices.Contains(shellVariables, name) || !syntax.ValidName(name) {
			restore = append(restore, entry)
		} else {
			plain = append(plain, entry)
		}
	}
	program := s.Args[0]
	if found, err := LookPath(program, searchPath, s.Dir); err != nil || found != s.Path || program[0] == '-' {
		program = resolve(s.Dir, s.Path)
	}
	if strings.Contains(program, "=") { // env would take it for a variable
		restore = append(restore, "/usr/bin/nice", "-n", "0")
	}
	s.Args = slices.Concat([]string{"sh", "-c", `umask 022; exec "$@"`, "sh"}, restore, []string{program}, s.Args[1:])
	s.Path, s.Env = "/bin/sh", plain
	return s
}

// looksRunnable reports whether path is a binary, or a script whose interpreter exists.
func looksRunnable(path, dir string) bool {
	if checkProgram(path) != nil {
		return false
	}
	head, err := readHead(path)
	line, _, _ := strings.Cut(head, "\n")
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		words := interpreterWords(rest)
		return len(words) > 0 && checkProgram(resolve(dir, words[0])) == nil
	}
	// A binary need not be readable. The magic numbers are ELF's and Mach-O's.
	return err != nil || slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"},
		func(magic string) bool { return strings.HasPrefix(head, magic) })
}
