package record

import (
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/text/visible"
)

const indent = "    "

// isReadable reports whether text can stand in a script without escapes, apart from its tabs and newlines.
func isReadable(text string) bool {
	text = strings.NewReplacer("\n", "", "\t", "").Replace(text)
	return visible.Escape(text) == text
}

// quote spells UTF-8 text as a string literal on one line, with as few escapes as it can.
func quote(text string) string {
	if isReadable(text) && !strings.ContainsAny(text, "\n\t") {
		for _, quotes := range []string{`"`, `'`, `"""`, `'''`} {
			source := rawIfNeeded(text) + quotes + text + quotes
			if value, ok := literal.Text(source); ok && value == text {
				return source
			}
		}
	}
	return syntax.Quote(text, false)
}

// quoteScript is quote for the argument of sh(), which takes several lines as an indented block.
func quoteScript(text string) string {
	if !strings.Contains(text, "\n") || !isReadable(text) {
		return quote(text)
	}
	var body strings.Builder
	for line := range strings.Lines(text + "\n") {
		if line != "\n" {
			body.WriteString(indent + indent)
		}
		body.WriteString(line)
	}
	for _, quotes := range []string{`"""`, `'''`} {
		source := rawIfNeeded(text) + quotes + "\n" + body.String() + indent + quotes
		if value, ok := literal.Text(source); ok && match.Dedent(value) == text+"\n" {
			return source
		}
	}
	return quote(text)
}

func rawIfNeeded(text string) string {
	if strings.Contains(text, `\`) {
		return "r"
	}
	return ""
}
