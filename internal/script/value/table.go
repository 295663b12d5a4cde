package value

import (
	"fmt"

	"go.starlark.net/starlark"
)

// A Table is what each() returns: one case per row.
type Table struct {
	Opaque
	Names []string                  // in the order given
	Rows  map[string]starlark.Tuple // the arguments of Fn
	Fn    starlark.Callable
}

func (t *Table) String() string { return fmt.Sprintf("<table of %d rows>", len(t.Names)) }

// Type is "table".
func (t *Table) Type() string { return "table" }
