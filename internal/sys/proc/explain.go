package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A startError describes the cause of a failed start and wraps the system's error.
type startError struct {
	cause, system error
}

func (e *startError) Error() string   { return e.cause.Error() }
func (e *startError) Unwrap() []error { return []error{e.cause, e.system} }

// explain finds out why a command did not start. The system's error does not
// say whether it is about the directory, the program or its interpreter.
func explain(s *Spec, system error) error {
	cause := cmp.Or(badText(s), exceededLimit(s, system), badDirectory(s.Dir))
	if cause == nil {
		path := resolve(s.Dir, s.Path)
		if err := checkProgram(path); err != nil {
			return &startError{err, system} // it names the program already
		}
		cause = badContent(path, s.Dir, system)
	}
	return &startError{fmt.Errorf("cannot start %s: %w", strings.ReplaceAll(s.Path, "\x00", `\x00`), cause), system}
}

func badText(s *Spec) error {
	const rule = "holds a NUL byte, which the system cannot pass to a program"
	if strings.Contains(s.Path, "\x00") {
		return errors.New("its name " + rule)
	}
	if strings.Contains(s.Dir, "\x00") {
		return fmt.Errorf("the directory %q %s", s.Dir, rule)
	}
	for i, arg := range s.Args {
		if strings.Contains(arg, "\x00") {
			return fmt.Errorf("argument %d %s", i, rule)
		}
	}
	for _, entry := range s.Env {
		if strings.Contains(entry, "\x00") {
			name, _, _ := strings.Cut(entry, "=")
			return fmt.Errorf("the environment variable %q %s", name, rule)
		}
	}
	return nil
}

func exceededLimit(s *Spec, system error) error {
	switch {
	case errors.Is(system, unix.E2BIG):
		total, longest := 0, 0
		for _, text := range slices.Concat(s.Args, s.Env) {
			total, longest = total+len(text), max(longest, len(text))
		}
		return fmt.Errorf("the argument list is too long: with the environment it has %d bytes, "+
			"and the longest item has %d; pass long text on stdin or in a file", total, longest)
	case errors.Is(system, unix.EMFILE), errors.Is(system, unix.ENFILE),
		errors.Is(system, unix.EBADF): // the child moves its descriptors above the highest, which may pass the limit
		return errors.New("out of file descriptors; run fewer commands at once or raise ulimit -n")
	case errors.Is(system, unix.EAGAIN):
		return errors.New("too many processes; run fewer commands at once or raise ulimit -u")
	case errors.Is(system, unix.ENOMEM):
		return errors.New("out of memory")
	}
	return nil
}

func badDirectory(dir string) error {
	if dir == "" {
		return nil
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, unix.ENOENT):
		return fmt.Errorf("no such directory: %s", dir)
	case err != nil:
		err = errors.Unwrap(err)
	case !info.IsDir():
		return fmt.Errorf("%s is not a directory", dir)
	default:
		err = unix.Access(dir, unix.X_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot enter the directory %s: %w", dir, err)
	}
	return nil
}

// badContent explains the refusal of a file that exists and may be executed.
func badContent(path, dir string, system error) error {
	if errors.Is(system, unix.ETXTBSY) {
		return errors.New("the file is still open for writing (text file busy)")
	}
	head, err := readHead(path)
	if err != nil {
		return system
	}
	line, _, _ := strings.Cut(head, "\n")
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		return badInterpreter(rest, dir, system)
	}
	switch {
	case errors.Is(system, unix.ENOENT):
		return errors.New("the file exists, but the dynamic loader that it names does not; " +
			"it may be built for another system")
	case !errors.Is(system, unix.ENOEXEC):
		return system
	case head == "":
		return errors.New("the file is empty")
	case strings.HasPrefix(line, "\ufeff#!"):
		return errors.New("a byte order mark comes before its #! line; save it without one")
	case strings.Contains(head, "\x00"):
		return errors.New("the file is not a program for this system or processor")
	}
	return errors.New("it has no #! line; begin the script with one, such as #!/bin/sh")
}

// badInterpreter explains a script's refusal from what follows its "#!".
func badInterpreter(line, dir string, system error) error {
	words := interpreterWords(line)
	if len(words) == 0 || words[0] == "\r" {
		return errors.New("its #! line names no interpreter")
	}
	if strings.HasSuffix(words[0], "\r") {
		return errors.New("its #! line ends in CRLF; save the script with LF line ends")
	}
	// The script itself was found, so this must not wrap ErrNotFound.
	if err := checkProgram(resolve(dir, words[0])); err != nil {
		return errors.New("the interpreter on its #! line cannot run: " + err.Error())
	}
	return fmt.Errorf("the interpreter on its #! line, %s, cannot run: %w", words[0], system)
}

func interpreterWords(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
}

// readHead returns enough of a file to hold any #! line that a system accepts.
func readHead(path string) (string, error) { return fsutil.ReadHead(path, 512) }
