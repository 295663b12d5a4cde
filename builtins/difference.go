package builtins

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxExplainedJSON bounds a text that is decoded only to name a path in it.
const maxExplainedJSON = 16 << 20

// describe puts a difference in the words that check_json uses, formatting values with show. whole reports
// whether those words cover all that differs, so that no diff is needed.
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
	text, err := value.EncodeJSON(v, unchanged)
	if err != nil {
		return brief(v)
	}
	return clipped(text)
}

// maxSearched bounds a text in which a near miss is looked for.
const maxSearched = 1 << 20

// nearMiss returns a hint if text would contain part but for something that is hard to see.
func nearMiss(text, part string) []event.Note {
	if len(text) > maxSearched || strings.TrimSpace(part) == "" {
		return nil
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	contains := func(edited string) bool { return strings.Contains(edited, part) }
	only := explain.Only(text, contains, func(d explain.Difference) bool {
		return d == explain.Whitespace && strings.Contains(squeeze(text), squeeze(part)) ||
			d == explain.Case && strings.Contains(strings.ToLower(text), strings.ToLower(part))
	})
	if only == "" {
		return nil
	}
	hint := "it is there but for " + string(only)
	isUnusual := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) }
	if at := strings.IndexFunc(text, isUnusual); at >= 0 && only == explain.Whitespace {
		r, _ := utf8.DecodeRuneInString(text[at:])
		hint += fmt.Sprintf("; line %d has the space %+q", strings.Count(text[:at], "\n")+1, r)
	}
	return []event.Note{phrase.Hint(hint)}
}
