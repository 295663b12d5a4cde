package golden

import (
	"net/url"
	"path"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// Dir is where a directory of scripts keeps its golden files.
const Dir = "testdata/golden"

var shortened = lazy.Regexp(`^[\w.,+%-]*==[0-9a-f]{20}$`)

// Stem returns what all the default golden files of a case have in common.
func Stem(c event.Case) string { return strings.TrimSuffix(Path(c, ""), extension) }

// ScriptDir returns the directory of a script's default golden files.
func ScriptDir(file string) string { return path.Dir(Stem(event.Case{File: file})) }

// StemOf returns the Stem of the case that a file belongs to, or false if Path
// cannot have named the file. name is its path from dir, a testdata/golden.
func StemOf(dir, name string) (string, bool) {
	rest, ok := strings.CutSuffix(name, extension)
	parts := strings.Split(rest, "/")
	if !ok || len(parts) < 2 || len(parts) > 3 {
		return "", false
	}
	last := len(parts) - 1
	leaf, value, named := strings.Cut(parts[last], "@")
	parts[last] = leaf
	isTest := strings.HasPrefix(parts[1], "test_") || parts[1] == wholeFile && last == 1
	if !isTest || named && !isEncoded(value, maxName) {
		return "", false
	}
	for _, part := range parts {
		if !isEncoded(part, maxPart) {
			return "", false
		}
	}
	return dir + "/" + strings.Join(parts, "/"), true
}

// isEncoded reports whether encode gives part for some text.
func isEncoded(part string, limit int) bool {
	spelt, _, _ := strings.Cut(part, "=")
	text, err := url.QueryUnescape(strings.ReplaceAll(spelt, ",", "/"))
	return err == nil && text != "" && encode(text, limit) == part || shortened().MatchString(part)
}
