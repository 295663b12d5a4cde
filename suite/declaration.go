package suite

import "github.com/starcheck/starcheck/interp"

// Declaration describes the suite() of starcheck.star, for its docs. It has no Fn.
func Declaration() interp.Builtin {
	b := new(project).suiteBuiltin()
	b.Fn = nil
	return b
}
