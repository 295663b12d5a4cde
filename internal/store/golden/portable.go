package golden

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// lookAround bounds how far from a path its boundaries are sought, which keeps Portable linear.
const lookAround = 48

// leadIn matches text that ends like a path yet is followed by the start of one.
var leadIn = lazy.Regexp(`(?:` + strings.Join([]string{
	`(?:^|[^\pL\pN\pM_./~-]|\x1b\[[0-9;:]*m)(?:-[A-Za-z]*|-+)`, // an option such as -I, or a diff's mark
	`://(?:localhost)?`, // a URL
	`\.\.\.`,            // an ellipsis
	`(?:\x1b|\\x1b|\\u001[bB]|\\033)(?:\[[0-9;:?]*[A-Za-z]|\(B)`, // a terminal code, raw or quoted
	`\\[nrt]`, // white space in a quoted string
}, "|") + `)$`)

type namedDir struct{ name, path string }

// Portable replaces each directory in dirs, which maps names to absolute paths,
// by {{NAME}}. A directory counts only where a path starts with the whole of it,
// and the longest one wins. The directory "/" is left alone.
func Portable(text string, dirs map[string]string) string {
	var present []namedDir
	for name, path := range dirs {
		path = strings.TrimRight(path, "/")
		if strings.HasPrefix(path, "/") && strings.Contains(text, path) {
			present = append(present, namedDir{name, path})
		}
	}
	if len(present) == 0 {
		return text
	}
	slices.SortFunc(present, func(a, b namedDir) int {
		return cmp.Or(cmp.Compare(len(b.path), len(a.path)), cmp.Compare(a.name, b.name))
	})
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for at := 0; ; {
		slash := strings.IndexByte(text[at:], '/')
		if slash < 0 {
			out.WriteString(text[copied:])
			return out.String()
		}
		at += slash
		i := slices.IndexFunc(present, func(d namedDir) bool {
			rest, ok := strings.CutPrefix(text[at:], d.path)
			return ok && endsName(rest)
		})
		if i < 0 || !startsPath(text[:at]) {
			at++
			continue
		}
		out.WriteString(text[copied:at])
		out.WriteString("{{" + present[i].name + "}}")
		at += len(present[i].path)
		copied = at
	}
}

// startsPath reports whether a slash after before is the first byte of a path.
func startsPath(before string) bool {
	if r, _ := utf8.DecodeLastRuneInString(before); r != '/' && r != '.' && !inName(r) {
		return true
	}
	return leadIn().MatchString(before[max(0, len(before)-lookAround):])
}

// endsName reports whether a file name ends where rest begins. Dots end a
// sentence, unless more of a name follows them.
func endsName(rest string) bool {
	after := strings.TrimLeft(rest[:min(len(rest), lookAround)], ".")
	r, _ := utf8.DecodeRuneInString(after)
	return !inName(r) && (r != '/' || rest[0] == '/')
}

func inName(r rune) bool {
	return r == '_' || r == '-' || r == '~' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}
