// Package eval is the sandboxed Starlark host: the dialect, its limits, load,
// source positions, and the way in which a built-in is declared. It knows no
// particular built-in.
package eval

import (
	"io/fs"
	"maps"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/starcheck/starcheck/stdlib"
)

// Options say what an Interpreter's scripts can use.
type Options struct {
	Root     string    // the project root: absolute, without links
	Builtins []Builtin // a later one replaces an earlier one of the same name
	// Libraries maps a name to the files that load("@name//file.star") finds,
	// unless the project's own directory of that name has the file. "stdlib" is always there.
	Libraries     map[string]fs.FS
	LinkedProject bool // as in world.Settings
	// OnlyOwnCode says that no host's Go code runs inside a script, which can then be a coroutine.
	OnlyOwnCode bool
}

// An Interpreter compiles and runs the scripts of one project, loading each
// module once. It is safe for concurrent use.
type Interpreter struct {
	options     Options
	builtins    map[string]*declaration
	predeclared starlark.StringDict

	loaders func() map[string][]string // see LoadersIn

	heldBySetUp   sync.Map // the heldKeys of detached runs
	attributeUses sync.Map // by *Script; see Script.attributeUses

	mu      sync.Mutex
	modules map[string]*module
}

// New makes an Interpreter.
func New(o Options) *Interpreter {
	libraries := map[string]fs.FS{"stdlib": stdlib.Files()}
	maps.Copy(libraries, o.Libraries)
	o.Libraries = libraries
	in := &Interpreter{
		options:     o,
		builtins:    map[string]*declaration{},
		predeclared: operations(),
		loaders:     LoadersIn(o.Root),
		modules:     map[string]*module{},
	}
	for _, b := range o.Builtins {
		if b.Method {
			continue
		}
		d := declare(b)
		in.builtins[b.Name] = d
		v := b.Value
		if v == nil {
			v = starlark.NewBuiltin(b.Name, d.call)
		}
		group, member, dotted := strings.Cut(b.Name, ".")
		if !dotted {
			in.predeclared[b.Name] = v
			continue
		}
		members := starlark.StringDict{}
		if earlier, ok := in.predeclared[group].(*starlarkstruct.Module); ok {
			maps.Copy(members, earlier.Members)
		}
		members[member] = v
		in.predeclared[group] = &starlarkstruct.Module{Name: group, Members: members}
	}
	return in
}
