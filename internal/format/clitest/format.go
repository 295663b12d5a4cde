package clitest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// ConfigFile is the name of clitest's own configuration.
const ConfigFile = "clitest.yml"

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "clitest", Claims: "a directory with act.sh and assert.txt",
	New: func(p *format.Project, args *eval.Call) format.Format {
		return Directories{p.Root, sync.OnceValues(func() (Options, error) { return projectOptions(p, args != nil) })}
	},
}

// projectOptions returns the options from starcheck.star. Without that file it uses a clitest.yml for this root, with
// its build, so that every command gives the same verdict.
func projectOptions(p *format.Project, configured bool) (Options, error) {
	own, file := Options{Patterns: p.Patterns}, filepath.Join(p.Root, ConfigFile)
	if _, err := os.Stat(file); err != nil || configured {
		return own, nil
	}
	config, err := LoadConfig(file)
	if root, _ := filepath.EvalSymlinks(config.Root); err != nil || root != p.Root {
		return own, err
	}
	p.Build = config.Build
	config.Case.Caller = p.LookupEnv
	return config.Case, nil
}

// Directories is the format of clitest's cases.
type Directories struct {
	Root    string
	Options func() (Options, error)
}

// Claim takes a case's directory, also when one of its two files is named.
func (d Directories) Claim(path format.Path) string {
	isOurs := func(name string) bool { return name == actFile || name == assertFile }
	switch dir := path.Abs; {
	case !path.IsDir:
		if dir = filepath.Dir(dir); path.Named && isOurs(filepath.Base(path.Abs)) && isCase(dir) {
			return dir
		}
	case !slices.ContainsFunc(path.Entries, func(e fs.DirEntry) bool { return isOurs(e.Name()) }):
	case isCase(dir):
		return dir
	default:
		path.Warn(strings.TrimPrefix(dir, d.Root+"/") + ": " + incomplete(dir))
	}
	return ""
}

// Cases returns the directory as one case.
func (d Directories) Cases(file format.File) ([]format.Case, error) {
	o, err := d.Options()
	o.Dir = file.Abs
	return format.Whole(func(w *world.World) error { return Run(w, o) }), err
}
