package eval

import (
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

// checkPrintable is the sizeCheck of str and repr. The checks for % and format, below, measure only the
// values that the format writes, once for each time that it does. They leave a bad format for Starlark to
// report.
func checkPrintable(_ starlark.Value, args starlark.Tuple, _ []starlark.Tuple) error {
	return value.CheckWritable(args)
}

// losslessStr is str, except that bytes which are not UTF-8 stay as they are.
func losslessStr(
	st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	if len(args) == 1 && len(kwargs) == 0 && value.IsText(args[0]) {
		return starlark.String(value.Text(args[0])), nil
	}
	return starlark.Universe["str"].(*starlark.Builtin).CallInternal(st, args, kwargs)
}

// A template is a text to the left of %.
type template struct{ starlark.Value }

func asTemplate(v starlark.Value) (starlark.Value, error) {
	if text, ok := v.(starlark.String); ok {
		return template{text}, nil
	}
	return v, nil
}

func (t template) Binary(op syntax.Token, right starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if err := value.CheckWritable(t.written(right)); err != nil {
		return nil, err
	}
	return starlark.Binary(op, t.Value, right)
}

// written returns the parts of the right operand that the template writes out.
func (t template) written(operand starlark.Value) starlark.Value {
	dict, ok := operand.(starlark.Mapping)
	if !ok {
		return operand
	}
	var values starlark.Tuple
	for _, rest, found := strings.Cut(value.Text(t.Value), "%"); found; _, rest, found = strings.Cut(rest, "%") {
		if after, escaped := strings.CutPrefix(rest, "%"); escaped {
			rest = after
		} else if after, named := strings.CutPrefix(rest, "("); named {
			var key string
			key, rest, _ = strings.Cut(after, ")")
			v, _, _ := dict.Get(starlark.String(key))
			values = append(values, v)
		} else {
			values = append(values, operand)
		}
	}
	return values
}

func checkFormat(format starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) error {
	named := map[string]starlark.Value{}
	for _, pair := range kwargs {
		named[value.Text(pair[0])] = pair[1]
	}
	var values starlark.Tuple
	text, _ := starlark.AsString(format)
	for _, rest, found := strings.Cut(text, "{"); found; _, rest, found = strings.Cut(rest, "{") {
		if after, escaped := strings.CutPrefix(rest, "{"); escaped {
			rest = after
			continue
		}
		end := strings.IndexAny(rest, "!:}")
		if end < 0 {
			break
		}
		name := rest[:end]
		rest = rest[end:]
		index, err := strconv.Atoi(name)
		if name == "" {
			index, err = len(values), nil
		}
		if err == nil && 0 <= index && index < len(args) {
			values = append(values, args[index])
		} else if v, ok := named[name]; ok {
			values = append(values, v)
		}
	}
	return value.CheckWritable(values)
}
