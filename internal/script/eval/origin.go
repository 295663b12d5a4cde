package eval

import (
	"fmt"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/script/value"
)

// An Origin is the string literal, or list of them, that an argument came from unchanged.
type Origin struct {
	File string // a slash path from the root, or a library's name for it
	literal.Site

	call   *Call
	param  string
	script *Script
	node   syntax.Expr
	direct bool // it is written in the call itself
}

// Origin returns where the argument for param was written, or nil if it was computed or is Embedded.
func (c *Call) Origin(param string) *Origin {
	o := &Origin{call: c, param: param}
	o.script, o.node = c.argumentSyntax(param)
	o.node = unparen(o.node)
	if o.direct = literal.Is(o.node); !o.direct {
		if o.script, o.node = c.literalOf(c.Value(param)); !literal.Is(o.node) {
			return nil
		}
	}
	if o.script.host != nil {
		return nil
	}
	o.File, o.Source = o.script.name, o.script.raw
	o.Start, o.End = o.script.index().offsets.Span(o.node)
	return o
}

// literalOf finds the literal that v is, in the running script or its modules.
func (c *Call) literalOf(v starlark.Value) (*Script, syntax.Expr) {
	for _, script := range c.thread.run.script.withModules() {
		if node := script.literalOf(v); node != nil {
			return script, node
		}
	}
	return nil, nil
}

// A heldKey identifies an expectation without the cost of finding its literal. It holds the position of
// the call if the literal is written there, and otherwise the literal's address.
type heldKey struct {
	call  syntax.Position
	param string
	data  uintptr
	size  int
}

func (c *Call) heldKey(param string, direct bool) heldKey {
	if direct && c.thread.CallStackDepth() > 1 {
		return heldKey{call: c.thread.callPosition(), param: param}
	}
	v := c.Value(param)
	if list, ok := v.(*starlark.List); ok && list.Len() > 0 {
		v = list.Index(0)
	}
	at := addressOf(v)
	return heldKey{data: uintptr(at.data), size: at.size}
}

// NoteHeld records that the expectation for param has matched.
func (c *Call) NoteHeld(param string) {
	r := c.thread.run
	if r.held == nil {
		r.held = map[heldKey]bool{}
	}
	for _, direct := range []bool{false, true} {
		if key := c.heldKey(param, direct); r.detached {
			r.script.in.heldBySetUp.Store(key, true)
		} else {
			r.held[key] = true
		}
	}
}

// HeldBySetUp reports whether the literal has matched in a fixture or in a suite's set-up.
func (o *Origin) HeldBySetUp() bool {
	_, held := o.script.in.heldBySetUp.Load(o.call.heldKey(o.param, o.direct))
	return held
}

// HasHeld reports whether the literal has matched in an earlier check of this case.
func (o *Origin) HasHeld() bool { return o.call.thread.run.held[o.call.heldKey(o.param, o.direct)] }

// InProject reports whether the literal is in a file of the project, and not of a library.
func (o *Origin) InProject() bool { return !isLibraryFile(o.File) }

// OtherUse says what else the script does with the literal, in words such as
// "goes to run() at a.star:3:5". It returns "" if the literal is only ever an expectation.
func (o *Origin) OtherUse() string {
	if o.direct {
		return ""
	}
	switch f := o.call.thread.run.script.flowOf(o.node, "", false); {
	case f.use != nil:
		return fmt.Sprintf("%s at %s", f.usedAs, position(syntax.Start(f.use)))
	case !f.expected:
		return "takes a way that cannot be followed"
	}
	return ""
}

// SharedInFile reports whether another case of the running script may expect the literal.
func (o *Origin) SharedInFile() bool {
	r, name := o.call.thread.run, o.call.World().Case().Name
	hasOtherRows := r.table != nil && len(r.table.Names) > 1
	if len(r.script.tests) < 2 && !hasOtherRows {
		return false
	}
	if def := r.script.index().defs[name]; def != nil && o.script == r.script && o.direct && within(def, o.node) {
		return false
	}
	if r.script.flowOf(o.node, name, hasOtherRows).expected {
		return true
	}
	return hasOtherRows && !o.direct && o.script.rowsHolding(r.table)[o.node] > 1
}

// SharedWithFile returns another file of the project whose cases may use the literal, or "".
func (o *Origin) SharedWithFile() string {
	own, in := o.call.World().Case().File, o.script.in
	if o.File == own {
		return ""
	}
	for _, file := range in.loaders()[o.File] {
		if file == own {
			continue
		}
		other, err := in.module(file).cases()
		if err != nil {
			return file
		}
		if f := other.flowOf(o.node, "", false); f.expected || f.use != nil {
			return file
		}
	}
	return ""
}

type flowKey struct {
	literal      syntax.Expr
	without      string
	keepFunction bool
}

// flowOf follows a literal through all tests but the one named without. With keepFunction,
// that test's function is still called, though not with its rows.
func (s *Script) flowOf(literal syntax.Expr, without string, keepFunction bool) *flow {
	once, _ := s.flows.LoadOrStore(flowKey{literal, without, keepFunction}, sync.OnceValue(func() *flow {
		f := s.follow(literal, without, keepFunction)
		return &flow{expected: f.expected, use: f.use, usedAs: f.usedAs}
	}))
	return once.(func() *flow)()
}

// A tableLiterals counts, for each literal of a script, the rows of a table that hold it.
type tableLiterals struct {
	table *value.Table
	rows  map[syntax.Expr]int
}

// rowsHolding counts the rows of a table that hold each literal of s. It remembers the latest table.
func (s *Script) rowsHolding(table *value.Table) map[syntax.Expr]int {
	if known := s.counted.Load(); known != nil && known.table == table {
		return known.rows
	}
	rows, inRow := map[syntax.Expr]int{}, map[syntax.Expr]bool{}
	var visit func(items []starlark.Value, depth int)
	visit = func(items []starlark.Value, depth int) {
		for _, v := range items {
			if literal := s.literalOf(v); literal != nil && !inRow[literal] {
				inRow[literal] = true
				rows[literal]++
			}
			if depth < maxSteps {
				visit(value.Members(v), depth+1)
			}
		}
	}
	for _, row := range table.Rows {
		clear(inRow)
		visit(row, 0)
	}
	s.counted.Store(&tableLiterals{table, rows})
	return rows
}

// InSetUp reports whether the call is part of a fixture or of a suite's set-up, which serve many cases.
func (c *Call) InSetUp() bool { return c.thread.run.detached }
