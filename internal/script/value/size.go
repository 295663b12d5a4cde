package value

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
)

// The most that one value may hold.
const (
	MaxElements  = 10_000_000
	MaxTextBytes = 256 << 20
)

// ErrTooLarge says that a value is too large to walk. One that holds its parts
// many times over can be so in very little memory.
var ErrTooLarge = errors.New("the value, written out, would pass the limit of 10 million elements or 256 MiB")

// CheckSize returns ErrTooLarge unless v is small enough to print or compare.
func CheckSize(v starlark.Value) error {
	m := measure{large: map[starlark.Value]size{}}
	if !m.fits(v) {
		return ErrTooLarge
	}
	return nil
}

// ErrTooNested says that a value is nested too deep for Starlark to write out.
var ErrTooNested = errors.New("the value is nested past the limit of 1,000")

// CheckWritable is CheckSize with a limit on depth too. It guards Starlark's own printer, which has no
// such limit and takes time quadratic in the depth.
func CheckWritable(v starlark.Value) error {
	m := measure{large: map[starlark.Value]size{}}
	switch {
	case !m.fits(v):
		return ErrTooLarge
	case m.tooDeep:
		return ErrTooNested
	}
	return nil
}

// A measure counts what a printer would visit.
type measure struct {
	size
	open    []starlark.Value // as in printer
	large   map[starlark.Value]size
	tooDeep bool
}

type size struct{ elements, bytes int }

// minCached is the number of elements from which a container is measured only once.
const minCached = 100

func (m *measure) fits(v starlark.Value) bool {
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		m.bytes += starlark.Len(v)
		return m.bytes <= MaxTextBytes
	case starlark.Tuple:
		return m.containerFits(nil, v.Len(), v.Index)
	case *starlark.List:
		return m.containerFits(v, v.Len(), v.Index)
	case *Struct:
		return m.containerFits(v, v.values.Len(), v.values.Index)
	case *starlark.Set:
		return m.fits(starlark.Tuple(slices.Collect(v.Elements())))
	case *starlark.Dict:
		items := v.Items()
		return m.containerFits(v, 2*len(items), func(i int) starlark.Value { return items[i/2][i%2] })
	}
	return true
}

func (m *measure) containerFits(container starlark.Value, n int, at func(int) starlark.Value) bool {
	if container != nil && slices.Contains(m.open, container) {
		return true
	}
	if len(m.open) > MaxDepth { // one more, for a tuple of arguments
		m.tooDeep = true
		return true
	}
	if known, ok := m.large[container]; ok {
		m.size = size{m.elements + known.elements, m.bytes + known.bytes}
		return m.elements <= MaxElements && m.bytes <= MaxTextBytes
	}
	before := m.size
	m.elements += n
	m.open = append(m.open, container)
	fits := m.elements <= MaxElements
	for i := 0; fits && i < n; i++ {
		fits = m.fits(at(i))
	}
	m.open = m.open[:len(m.open)-1]
	if container != nil && m.elements-before.elements >= minCached {
		m.large[container] = size{m.elements - before.elements, m.bytes - before.bytes}
	}
	return fits
}
