package testscript

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// abs joins a path to the current directory. Unlike World.Abs it expands nothing.
func (s *state) abs(path string) string { return fsutil.Abs(s.w.Abs("."), path) }

// fileError words a file operation's error with paths as a script would write them.
func (s *state) fileError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.ReplaceAll(err.Error(), s.w.Dirs()["WORK"], "$WORK"))
}

func isStream(name string) bool { return name == "stdout" || name == "stderr" || name == "ttyout" }

// read returns the text of a stream or a file.
func (s *state) read(name string) (string, error) {
	switch name {
	case "stdout":
		return s.w.AwaitStream(s.output.stdout)
	case "stderr":
		return s.w.AwaitStream(s.output.stderr)
	case "ttyout":
		return s.ttyout, nil
	}
	return s.readFile(name)
}

func (s *state) readFile(name string) (string, error) {
	if name == os.DevNull {
		return "", nil
	}
	text, err := fsutil.ReadFile(s.abs(name), maxFile)
	return text, s.fileError(err)
}

func (s *state) writeFile(name, text string, perm fs.FileMode) error {
	if name == os.DevNull {
		return nil
	}
	path, err := s.w.Writable(s.abs(name))
	if err != nil {
		return s.fileError(err)
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm() // a file that exists keeps its mode
	}
	return s.fileError(fsutil.WriteFile(path, text, perm&^0o022)) // a case's umask
}

// change applies do to the real path of each name, if allow lets the script write there.
func (s *state) change(names []string, allow func(string) (string, error), do func(path string) error) error {
	for _, name := range names {
		path, err := allow(s.abs(name))
		if err == nil {
			err = do(path)
		}
		if err != nil {
			return s.fileError(err)
		}
	}
	return nil
}

func (s *state) cd(c call) error {
	dir := s.abs(c.args[0])
	if !fsutil.IsDir(dir) {
		return failed("there is no directory %s", c.args[0])
	}
	s.w.Enter(dir)
	return nil
}

func (s *state) chmod(c call) error {
	perm, err := strconv.ParseUint(c.args[0], 8, 9)
	if err != nil {
		return fmt.Errorf("%q is no mode from 0 to 0777", c.args[0])
	}
	return s.change(c.args[1:], s.w.Writable, func(path string) error { return fsutil.Chmod(path, uint32(perm)) })
}

func (s *state) mkdir(c call) error {
	return s.change(c.args, s.w.Writable, func(path string) error { return fsutil.MkdirAll(path, 0o755) })
}

func (s *state) rm(c call) error { return s.change(c.args, s.w.WritableEntry, fsutil.Remove) }

func (s *state) mv(c call) error {
	return s.change(c.args[:1], s.w.WritableEntry, func(old string) error {
		return s.change(c.args[1:], s.w.WritableEntry, func(path string) error { return fsutil.Rename(old, path) })
	})
}

func (s *state) symlink(c call) error {
	if c.args[1] != "->" {
		return errUsage
	}
	return s.change(c.args[:1], s.w.WritableEntry, func(path string) error { return fsutil.Symlink(c.args[2], path) })
}

func (s *state) cp(c call) error {
	sources, target := c.args[:len(c.args)-1], c.args[len(c.args)-1]
	intoDir := fsutil.IsDir(s.abs(target))
	if len(sources) > 1 && !intoDir {
		return fmt.Errorf("%s is not a directory, so it cannot take several files", target)
	}
	for _, source := range sources {
		name, perm := target, fs.FileMode(0o666)
		if intoDir {
			name = filepath.Join(target, filepath.Base(source))
		}
		if info, err := os.Stat(s.abs(source)); err == nil && !isStream(source) {
			perm = info.Mode().Perm()
		}
		text, err := s.read(source)
		if err == nil {
			err = s.writeFile(name, text, perm)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *state) unquote(c call) error {
	for _, name := range c.args {
		quoted, err := s.readFile(name)
		text, ok := unquote(quoted)
		if err != nil || !ok {
			return cmp.Or(err, fmt.Errorf("%s is not quoted: it must start with > and end with a newline", name))
		}
		if err := s.writeFile(name, text, 0o666); err != nil {
			return err
		}
		if e := s.expectation(name); e != nil && e.text == quoted && !e.quoted {
			e.text, e.quoted = text, true
		}
	}
	return nil
}

func (s *state) unix2dos(c call) error {
	for _, name := range c.args {
		text, err := s.readFile(name)
		if err != nil {
			return err
		}
		var dos strings.Builder
		for line := range strings.Lines(text) {
			dos.WriteString(format.TrimLineEnd(line) + "\r\n")
		}
		if err := s.writeFile(name, dos.String(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) exists(c call) error {
	names, readonly := c.args, c.args[0] == "-readonly"
	if readonly {
		if names = names[1:]; len(names) == 0 {
			return errUsage
		}
	}
	for _, name := range names {
		switch info, err := os.Stat(s.abs(name)); {
		case c.negated && err == nil:
			return failed("%s exists, but ! wants it not to", name)
		case c.negated:
		case err != nil:
			return failed("%s does not exist (%v)", name, s.fileError(err))
		case readonly && info.Mode()&0o222 != 0:
			return failed("%s is not read-only: its mode is %04o", name, info.Mode().Perm())
		}
	}
	return nil
}
