package builtins

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/httpstub"
)

func requestValue(r httpstub.Request) starlark.Value {
	return value.NewStruct("request", starlark.StringDict{
		"method": starlark.String(r.Method),
		"path":   starlark.String(r.Path),
		"target": starlark.String(r.Target),
		"body":   starlark.String(r.Body),
		"query": frozenDict(r.Query(), func(texts []string) starlark.Value {
			if len(texts) == 1 {
				return starlark.String(texts[0])
			}
			return starlark.NewList(tupleOf(texts, textValue))
		}),
		"headers": &httpHeaders{dict: frozenDict(r.Header, func(texts []string) starlark.Value {
			return starlark.String(strings.Join(texts, ", "))
		})},
	})
}

// frozenDict converts fields to a frozen dict that is sorted by name.
func frozenDict(fields map[string][]string, convert func([]string) starlark.Value) *starlark.Dict {
	dict := starlark.NewDict(len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_ = dict.SetKey(starlark.String(name), convert(fields[name])) // a new dict takes any string
	}
	dict.Freeze()
	return dict
}

// httpHeaders reads as a dict whose keys have no case. With a plain dict,
// `"authorization" not in headers` would hold whatever was sent. It is not iterable,
// as JSON and golden files would then hold only its names.
type httpHeaders struct {
	value.Opaque
	dict *starlark.Dict
}

func (h *httpHeaders) Type() string         { return "headers" }
func (h *httpHeaders) String() string       { return h.dict.String() }
func (h *httpHeaders) Truth() starlark.Bool { return h.dict.Truth() }
func (h *httpHeaders) AttrNames() []string  { return []string{"get", "items", "keys", "values"} }

// Misuse is the advice for headers given where plain data is wanted.
func (h *httpHeaders) Misuse() string {
	return "use headers[name], name in headers, or dict(headers.items())"
}

func (h *httpHeaders) Get(name starlark.Value) (starlark.Value, bool, error) {
	if !value.IsText(name) {
		return nil, false, fmt.Errorf("a header's name must be a string, not %s", name.Type())
	}
	if v, found, err := h.dict.Get(starlark.String(http.CanonicalHeaderKey(value.Text(name)))); found {
		return v, true, err
	}
	// "in" takes an error for a missing key.
	return nil, false, fmt.Errorf("the request has no header %v, only %s",
		name, value.Repr(starlark.NewList(h.dict.Keys())))
}

func (h *httpHeaders) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return starlark.CompareDepth(op, h.dict, other.(*httpHeaders).dict, depth)
}

func (h *httpHeaders) Attr(name string) (starlark.Value, error) {
	switch name {
	case "items", "keys", "values":
		return h.dict.Attr(name)
	case "get":
		return eval.Method(eval.Builtin{
			Name: "get", Params: "name, default=None", Pure: true,
			Fn: func(c *eval.Call) (starlark.Value, error) {
				if v, found, err := h.Get(c.Value("name")); found || !value.IsText(c.Value("name")) {
					return v, err
				}
				return c.Value("default"), nil
			},
		}), nil
	}
	return nil, nil
}
