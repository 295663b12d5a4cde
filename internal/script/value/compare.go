package value

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Is reports whether v is a T.
func Is[T starlark.Value](v starlark.Value) bool {
	_, ok := v.(T)
	return ok
}

// IsText reports whether v is a string or bytes.
func IsText(v starlark.Value) bool { return Is[starlark.String](v) || Is[starlark.Bytes](v) }

// IsList reports whether v is a list or a tuple.
func IsList(v starlark.Value) bool { return Is[*starlark.List](v) || Is[starlark.Tuple](v) }

// IsFunction reports whether v can be called.
func IsFunction(v starlark.Value) bool { return Is[starlark.Callable](v) }

// Equal is Starlark's equality to the given depth, except that a string equals
// bytes that hold the same bytes, inside containers too.
func Equal(x, y starlark.Value, depth int) (bool, error) {
	return new(comparison).equal(x, y, depth)
}

// Contains is Starlark's "part in whole", with the equality of Equal.
func Contains(whole, part starlark.Value, depth int) (bool, error) {
	switch whole := whole.(type) {
	case starlark.String, starlark.Bytes:
		if IsText(part) {
			return strings.Contains(Text(whole), Text(part)), nil
		}
	case *starlark.Dict, *starlark.Set:
		return member(whole, part) != nil, nil
	case starlark.Tuple, *starlark.List:
		items := whole.(starlark.Indexable)
		for i := range items.Len() {
			if equal, err := Equal(items.Index(i), part, depth); equal || err != nil {
				return equal, err
			}
		}
		return false, nil
	}
	found, err := starlark.Binary(syntax.IN, part, whole)
	return found == starlark.True, err
}

// A Mismatch is two values that are unequal by their types alone, where a
// conversion was most likely forgotten.
type Mismatch struct{ X, Y starlark.Value }

// FindMismatch returns the first Mismatch between the parts of x and y, if they
// differ in nothing but mismatches, and otherwise nil.
func FindMismatch(x, y starlark.Value) *Mismatch {
	c := comparison{ignoreMismatches: true}
	if equal, err := c.equal(x, y, MaxDepth); !equal || err != nil {
		return nil
	}
	return c.first
}

// String names the two types.
func (m *Mismatch) String() string {
	return m.X.Type() + " never equals " + m.Y.Type() + ", so the check could not fail"
}

// Advice says how to make the two comparable.
func (m *Mismatch) Advice() string {
	other := m.X
	if IsText(other) || IsFunction(m.Y) {
		other = m.Y
	}
	switch other.(type) {
	case starlark.Int, starlark.Float:
		return "output and captures are text: convert with int() or float(), or put the number in quotes"
	case starlark.Bool:
		return `compare text with text, such as "true"`
	case starlark.Callable:
		return "add () to call the function"
	}
	if IsText(m.X) || IsText(m.Y) {
		return "split the text with .splitlines(), or compare it with a text"
	}
	return "convert the tuple with list()"
}

type comparison struct {
	ignoreMismatches bool // count the two sides of a Mismatch as equal
	first            *Mismatch
}

func (c *comparison) equal(x, y starlark.Value, depth int) (bool, error) {
	if depth < 1 {
		return starlark.EqualDepth(x, y, depth) // for its error
	}
	if IsText(x) && IsText(y) {
		return Text(x) == Text(y), nil
	}
	if c.ignoreMismatches && (needsConversion(x, y) || needsConversion(y, x)) {
		c.note(x, y)
		return true, nil
	}
	switch x := x.(type) {
	case starlark.Tuple, *starlark.List:
		if IsList(y) && (x.Type() == y.Type() || c.ignoreMismatches) {
			if x.Type() != y.Type() {
				c.note(x, y)
			}
			return c.equalItems(x.(starlark.Indexable), y.(starlark.Indexable), depth)
		}
	case *starlark.Dict, *starlark.Set:
		if x.Type() == y.Type() {
			return c.equalEntries(x.(starlark.Iterable), y.(starlark.Iterable), depth)
		}
	case *Struct:
		if y, ok := y.(*Struct); ok && x.hasShapeOf(y) {
			return c.equalItems(x.values, y.values, depth)
		}
	}
	return starlark.EqualDepth(x, y, depth)
}

func (c *comparison) note(x, y starlark.Value) {
	if c.first == nil {
		c.first = &Mismatch{x, y}
	}
}

func (c *comparison) equalItems(x, y starlark.Indexable, depth int) (bool, error) {
	if x.Len() != y.Len() {
		return false, nil
	}
	for i := range x.Len() {
		if equal, err := c.equal(x.Index(i), y.Index(i), depth-1); !equal {
			return false, err
		}
	}
	return true, nil
}

// equalEntries compares two dicts or two sets.
func (c *comparison) equalEntries(x, y starlark.Iterable, depth int) (bool, error) {
	if starlark.Len(x) != starlark.Len(y) {
		return false, nil
	}
	for key := range starlark.Elements(x) {
		other := get(y, key)
		if other == nil && get(x, otherTextType(key)) == nil { // one key of y must not match two of x
			other = get(y, otherTextType(key))
		}
		if other == nil {
			return false, nil
		}
		if equal, err := c.equal(get(x, key), other, depth-1); !equal {
			return false, err
		}
	}
	return true, nil
}

// get returns the value of a key in a dict, None for an element of a set, or else nil.
// A key that is nil or cannot be hashed is in neither.
func get(container, key starlark.Value) starlark.Value {
	if key == nil {
		return nil
	} else if dict, ok := container.(*starlark.Dict); ok {
		if v, found, _ := dict.Get(key); found {
			return v
		}
	} else if found, _ := container.(*starlark.Set).Has(key); found {
		return starlark.None
	}
	return nil
}

// member is get for a key that may be stored as a string or as bytes.
func member(container, key starlark.Value) starlark.Value {
	if v := get(container, key); v != nil {
		return v
	}
	return get(container, otherTextType(key))
}

// otherTextType converts a string to bytes and bytes to a string. It returns nil for anything else.
func otherTextType(v starlark.Value) starlark.Value {
	switch v := v.(type) {
	case starlark.String:
		return starlark.Bytes(v)
	case starlark.Bytes:
		return starlark.String(v)
	}
	return nil
}

func needsConversion(x, y starlark.Value) bool {
	switch x.(type) {
	case starlark.Int, starlark.Float, starlark.Bool, starlark.Tuple, *starlark.List:
		return IsText(y)
	}
	return IsFunction(x) && !IsFunction(y) && y != starlark.None
}
