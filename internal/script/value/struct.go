// Package value holds the Starlark values that starcheck adds, and the walks
// over values (printing, JSON, freezing) whose library versions can overflow
// the stack, which no recover survives.
package value

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// MaxDepth bounds the nesting of values that are compared, printed or turned into JSON.
const MaxDepth = 1000

// A Struct has fixed, named fields. Unlike starlarkstruct's, it can be printed
// when it contains itself.
type Struct struct {
	Opaque // the package's Freeze reaches the fields
	kind   string
	names  []string // sorted
	values starlark.Tuple
}

// NewStruct makes a value of the Starlark type kind.
func NewStruct(kind string, fields starlark.StringDict) *Struct {
	s := &Struct{kind: kind, names: fields.Keys()}
	for _, name := range s.names {
		s.values = append(s.values, fields[name])
	}
	return s
}

// Texts makes a Struct whose fields are texts.
func Texts(kind string, texts map[string]string) *Struct {
	fields := make(starlark.StringDict, len(texts))
	for name, text := range texts {
		fields[name] = starlark.String(text)
	}
	return NewStruct(kind, fields)
}

func (s *Struct) String() string { return Repr(s) }

// Type is the kind that the struct was made with.
func (s *Struct) Type() string { return s.kind }

// Hash combines the hashes of the fields.
func (s *Struct) Hash() (uint32, error) { return s.values.Hash() }

// AttrNames lists the fields.
func (s *Struct) AttrNames() []string { return slices.Clone(s.names) }

// Attr returns a field, or nil if there is none of that name.
func (s *Struct) Attr(name string) (starlark.Value, error) { return s.field(name), nil }

func (s *Struct) field(name string) starlark.Value {
	if i, ok := slices.BinarySearch(s.names, name); ok {
		return s.values[i]
	}
	return nil
}

// CompareSameType compares field by field.
func (s *Struct) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, errors.New("structs have no order")
	}
	other, ok := y.(*Struct)
	if !ok || !s.hasShapeOf(other) {
		return op == syntax.NEQ, nil
	}
	return starlark.CompareDepth(op, s.values, other.values, depth)
}

func (s *Struct) hasShapeOf(other *Struct) bool {
	return s.kind == other.kind && slices.Equal(s.names, other.names)
}

// Opaque supplies the methods of a value that has nothing to freeze and cannot
// be a dict's key. A type that embeds it adds String and Type.
type Opaque struct{}

// Freeze does nothing.
func (Opaque) Freeze() {}

// Truth is true.
func (Opaque) Truth() starlark.Bool { return true }

// Hash fails.
func (Opaque) Hash() (uint32, error) { return 0, errors.New("this value cannot be a key") }
