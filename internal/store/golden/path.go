// Package golden names golden files and turns values into the text that they hold.
package golden

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// These are part of a stored format. A change orphans users' golden files.
const (
	extension = ".golden"
	wholeFile = "script" // in place of a test's name, when the file is the case
	// With "@" and the extension, a part and a name make 100 bytes.
	maxPart   = 60
	maxName   = 32
	hashBytes = 10
)

// Path returns the slash path, from the project root, of the default golden file
// for the value called name (which may be empty) in case c:
//
//	DIR/testdata/golden/SCRIPT/TEST[/ROW][@NAME].golden
//
// SCRIPT is the case file's name without ".star", or its whole name and "@" if it
// has another ending. TEST is "script" when the whole file is the case. No file
// lies directly in testdata/golden, where other tools keep theirs.
//
// Each part is encoded on its own and has one spelling. So a path can be checked
// for being one of these, and read back to its script, test and row; a part that
// was shortened is recognised by encoding the candidates.
func Path(c event.Case, name string) string {
	dir, file := path.Split(c.File)
	script := encode(file, maxPart) + "@"
	if stem, ok := strings.CutSuffix(file, ".star"); ok && stem != "" {
		script = encode(stem, maxPart)
	}
	leaf := wholeFile
	if c.Name != "" { // it starts with "test_"
		leaf = encode(c.Name, maxPart)
	}
	if c.Row != "" {
		leaf += "/" + encode(c.Row, maxPart)
	}
	if name != "" {
		leaf += "@" + encode(name, maxName)
	}
	return path.Join(dir, Dir, script, leaf+extension)
}

// encode spells text as a portable file name of at most limit ASCII bytes.
// Different texts get names that differ even when case is ignored:
//
//   - letters, digits, "_", "-" and "." stand for themselves, "+" for a space,
//     "," for a slash and %xx for any other byte;
//   - capitals add "=" and a hexadecimal mask, whose lowest bit is the first byte;
//   - a name that is too long is cut, and ends in "==" and a hash of the text.
func encode(text string, limit int) string {
	var out []byte
	var capitals uint64
	cut := 0
	for i := 0; i < len(text) && len(out) <= limit; i++ {
		switch b := text[i]; {
		case b == ' ':
			out = append(out, '+')
		case b == '/':
			out = append(out, ',')
		case !standsForItself(text, i):
			out = fmt.Appendf(out, "%%%02x", b)
		default:
			if 'A' <= b && b <= 'Z' {
				capitals |= 1 << i
			}
			out = append(out, b)
		}
		if len(out) <= limit-len("==")-2*hashBytes {
			cut = len(out)
		}
	}
	if capitals != 0 {
		out = fmt.Appendf(out, "=%x", capitals)
	}
	if len(out) > limit {
		sum := sha256.Sum256([]byte(text))
		out = fmt.Appendf(out[:cut], "==%x", sum[:hashBytes])
	}
	return string(out)
}

// standsForItself reports whether the byte at i needs no escape.
func standsForItself(text string, i int) bool {
	switch b := text[i]; {
	case b == '.':
		// Not hidden, not dropped by Windows, and no directory named like a golden file.
		return i > 0 && i < len(text)-1 && !strings.EqualFold(text[i:], extension)
	case i == 0 && windowsDevice().MatchString(text):
		return false
	default:
		return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '-'
	}
}

// windowsDevice matches the names that Windows reserves, as it does with any extension.
var windowsDevice = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// IsScript reports whether a real path under root may be a script, which no golden value may overwrite.
func IsScript(root, path string) bool {
	return strings.HasSuffix(path, ".star") && !strings.Contains(strings.TrimPrefix(path, root), "/testdata/")
}
