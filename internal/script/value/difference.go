package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.starlark.net/starlark"
)

// A Difference is the innermost place at which two values first differ.
type Difference struct {
	Path  string // as check_json writes it, such as $.items[2].name
	Depth int    // how many steps Path has
	// Got and Want are the values there. One is nil if only the other side has that key.
	// Lists of different lengths are not entered, since their indexes may not correspond.
	Got, Want starlark.Value
	Alone     bool // nothing else differs
}

// FirstDifference finds where two unequal values differ. They must be no deeper than Equal can compare.
func FirstDifference(got, want starlark.Value) Difference {
	d := Difference{Path: "$", Got: got, Want: want, Alone: true}
	for d.Depth < MaxDepth {
		differing := differingMembers(d.Got, d.Want)
		if len(differing) == 0 {
			break
		}
		first := differing[0]
		d = Difference{d.Path + first.Path, d.Depth + 1, first.Got, first.Want, d.Alone && len(differing) == 1}
	}
	return d
}

// differingMembers returns up to two members in which containers of one type differ, each with its step as Path.
func differingMembers(got, want starlark.Value) (found []Difference) {
	if got == nil || want == nil || got.Type() != want.Type() {
		return nil
	}
	add := func(key, got, want starlark.Value) {
		if len(found) == 2 {
			return
		}
		if got != nil && want != nil {
			if equal, _ := Equal(got, want, MaxDepth); equal { // an error counts as a difference
				return
			}
		}
		found = append(found, Difference{Path: step(key), Got: got, Want: want})
	}
	switch got := got.(type) {
	case starlark.Tuple, *starlark.List:
		if got, want := got.(starlark.Indexable), want.(starlark.Indexable); got.Len() == want.Len() {
			for i := range got.Len() {
				add(starlark.MakeInt(i), got.Index(i), want.Index(i))
			}
		}
	case *starlark.Dict:
		for key, wanted := range want.(*starlark.Dict).Entries() {
			add(key, member(got, key), wanted)
		}
		for key, extra := range got.Entries() {
			if member(want, key) == nil {
				add(key, extra, nil)
			}
		}
	case *Struct:
		if want, ok := want.(*Struct); ok {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(got.names, want.names)))) {
				add(starlark.String(name), got.field(name), want.field(name))
			}
		}
	}
	return found
}

// step spells the part of a path that leads to a key or an index.
func step(key starlark.Value) string {
	name, ok := key.(starlark.String)
	if !ok {
		return "[" + Repr(key) + "]"
	}
	needsQuotes := func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && (r < '0' || r > '9') }
	if _, err := strconv.Atoi(string(name[:min(len(name), 1)])); err != nil && name != "" &&
		!strings.ContainsFunc(string(name), needsQuotes) {
		return "." + string(name)
	}
	var e encoder
	e.quote(string(name))
	return "[" + e.String() + "]"
}
