package interp

import "go.starlark.net/starlark"

// A Builtin declares a name that scripts can use. The one declaration gives its
// argument binding, its error messages and its documentation.
type Builtin struct {
	Name   string // "run", or "re.match" for a member of a module
	Params string // as in a def: `cmd, *args, status=0`
	Doc    string // a sentence that sums it up, then Markdown paragraphs

	// Group is the family under which the reference lists it.
	Group string
	// Method says that this only documents a method of some value, and declares no name.
	Method bool

	// Callers is set by builtins.Only: "libraries" if scripts themselves may not call it, or else "all".
	Callers string

	// Fn does the work; a nil value means None. A *event.Failure keeps its kind
	// and evidence, and any other error is a mistake in the script.
	Fn func(*Call) (starlark.Value, error)
	// Value, in place of Params and Fn, declares a frozen constant.
	Value starlark.Value

	// Pure promises that Fn changes nothing and gives the same result in every
	// case of a file. Only then can it be called where there is no case.
	Pure bool
	// ReadsFiles says that Fn only reads, so that it may be called to list rows without running a case.
	ReadsFiles bool
	// Deep says that it prints or compares all that its arguments hold, so those past the limits of size are refused.
	Deep bool
	// Unused, if set, refuses a call whose result is dropped, with this advice.
	Unused string
	// Pattern names the parameter, if any, in which {{...}} has a meaning.
	Pattern string
	// Condition names the parameter, if any, that must be true. An argument that always is, is refused.
	Condition string
	// Distinct names the parameter, if any, whose dict must not lose an entry to a repeated key.
	Distinct string
}
