package testscript

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A call is a line without its conditions.
type call struct {
	negated bool
	name    string
	args    []string
}

// A command is one of testscript's built-in commands.
type command struct {
	usage       string // its arguments; it starts with "!" if the command may be negated
	least, most int
	run         func(*state, call) error
}

const many = math.MaxInt

// errUsage says that a command's arguments do not have the form of its usage.
var errUsage = errors.New("usage")

var commands = sync.OnceValue(func() map[string]command {
	return map[string]command{
		"exec":     {"!program [args...] [&|&name&]", 1, many, (*state).exec},
		"stdout":   {"![-count=N] 'pattern'", 1, 2, (*state).match},
		"stderr":   {"![-count=N] 'pattern'", 1, 2, (*state).match},
		"ttyout":   {"![-count=N] 'pattern'", 1, 2, (*state).match},
		"grep":     {"![-count=N] 'pattern' file", 2, 3, (*state).match},
		"cmp":      {"!actual expected", 2, 2, (*state).cmp},
		"cmpenv":   {"!actual expected", 2, 2, (*state).cmp},
		"exists":   {"![-readonly] file...", 1, many, (*state).exists},
		"cd":       {"dir", 1, 1, (*state).cd},
		"chmod":    {"octal path", 2, 2, (*state).chmod},
		"cp":       {"source... target", 2, many, (*state).cp},
		"mkdir":    {"dir...", 1, many, (*state).mkdir},
		"mv":       {"old new", 2, 2, (*state).mv},
		"rm":       {"path...", 1, many, (*state).rm},
		"symlink":  {"link -> target", 3, 3, (*state).symlink},
		"unquote":  {"file...", 0, many, (*state).unquote},
		"unix2dos": {"file...", 1, many, (*state).unix2dos},
		"env":      {"[name[=value]...]", 0, many, (*state).env},
		"stdin":    {"file", 1, 1, (*state).stdin},
		"ttyin":    {"[-stdin] file", 1, 2, (*state).ttyin},
		"wait":     {"[name]", 0, 1, (*state).wait},
		"kill":     {"[-INT|-KILL] [name]", 0, 2, (*state).kill},
		"skip":     {"['message']", 0, 1, (*state).skip},
		"stop":     {"['message']", 0, 1, (*state).stop},
	}
})

// dispatch looks among the format's commands, then the project's, and then the programs in $BIN.
func (s *state) dispatch(c call) error {
	if own, ok := commands()[c.name]; ok {
		return s.runOwn(own, c)
	}
	if fn := s.commands[c.name]; fn != nil {
		return s.runCustom(fn, c)
	}
	bin := s.w.Dirs()["BIN"]
	program, err := proc.LookPath(c.name, bin, bin)
	switch {
	case err == nil && !strings.Contains(c.name, "/"):
		if first, _ := s.w.LookPath(c.name); first == program {
			program = c.name // so that argv[0] is the bare name
		}
	case c.name == "go":
		program = c.name
	default:
		return s.unknown(c.name)
	}
	c.args = slices.Concat([]string{program}, c.args)
	return s.exec(c)
}

func (s *state) runOwn(own command, c call) error {
	usage, negatable := strings.CutPrefix(own.usage, "!")
	if c.negated && !negatable {
		return fmt.Errorf("! cannot stand before %s", c.name)
	}
	err := errUsage
	if own.least <= len(c.args) && len(c.args) <= own.most {
		err = own.run(s, c)
	}
	if errors.Is(err, errUsage) {
		return fmt.Errorf("wrong arguments; the form is: %s %s", c.name, usage)
	}
	if err == nil && c.name != "exec" { // exec reports its program as the step
		s.w.Checked(s.text())
	}
	return err
}

func (s *state) unknown(name string) error {
	if name == "plugin" {
		return errors.New("plugin is not supported; give its commands to suite(commands = ...) in starcheck.star")
	}
	known := slices.Concat(slices.Sorted(maps.Keys(commands())), slices.Sorted(maps.Keys(s.commands)),
		fsutil.Names(s.w.Dirs()["BIN"]))
	hint := "in starcheck.star, build a program of that name into $BIN, or add it to suite(commands = ...)"
	if _, err := s.w.LookPath(name); err == nil {
		hint, known = "to run the program, write: exec "+name, nil
	}
	return format.FileError(s.file.Name, fmt.Sprintf("unknown command %q%s", name, suggest.Hint(name, known)), hint)
}

func (s *state) env(c call) error {
	if len(c.args) == 0 {
		s.w.Print(strings.Join(s.w.Environ(), "\n"))
	}
	for _, arg := range c.args {
		name, value, sets := strings.Cut(arg, "=")
		if !sets {
			value, _ = s.w.LookupEnv(name)
			s.w.Print(name + "=" + value)
		} else if err := s.w.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) stop(call) error {
	s.w.Checked(s.text())
	return errStop
}

func (s *state) skip(c call) error {
	for _, j := range s.jobs {
		j.program.Stop()
	}
	if err := s.wait(call{}); err != nil {
		return err
	}
	return world.Skip(cmp.Or(strings.Join(c.args, ""), s.text()))
}
