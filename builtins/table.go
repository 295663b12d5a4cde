package builtins

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

func tables() []eval.Builtin {
	return []eval.Builtin{{
		Name: "each", Params: "rows, fn, tags=[]", Pure: true, Fn: each, Distinct: "rows",
		Unused: "bind the table to a name: test_something = each(rows, fn)",
		Doc: `Makes a table: bound to a test_ name, it is one case per row, each of which calls fn(row).

rows is a dict from name to row, or a list, whose rows are named by their text; a
path in the project is named from the case file. A function of several parameters gets
a tuple or list row spread over them.

- tags: string literals that tag every row, as tags() does a test.`,
	}, {
		Name: "matrix", Params: "**axes", Pure: true, Fn: matrix,
		Unused: "give it to each()",
		Doc: `Returns a row for each() for every combination of the given lists: ` +
			`a struct, named like "shell=sh,flag=-a".

An axis may be a dict from name to value, to give its values short names.`,
	}, {
		Name: "tags", Params: "*names", Pure: true,
		Doc: `Tags a test, as its first statement, or every case of a file, at its top level.

The names are string literals. --tag NAME selects by one, and --tag '!NAME' leaves its cases out.`,
		Fn: func(c *eval.Call) (starlark.Value, error) {
			if len(c.Rest()) == 0 {
				return nil, c.Invalid("names", "must hold at least one")
			}
			return nil, c.CheckTagsWereRead()
		},
	}}
}

func each(c *eval.Call) (starlark.Value, error) {
	fn, ok := c.Value("fn").(starlark.Callable)
	if spreads := ok && !eval.Accepts(fn, 1) && !eval.Accepts(fn, 0); !spreads {
		fn = c.Func("fn", 1)
	}
	table := &value.Table{Fn: fn, Rows: map[string]starlark.Tuple{}}
	takesRow := c.Err() != nil || eval.Accepts(fn, 1)
	add := func(key, row starlark.Value) {
		name, args := rowName(c, key), starlark.Tuple{row}
		if _, taken := table.Rows[name]; taken {
			_ = c.Invalid("rows", "has two rows named %q; a dict gives each row a name of its own", name)
		}
		if !takesRow {
			if args, ok = eval.Items(row); !ok || !eval.Accepts(fn, len(args)) {
				_ = c.Invalid("rows", "has the row %q, "+
					"which is not a tuple or list with a value for each parameter of %s()",
					name, fn.Name())
			}
		}
		table.Names, table.Rows[name] = append(table.Names, name), args
	}
	if !namedItems(c.Value("rows"), add) {
		c.WrongType("rows", "a dict or a list", c.Value("rows"))
	}
	if len(table.Names) == 0 {
		_ = c.Invalid("rows", "is empty, so nothing would be checked")
	}
	if c.Value("tags").Truth() {
		return table, c.CheckTagsWereRead()
	}
	return table, nil
}

// namedItems gives add each value of a dict with its key, or each item of a sequence as its own
// key. It reports whether v is either.
func namedItems(v starlark.Value, add func(key, item starlark.Value)) bool {
	switch v := v.(type) {
	case *starlark.Dict:
		for key, item := range v.Entries() {
			add(key, item)
		}
	case starlark.Sequence:
		for item := range starlark.Elements(v) {
			add(item, item)
		}
	default:
		return false
	}
	return true
}

func matrix(c *eval.Call) (starlark.Value, error) {
	type choice struct {
		label string
		value starlark.Value
	}
	axes, elements := make([][]choice, len(c.Extra())), float64(len(c.Extra()))
	for i, pair := range c.Extra() {
		name := value.Text(pair[0])
		if elements *= float64(max(starlark.Len(pair[1]), 1)); elements > value.MaxElements {
			return nil, eval.PastLimit("the matrix would pass the limit of 10 million elements")
		}
		if !namedItems(pair[1], func(key, item starlark.Value) {
			axes[i] = append(axes[i], choice{name + "=" + rowName(c, key), item})
		}) {
			c.WrongType(name, "a list or a dict of its values", pair[1])
		} else if len(axes[i]) == 0 {
			_ = c.Invalid(name, "is empty, so there would be no row")
		}
	}
	if len(axes) == 0 {
		_ = c.Invalid("axes", `must hold at least one, as in shell = ["sh", "bash"]`)
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	count := int(elements) / len(axes)
	rows, labels := starlark.NewDict(count), make([]string, len(axes))
	for n := range count {
		fields := make(starlark.StringDict, len(axes))
		for i, rest := len(axes)-1, n; i >= 0; i, rest = i-1, rest/len(axes[i]) {
			chosen := axes[i][rest%len(axes[i])]
			labels[i], fields[value.Text(c.Extra()[i][0])] = chosen.label, chosen.value
		}
		name := strings.Join(labels, ",")
		row := value.NewStruct("struct", fields)
		if err := cmp.Or(context.Cause(c.Context()), rows.SetKey(starlark.String(name), row)); err != nil {
			return nil, err
		} else if rows.Len() <= n {
			return nil, c.Invalid("axes", "give two rows named %q; a dict gives each value a name of its own", name)
		}
	}
	return rows, nil
}

// rowName names a row so that its id is the same on every machine and in every run.
func rowName(c *eval.Call, key starlark.Value) string {
	name := cmp.Or(value.Text(key), `""`)
	w := c.World()
	if w == nil || !filepath.IsAbs(name) {
		return name
	}
	from := w.Dirs()["WORK"]
	if w.InProject(name) {
		from = caseDir(c)
	} else if !fsutil.Within(filepath.Dir(from), name) {
		return name
	}
	if relative, err := filepath.Rel(from, name); err == nil {
		return relative
	}
	return name
}
