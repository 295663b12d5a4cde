package value

import (
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func TestTheFirstDifferenceHasThePathThatCheckJSONWouldGive(t *testing.T) {
	for _, c := range []struct {
		pair, path string
		alone      bool
	}{
		{`1, 2`, `$`, true},
		{`[1], [1, 2]`, `$`, true},
		{`[1], (1,)`, `$`, true},
		{`[1, [2, 3]], [1, [2, 4]]`, `$[1][1]`, true},
		{`{"a": {"é_1": 1}, "b": 1}, {"a": {"é_1": 2}, "b": 2}`, `$.a.é_1`, false},
		{`{"a b": 1}, {}`, `$["a b"]`, true},
		{`{}, {"1st": 1}`, `$["1st"]`, true},
		{`{"": 1}, {"": 2}`, `$[""]`, true},
		{`{(1, 2): 1}, {(1, 2): 2}`, `$[(1, 2)]`, true},
		{`{b"a": "x", "b": 1}, {"a": b"x", "b": 2}`, `$.b`, true},
	} {
		v, err := starlark.EvalOptions(&syntax.FileOptions{}, new(starlark.Thread), "", c.pair, nil)
		if err != nil {
			t.Fatal(err)
		}
		pair := v.(starlark.Tuple)
		if d := FirstDifference(pair[0], pair[1]); d.Path != c.path || d.Alone != c.alone {
			t.Errorf("%s: got %+v", c.pair, d)
		}
	}
}
