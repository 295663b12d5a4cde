package value

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
)

// Freeze makes everything that the roots can reach immutable, and so safe to
// share between goroutines. A function's module globals are not reached.
//
// Starlark's own Freeze recurses for ever on a nested function that refers to itself, and a list or dict
// freezes what it holds. So wherever a container holds such a function, it is wrapped in a freezeBarrier
// before the container is frozen.
func Freeze(roots ...starlark.Value) error {
	f := freezer{
		todo: slices.Clone(roots), seen: map[starlark.Value]bool{},
		cyclic: map[*starlark.Function]bool{}, sizes: map[tupleID]int{},
	}
	for len(f.todo) > 0 {
		v := f.todo[len(f.todo)-1]
		f.todo = f.todo[:len(f.todo)-1]
		if err := f.visit(v); err != nil {
			return err
		}
	}
	// Inner containers go first, which keeps Starlark's recursion shallow.
	for _, v := range slices.Backward(f.found) {
		v.Freeze()
	}
	return nil
}

type freezer struct {
	todo   []starlark.Value
	found  []starlark.Value // to be frozen, outer ones first
	seen   map[starlark.Value]bool
	cyclic map[*starlark.Function]bool
	sizes  map[tupleID]int
}

type tupleID struct {
	first  *starlark.Value
	length int
}

// size counts the elements of t and of the tuples in it, up to just past the
// limit. Starlark's Freeze enters a tuple again each time that it meets it.
func (f *freezer) size(t starlark.Tuple) int {
	if len(t) == 0 {
		return 0
	}
	id := tupleID{&t[0], len(t)}
	n, known := f.sizes[id]
	if known {
		return n
	}
	for _, v := range t {
		inner, _ := v.(starlark.Tuple)
		n = min(n+1+f.size(inner), MaxElements+1)
	}
	if n > len(t) { // counting a flat one again is cheaper than keeping it
		f.sizes[id] = n
	}
	return n
}

// A freezeBarrier is a function that Starlark's Freeze does not enter.
type freezeBarrier struct{ *starlark.Function }

func (freezeBarrier) Freeze() {}

func (f *freezer) visit(v starlark.Value) error {
	switch v.(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set, *starlark.Function, *Struct, *Table:
		if f.seen[v] {
			return nil
		}
		f.seen[v] = true
	}
	switch v := v.(type) {
	case nil, starlark.String, starlark.Int:
	case starlark.Tuple:
		if f.size(v) > MaxElements {
			return ErrTooLarge
		}
		for i := range v {
			if safe, changed := f.enqueue(v[i]); changed {
				v[i] = safe
			}
		}
	case *starlark.List:
		f.found = append(f.found, v)
		for i := range v.Len() {
			if safe, changed := f.enqueue(v.Index(i)); changed {
				if err := v.SetIndex(i, safe); err != nil {
					return err
				}
			}
		}
	case *starlark.Dict:
		f.found = append(f.found, v)
		for _, item := range v.Items() {
			if safe, changed := f.enqueue(item[1]); changed {
				if err := v.SetKey(item[0], safe); err != nil {
					return err
				}
			}
		}
		return f.enqueueKeys(v)
	case *starlark.Set:
		f.found = append(f.found, v)
		return f.enqueueKeys(v)
	case *starlark.Function:
		f.todo = append(f.todo, captured(v)...)
	case freezeBarrier:
		f.todo = append(f.todo, v.Function)
	case *starlark.Builtin:
		f.todo = append(f.todo, v.Receiver())
	case *Struct:
		f.todo = append(f.todo, v.values...)
	case *Table:
		f.todo = append(f.todo, v.Fn)
		for _, row := range v.Rows {
			f.todo = append(f.todo, row)
		}
	default:
		f.found = append(f.found, v)
	}
	return nil
}

// enqueue schedules a visit of a container's element, and returns what the container must hold in its place.
func (f *freezer) enqueue(v starlark.Value) (safe starlark.Value, changed bool) {
	f.todo = append(f.todo, v)
	if fn, ok := v.(*starlark.Function); ok && f.isCyclic(fn) {
		return freezeBarrier{fn}, true
	}
	return v, false
}

func (f *freezer) enqueueKeys(container starlark.Iterable) error {
	for key := range starlark.Elements(container) {
		if _, changed := f.enqueue(key); changed {
			return errors.New("a nested function that calls itself cannot be a key of a shared dict or set")
		}
	}
	return nil
}

// isCyclic reports whether fn leads to a cycle of functions that capture each other.
func (f *freezer) isCyclic(fn *starlark.Function) bool {
	cyclic, known := f.cyclic[fn]
	if !known {
		f.cyclic[fn] = true // provisional: reaching fn again during the search means a cycle
		cyclic = slices.ContainsFunc(captured(fn), f.leadsToCycle)
		f.cyclic[fn] = cyclic
	}
	return cyclic
}

// leadsToCycle looks through tuples too: like functions, they have no frozen
// mark at which Starlark's Freeze would stop.
func (f *freezer) leadsToCycle(v starlark.Value) bool {
	switch v := v.(type) {
	case *starlark.Function:
		return f.isCyclic(v)
	case starlark.Tuple:
		return f.size(v) <= MaxElements && slices.ContainsFunc(v, f.leadsToCycle) // visit refuses a larger one
	}
	return false
}

// captured returns fn's default values and free variables; some may be nil.
func captured(fn *starlark.Function) (values []starlark.Value) {
	for i := range fn.NumParams() {
		values = append(values, fn.ParamDefault(i))
	}
	for i := range fn.NumFreeVars() {
		_, v := fn.FreeVar(i)
		values = append(values, v)
	}
	return values
}
