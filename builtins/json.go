package builtins

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
)

const indentParams = `*, prefix="", indent="\t"`

func jsonModule() []eval.Builtin {
	return []eval.Builtin{{
		Name: "json.decode", Params: "text, default=fail", Pure: true, Fn: decodeJSON,
		Doc: "Returns the value of a JSON text. If the text is not JSON it fails, or returns default if one is given.",
	}, {
		Name: "json.encode", Deep: true, Params: "value", Pure: true,
		Doc: `Returns a value as compact JSON with sorted keys. A byte 0xNN that is not UTF-8 is written \udcNN.`,
		Fn: func(c *eval.Call) (starlark.Value, error) {
			text, err := encodeJSON(c)
			return starlark.String(text), err
		},
	}, {
		Name: "json.encode_indent", Deep: true, Params: "value, " + indentParams, Pure: true,
		Doc: "Is json.encode() followed by json.indent().",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			text, err := encodeJSON(c)
			if err != nil {
				return nil, err
			}
			return indentJSON(c, text)
		},
	}, {
		Name: "json.indent", Params: "text, " + indentParams, Pure: true,
		Doc: "Returns a JSON text with one element a line.",
		Fn:  func(c *eval.Call) (starlark.Value, error) { return indentJSON(c, c.Text("text")) },
	}, jsonEngine()}
}

func unchanged(text string) string { return text }

func encodeJSON(c *eval.Call) (string, error) {
	text, err := value.EncodeJSON(plain(c, "value"), unchanged)
	return text, limited(err)
}

func indentJSON(c *eval.Call, text string) (starlark.Value, error) {
	if err := value.CheckJSONDepth(text); err != nil {
		return nil, limited(err)
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, []byte(text), c.Text("prefix"), c.Text("indent"))
	return starlark.String(indented.String()), err
}

func decodeJSON(c *eval.Call) (starlark.Value, error) {
	text := strings.TrimPrefix(c.Text("text"), "\uFEFF")
	if err := errors.Join(c.Err(), value.CheckJSONDepth(text)); err != nil {
		return nil, limited(err)
	}
	// Starlark's decoder lets some invalid JSON through, and names no line.
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		return c.Invoke(starjson.Module.Members["decode"].(starlark.Callable), starlark.String(text))
	}
	if fallback := c.Value("default"); fallback != starlark.Universe["fail"] {
		return fallback, nil
	}
	line := 1
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += strings.Count(text[:max(syntaxErr.Offset-1, 0)], "\n")
	}
	return nil, &event.Failure{
		Kind:    event.KindError,
		Message: fmt.Sprintf("json.decode: line %d of the text is not JSON: %v", line, err),
		Notes:   []event.Note{{Label: "text", Text: text}},
	}
}
