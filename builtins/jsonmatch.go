package builtins

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
)

// jsonEngine declares the two traversals that check_json in json.star needs; that helper writes the
// messages. It encodes each value first, so the values here have no cycles and a bounded depth.
func jsonEngine() eval.Builtin {
	return engine("json",
		eval.Builtin{Name: "foreign_type", Params: "value", Pure: true, Fn: func(c *eval.Call) (starlark.Value, error) {
			return starlark.String(nonJSONType(c.Value("value"))), nil
		}},
		eval.Builtin{Name: "unsettled", Params: "got, want, exact, path", Pure: true,
			Fn: func(c *eval.Call) (starlark.Value, error) {
				m := jsonMatch{exact: c.Bool("exact")}
				m.walk(c.Value("got"), c.Value("want"), c.Value("path"))
				return starlark.NewList(m.unresolved), c.Err()
			}})
}

// members returns the keys or indexes of an object or array with their values, and false for any other value.
func members(v starlark.Value) (pairs []starlark.Tuple, ok bool) {
	switch v := v.(type) {
	case *starlark.Dict:
		return v.Items(), true
	case *starlark.List, starlark.Tuple:
		for item := range starlark.Elements(v.(starlark.Iterable)) {
			pairs = append(pairs, starlark.Tuple{starlark.MakeInt(len(pairs)), item})
		}
		return pairs, true
	case starlark.HasAttrs:
		if v.Type() != "struct" && v.Type() != "captures" {
			break
		}
		for _, name := range v.AttrNames() {
			field, _ := v.Attr(name) // it has just listed the name
			pairs = append(pairs, starlark.Tuple{starlark.String(name), field})
		}
		return pairs, true
	}
	return nil, false
}

// nonJSONType names the type of a value within v that JSON cannot hold, or is "".
func nonJSONType(v starlark.Value) string {
	switch v.(type) {
	case starlark.NoneType, starlark.Bool, starlark.Int, starlark.Float, starlark.String:
		return ""
	}
	pairs, ok := members(v)
	if !ok {
		return v.Type()
	}
	for _, pair := range pairs {
		if name := nonJSONType(pair[1]); name != "" {
			return name
		}
	}
	return ""
}

// A jsonMatch compares a decoded value with what is wanted of it.
type jsonMatch struct {
	exact bool
	// unresolved has (got, want, path) for each string that must match a pattern, and last for the
	// first place that differs. A path is None, or (parent, key).
	unresolved []starlark.Value
}

// walk reports whether nothing differs, patterns aside.
func (m *jsonMatch) walk(got, want, path starlark.Value) bool {
	wanted, isContainer := members(want)
	_, wantsArray := want.(starlark.Indexable)
	var gotValues []starlark.Value // in the order of wanted
	var holds bool
	switch got := got.(type) {
	case *starlark.Dict:
		for _, pair := range wanted {
			if v, found, _ := got.Get(pair[0]); found { // a key that cannot be hashed is not there
				gotValues = append(gotValues, v)
			}
		}
		holds = isContainer && !wantsArray && len(gotValues) == len(wanted) && (!m.exact || got.Len() == len(wanted))
	case *starlark.List:
		gotValues = slices.Collect(got.Elements())
		holds = isContainer && wantsArray && len(gotValues) == len(wanted)
	default:
		pattern, _ := want.(starlark.String)
		if _, isText := got.(starlark.String); isText && strings.Contains(string(pattern), "{{") {
			m.unresolved = append(m.unresolved, starlark.Tuple{got, want, path})
			return true
		}
		holds, _ = value.Equal(got, want, 1) // an error counts as a difference
	}
	if !holds {
		m.unresolved = append(m.unresolved, starlark.Tuple{got, want, path})
		return false
	}
	for i, v := range gotValues {
		if !m.walk(v, wanted[i][1], starlark.Tuple{path, wanted[i][0]}) {
			return false
		}
	}
	return true
}
