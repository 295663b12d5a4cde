package value

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// made returns what the body of a Starlark function returns, unfrozen.
func made(t *testing.T, body string) starlark.Value {
	t.Helper()
	source := "def make():\n " + strings.ReplaceAll(body, "\n", "\n ") + "\nv = make()"
	_, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{Set: true, Recursion: true},
		"v.star", source, starlark.StringDict{}.Has)
	if err != nil {
		t.Fatal(err)
	}
	globals, err := program.Init(&starlark.Thread{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return globals["v"]
}

func TestFreezeReachesThroughFunctionsThatReferToThemselves(t *testing.T) {
	for name, loop := range map[string]string{
		"directly": "f", "by another": "lambda: f", "by a tuple": "((f,),)", "by a list": "[f]",
		"by a dict": "{1: f}", "by a default": "lambda g=(f,): g", "by a method": "[f].append",
	} {
		t.Run(name, func(t *testing.T) {
			source := "state = []\ndef f():\n state.append(loop)\nloop = " + loop + "\nreturn [f, {0: (f,)}]"
			list := made(t, source).(*starlark.List)
			for range 2 { // a loaded module's values are frozen again with the file that holds them
				if err := Freeze(list); err != nil {
					t.Fatal(err)
				}
			}
			if _, err := starlark.Call(&starlark.Thread{}, list.Index(0), nil, nil); err == nil ||
				!strings.Contains(err.Error(), "frozen") {
				t.Errorf("changing captured state gave %v", err)
			}
		})
	}
}

func TestFreezeReachesIntoStructsAndTables(t *testing.T) {
	field, row := starlark.NewList(nil), starlark.NewList(nil)
	table := &Table{Rows: map[string]starlark.Tuple{"r": {row}}}
	if err := Freeze(NewStruct("struct", starlark.StringDict{"a": field}), table); err != nil {
		t.Fatal(err)
	}
	if field.Append(starlark.None) == nil || row.Append(starlark.None) == nil {
		t.Error("a list can still be changed")
	}
}

func TestAValueThatContainsItselfPrintsAndIsNotJSON(t *testing.T) {
	list := starlark.NewList(nil)
	s := NewStruct("struct", starlark.StringDict{"a": list})
	if err := list.Append(s); err != nil {
		t.Fatal(err)
	}
	if got := s.String(); got != "struct(a = [struct(...)])" {
		t.Errorf("got %s", got)
	}
	if _, err := EncodeJSON(s, strings.Clone); !errors.Is(err, ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

// random returns a value, and what encoding/json decodes its JSON into.
func random(r *rand.Rand, depth int) (starlark.Value, any) {
	text := func() string {
		letters := []rune("a \"\\/\n\r\t\x00\x1b\x7fé\u2028\uFFFD😀[{")
		r.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
		return string(letters[:r.IntN(5)])
	}
	switch r.IntN(5 + 3*min(depth, 1)) {
	case 0:
		return starlark.None, nil
	case 1:
		b := r.IntN(2) == 0
		return starlark.Bool(b), b
	case 2:
		n := r.IntN(2000) - 1000
		return starlark.MakeInt(n), float64(n)
	case 3:
		f := r.NormFloat64() * []float64{0, 1e-30, 1, 1e30}[r.IntN(4)]
		return starlark.Float(f), f
	case 4:
		s := text()
		return starlark.String(s), s
	case 5:
		dict, plain := starlark.NewDict(0), map[string]any{}
		for range r.IntN(4) {
			key := text()
			v, p := random(r, depth-1)
			_ = dict.SetKey(starlark.String(key), v) // a string key in a new dict cannot fail
			plain[key] = p
		}
		return dict, plain
	}
	items, plain := starlark.Tuple{}, []any{}
	for range r.IntN(4) {
		v, p := random(r, depth-1)
		items, plain = append(items, v), append(plain, p)
	}
	if r.IntN(2) == 0 {
		return items, plain
	}
	return starlark.NewList(items), plain
}

func TestJSONAndReprAgreeWithTheLibraries(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		v, want := random(r, 4)
		text, err := EncodeJSON(v, strings.Clone)
		var got any
		err = errors.Join(err, json.Unmarshal([]byte(text), &got), CheckJSONDepth(text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v became %s: %v", v, text, err)
		}
		if Repr(v) != v.String() {
			t.Fatalf("Repr gives %s, Starlark %v", Repr(v), v)
		}
	}
}

func TestJSONTellsInvalidBytesApart(t *testing.T) {
	if got, err := EncodeJSON(starlark.String("\xff\xfe"), strings.Clone); got != `"\udcff\udcfe"` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestJSONDepthCountsOnlyBracketsOutsideStrings(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth)
	for text, want := range map[string]error{
		deep: nil, deep + "{": ErrTooDeep, `["\"` + deep + `"]`: nil, `["\\",` + deep: ErrTooDeep,
	} {
		if err := CheckJSONDepth(text); !errors.Is(err, want) {
			t.Errorf("%.10s: got %v, want %v", text, err, want)
		}
	}
}

func TestPrettyDoesNotDependOnOrder(t *testing.T) {
	a, b := made(t, `return {"a": set([1, 2]), "b": 0}`), made(t, `return {"b": 0, "a": set([2, 1])}`)
	if Pretty(a) != Pretty(b) {
		t.Errorf("got %s and %s", Pretty(a), Pretty(b))
	}
}
