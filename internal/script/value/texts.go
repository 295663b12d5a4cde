package value

import (
	"reflect"
	"slices"

	"go.starlark.net/starlark"
)

// MapTexts returns v with edit applied to every text in it. Other is called for each value that
// is not plain data, and says what takes its place. v must be within the limits of CheckWritable.
func MapTexts(v starlark.Value, edit func(string) string, other func(starlark.Value) starlark.Value) starlark.Value {
	each := func(items starlark.Iterable) (mapped starlark.Tuple) {
		for item := range starlark.Elements(items) {
			mapped = append(mapped, MapTexts(item, edit, other))
		}
		return mapped
	}
	switch v := v.(type) {
	case starlark.NoneType, starlark.Bool, starlark.Int, starlark.Float:
		return v
	case starlark.String:
		return starlark.String(edit(string(v)))
	case starlark.Bytes:
		return starlark.Bytes(edit(string(v)))
	case starlark.Tuple:
		return each(v)
	case *starlark.List:
		return starlark.NewList(each(v))
	case *Struct:
		return &Struct{kind: v.kind, names: v.names, values: each(v.values)}
	case *starlark.Set:
		set := starlark.NewSet(v.Len())
		for _, item := range each(v) {
			_ = set.Insert(item) // it was a key before
		}
		return set
	case *starlark.Dict:
		dict := starlark.NewDict(v.Len())
		for key, item := range v.Entries() {
			_ = dict.SetKey(MapTexts(key, edit, other), MapTexts(item, edit, other)) // it was a key before
		}
		return dict
	}
	return other(v)
}

// Identical converts text to a value that keeps its address even if it is empty, which a plain
// conversion to an interface does not.
func Identical(text string) starlark.Value {
	if text != "" {
		return starlark.String(text)
	}
	return reflect.ValueOf(new(starlark.String(text))).Elem().Interface().(starlark.Value)
}

// Members returns what a list, tuple, struct or dict holds, without a dict's keys, and nil for anything else.
func Members(v starlark.Value) (members []starlark.Value) {
	switch v := v.(type) {
	case starlark.Tuple:
		return v
	case *starlark.List:
		return slices.Collect(v.Elements())
	case *Struct:
		return v.values
	case *starlark.Dict:
		for _, item := range v.Entries() {
			members = append(members, item)
		}
	}
	return members
}
