package cram

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// Options say how files are read and run.
type Options struct {
	Shell       string // a name on PATH, or an absolute path
	ShellOpts   string // its arguments, as shell words
	Indent      int
	PreserveEnv bool // leave the locale, the time zone and the like as they are

	// AsCaller starts from the caller's environment and Env, and not from the case's.
	AsCaller bool
	Env      []string // NAME=VALUE

	// A configuration file may set these for the command.
	Quiet, Keep bool

	suiteEnv map[string]string
}

const (
	maxIndent = 64
	maxConfig = 1 << 20
)

// LoadOptions returns cram's defaults as the configuration file changes them. That is
// the one that $CRAMRC or $PRYSKRC names, or else .cramrc or .pryskrc in dir.
func LoadOptions(dir string, getenv func(string) string) (Options, error) {
	o := Options{Shell: shell.Default, Indent: 2}
	named := cmp.Or(getenv("CRAMRC"), getenv("PRYSKRC"))
	names := []string{".cramrc", ".pryskrc"}
	if named != "" {
		names = []string{named}
	}
	for _, name := range names {
		path := fsutil.Abs(dir, name)
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && named == "" || err == nil && info.Size() == 0 {
			continue
		}
		text, err := fsutil.ReadFile(path, maxConfig)
		if err != nil {
			return o, err
		}
		if err := o.configure(name, text); err != nil {
			return o, err
		}
		break
	}
	return o, o.Resolve(dir)
}

// Resolve checks the options, and takes a relative path of the shell from dir.
func (o *Options) Resolve(dir string) error {
	if o.Indent < 1 || o.Indent > maxIndent {
		return fmt.Errorf("cram's indent is %d; want 1 to %d", o.Indent, maxIndent)
	}
	if strings.Contains(o.Shell, "/") {
		o.Shell = fsutil.Abs(dir, o.Shell)
	}
	_, err := o.shellArgs()
	return err
}

func (o Options) shellArgs() ([]string, error) {
	if strings.TrimSpace(o.ShellOpts) == "" {
		return nil, nil
	}
	words, err := cmdline.Split(o.ShellOpts)
	if err != nil {
		return nil, fmt.Errorf("cram's shell-opts: %w", err)
	}
	return words, nil
}

// configure applies the sections [cram] and [prysk] of an INI file.
func (o *Options) configure(name, text string) error {
	section := ""
	for i, line := range strings.Split(strings.TrimPrefix(text, format.BOM), "\n") {
		var err error
		line = strings.TrimSpace(line)
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[' && strings.Contains(line, "]"):
			section, _, _ = strings.Cut(line[1:], "]")
		case section == "":
			err = errors.New("want [cram] or [prysk] before the settings")
		case section != "cram" && section != "prysk" && section != "DEFAULT":
		case at < 0:
			err = errors.New("want NAME = VALUE")
		default:
			err = o.set(strings.ToLower(strings.TrimSpace(line[:at])), strings.TrimSpace(line[at+1:]))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	return nil
}

func (o *Options) set(key, value string) (err error) {
	switches := map[string]*bool{
		"preserve-env": &o.PreserveEnv, "quiet": &o.Quiet, "keep-tmpdir": &o.Keep,
		"verbose": new(bool), // it lists each file, as a run does anyway
	}
	on := slices.Contains([]string{"1", "yes", "true", "on"}, strings.ToLower(value))
	off := slices.Contains([]string{"0", "no", "false", "off"}, strings.ToLower(value))
	switch key = strings.ReplaceAll(key, "_", "-"); {
	case key == "shell":
		o.Shell = value
	case key == "shell-opts":
		o.ShellOpts = value
	case key == "indent":
		if o.Indent, err = strconv.Atoi(value); err != nil {
			return fmt.Errorf("indent is %q; want a number", value)
		}
	case switches[key] != nil && (on || off):
		*switches[key] = on
	case switches[key] != nil:
		return fmt.Errorf("%s is %q; want true or false", key, value)
	default:
		return Unsupported(key)
	}
	return nil
}

// Alternatives gives what to do in place of each option of cram and prysk that is not supported.
func Alternatives() map[string]string {
	const update = "use --update to accept what came"
	return map[string]string{
		"interactive": update, "yes": update, "no": "nothing is rewritten without --update",
		"debug":      "use -v to see every command's output",
		"xunit-file": "use --junit FILE",
		"dos2unix":   `pipe the output through tr -d '\r'`,
		"escape7bit": "escaped and plain text both match without it",
	}
}

// Unsupported refuses an option by its name.
func Unsupported(option string) error {
	return fmt.Errorf("the option %s is not supported; %s", option, cmp.Or(Alternatives()[option], "remove it"))
}
