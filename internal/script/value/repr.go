package value

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// Repr is Starlark's repr, with "..." for what contains itself or lies too deep.
func Repr(v starlark.Value) string {
	var p printer
	p.print(v)
	return p.String()
}

// Pretty is Repr with one element a line and with dicts and sets sorted, so
// that two values can be compared line by line.
func Pretty(v starlark.Value) string {
	p := printer{pretty: true}
	p.print(v)
	return p.String() + "\n"
}

// Text is Starlark's str, except that bytes stay as they are.
func Text(v starlark.Value) string {
	switch v := v.(type) {
	case starlark.String:
		return string(v)
	case starlark.Bytes:
		return string(v)
	}
	return Repr(v)
}

type printer struct {
	strings.Builder
	pretty bool
	open   []starlark.Value // the containers being printed; nil stands for a tuple
}

type element struct {
	label string
	value starlark.Value
}

func (p *printer) print(v starlark.Value) {
	var elements []element
	switch v := v.(type) {
	case *starlark.List:
		p.container(v, "[", "]", unlabelled(v))
	case starlark.Tuple:
		if len(v) == 1 && !p.pretty {
			p.container(nil, "(", ",)", unlabelled(v))
		} else {
			p.container(nil, "(", ")", unlabelled(v))
		}
	case *starlark.Set:
		if elements = unlabelled(v); p.pretty {
			slices.SortFunc(elements, func(a, b element) int { return strings.Compare(Repr(a.value), Repr(b.value)) })
		}
		p.container(v, "set([", "])", elements)
	case *starlark.Dict:
		for key, item := range v.Entries() {
			elements = append(elements, element{Repr(key) + ": ", item})
		}
		if p.pretty {
			slices.SortFunc(elements, func(a, b element) int { return strings.Compare(a.label, b.label) })
		}
		p.container(v, "{", "}", elements)
	case *Struct:
		for i, name := range v.names {
			elements = append(elements, element{name + " = ", v.values[i]})
		}
		p.container(v, v.kind+"(", ")", elements)
	default:
		p.WriteString(v.String())
	}
}

func unlabelled(container starlark.Iterable) (elements []element) {
	for item := range starlark.Elements(container) {
		elements = append(elements, element{value: item})
	}
	return elements
}

func (p *printer) container(v starlark.Value, opening, closing string, elements []element) {
	p.WriteString(opening)
	defer p.WriteString(closing)
	if len(p.open) >= MaxDepth || v != nil && slices.Contains(p.open, v) {
		p.WriteString("...")
		return
	}
	p.open = append(p.open, v)
	for i, e := range elements {
		if p.pretty {
			p.newline()
		} else if i > 0 {
			p.WriteString(", ")
		}
		p.WriteString(e.label)
		p.print(e.value)
		if p.pretty {
			p.WriteByte(',')
		}
	}
	p.open = p.open[:len(p.open)-1]
	if p.pretty && len(elements) > 0 {
		p.newline()
	}
}

func (p *printer) newline() {
	p.WriteString("\n" + strings.Repeat("  ", len(p.open)))
}
