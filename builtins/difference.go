package builtins

import (
	"encoding/json"
	"fmt"
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxExplainedJSON bounds a text that is decoded only to name a path in it.
const maxExplainedJSON = 16 << 20

// describe words a difference as check_json does, with values as show gives them.
// whole says that the words leave nothing out.
func describe(d value.Difference, show func(starlark.Value) string) (words string, whole bool) {
	whole = d.Alone && (d.Got == nil || isBrief(d.Got)) && (d.Want == nil || isBrief(d.Want))
	_, isList := d.Got.(starlark.Indexable)
	switch {
	case d.Got == nil:
		words = "is missing, want " + show(d.Want)
	case d.Want == nil:
		words = "got " + show(d.Got) + ", want no such key"
	case !whole && isList && !value.IsText(d.Got) && d.Got.Type() == d.Want.Type():
		words = fmt.Sprintf("got %s, want %d", phrase.Count(starlark.Len(d.Got), "item"), starlark.Len(d.Want))
	case show(d.Got) == show(d.Want):
		words = "the " + d.Got.Type() + " is not as wanted"
	default:
		words = "got " + show(d.Got) + ", want " + show(d.Want)
	}
	return d.Path + ": " + words, whole
}

// jsonDifference says where two JSON objects or arrays differ, or that they differ only in how they
// are written. It returns "" for any other texts.
func jsonDifference(got, want string) string {
	gotValue, wantValue := jsonContainer(got), jsonContainer(want)
	if gotValue == nil || wantValue == nil {
		return ""
	}
	if equal, _ := value.Equal(gotValue, wantValue, value.MaxDepth); equal { // the depth has been checked
		return "only in how its JSON is written; the values are equal"
	}
	words, _ := describe(value.FirstDifference(gotValue, wantValue), briefJSON)
	return "at " + words
}

// jsonContainer decodes a JSON object or array, and returns nil for any other text.
func jsonContainer(text string) starlark.Value {
	text = strings.TrimSpace(text)
	if len(text) > maxExplainedJSON || !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") ||
		value.CheckJSONDepth(text) != nil || !json.Valid([]byte(text)) {
		return nil
	}
	decode := starjson.Module.Members["decode"]
	v, _ := starlark.Call(new(starlark.Thread), decode, starlark.Tuple{starlark.String(text)}, nil) // nil if refused
	return v
}

// briefJSON is brief for a decoded value.
func briefJSON(v starlark.Value) string {
	text, err := value.EncodeJSON(v, func(text string) string { return text })
	if err != nil {
		return brief(v)
	}
	return clipped(text)
}
