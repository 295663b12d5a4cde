package value

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// ErrTooDeep says that JSON is nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("the JSON is nested past the limit of %d levels, or contains itself", MaxDepth)

// EncodeJSON writes v as compact JSON with sorted keys, passing each text through
// edit. Starlark's own encoder writes invalid JSON for DEL, and the same
// U+FFFD for every invalid byte; here byte 0xNN becomes \udcNN, as in Python.
func EncodeJSON(v starlark.Value, edit func(string) string) (string, error) {
	e := encoder{edit: edit}
	err := e.encode(v, 0)
	return e.String(), err
}

type encoder struct {
	strings.Builder
	edit func(string) string
}

func (e *encoder) encode(v starlark.Value, depth int) error {
	switch v := v.(type) {
	case starlark.NoneType:
		e.WriteString("null")
	case starlark.Bool:
		e.WriteString(strings.ToLower(v.String()))
	case starlark.Int:
		e.WriteString(v.String())
	case starlark.Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return fmt.Errorf("JSON has no %v", v)
		}
		e.WriteString(v.String())
	case starlark.String:
		e.quote(e.edit(string(v)))
	case *starlark.Dict:
		var members []element
		for key, item := range v.Entries() {
			name, ok := key.(starlark.String)
			if !ok {
				return fmt.Errorf("the keys of a JSON object are strings, not %s like %s", key.Type(), Repr(key))
			}
			members = append(members, element{e.edit(string(name)), item})
		}
		slices.SortStableFunc(members, func(a, b element) int { return strings.Compare(a.label, b.label) })
		return e.container("{}", members, depth)
	case *Struct:
		var members []element
		for i, name := range v.names {
			members = append(members, element{name, v.values[i]})
		}
		return e.container("{}", members, depth)
	case starlark.Iterable:
		return e.container("[]", unlabelled(v), depth)
	default:
		return errors.New("JSON cannot hold a " + v.Type())
	}
	return nil
}

func (e *encoder) container(brackets string, elements []element, depth int) error {
	if depth >= MaxDepth {
		return ErrTooDeep
	}
	e.WriteByte(brackets[0])
	for i, item := range elements {
		if i > 0 {
			e.WriteByte(',')
		}
		if brackets == "{}" {
			e.quote(item.label)
			e.WriteByte(':')
		}
		if err := e.encode(item.value, depth+1); err != nil {
			return err
		}
	}
	e.WriteByte(brackets[1])
	return nil
}

func (e *encoder) quote(text string) {
	e.WriteByte('"')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			e.WriteString(`\` + `"\nrt`[short:short+1])
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(e, `\udc%02x`, text[0])
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(e, `\u%04x`, r)
		default:
			e.WriteString(text[:size])
		}
		text = text[size:]
	}
	e.WriteByte('"')
}

// CheckJSONDepth returns ErrTooDeep if decoding text would recurse too far.
func CheckJSONDepth(text string) error {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return ErrTooDeep
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}
