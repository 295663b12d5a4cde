package eval

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAScriptCompilesOrItsFaultIsPointedAt(f *testing.F) {
	in := New(Options{Root: f.TempDir(), Builtins: []Builtin{{Name: "run"}, {Name: "probe", Unused: "use it"}}})
	fuzztest.Text(f, 3000, []string{
		"load('a.star', 'b')\ndef test_a(row = [1, 2]):\n    \"\"\"é\"\"\"\n" +
			"    x = run('a' * 3)[1:]\n    x *= 2\n    return probe()\n",
		"def test_a():\n\tassert x is not None\n", "import os\nx = f'{a}' 'b'\n",
		"test_b = lambda: {k: 1 for k in ()}\nwhile 1 < 2 < 3:\n  probe()\n",
		"def test_a():\n  try:\n    run(r'\\d', \"\\d\") == 1\ndef test_a(): pass\n",
	}, func(t *testing.T, source string) {
		source = strings.TrimLeft(strings.ReplaceAll(source, "\r", ""), byteOrderMark)
		_, err := in.Compile("a.star", source)
		_, saved := in.Compile("a.star", byteOrderMark+strings.ReplaceAll(source, "\n", "\r\n"))
		if !reflect.DeepEqual(err, saved) {
			t.Errorf("%v with LF, but %v with CRLF", err, saved)
		}
		if err == nil {
			return
		}
		got, ok := errors.AsType[*event.Failure](err)
		lines := strings.Split(source, "\n")
		if !ok || got.Pos.Line < 1 || got.Pos.Line > len(lines) ||
			got.Source != lines[got.Pos.Line-1] || got.Width < 0 ||
			got.Pos.Col > utf8.RuneCountInString(got.Source)+1 || strings.Contains(got.Message, "internal error") {
			t.Errorf("%#v is not a place in the script", err)
		}
	})
}
