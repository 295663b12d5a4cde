package builtins

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/interp"
)

// Only returns the standard built-ins, of which scripts may call only those named, such as "run"
// or the module "json". Libraries such as @stdlib can still call them all. It takes the place of
// Standard in interp.Options, and goes in suite.Config.Builtins before a host's own.
func Only(names ...string) []interp.Builtin {
	all, _ := Standard(nil) // only patterns can be wrong
	unknown := slices.Clone(names)
	for i, b := range all {
		module, _, _ := strings.Cut(b.Name, ".")
		isThis := func(name string) bool { return name == b.Name || name == module }
		all[i].Callers = "libraries"
		if slices.ContainsFunc(names, isThis) || b.Method {
			all[i].Callers = "all"
		}
		unknown = slices.DeleteFunc(unknown, isThis)
	}
	for _, name := range unknown { // which the run refuses
		all = append(all, interp.Builtin{Name: name})
	}
	return all
}
