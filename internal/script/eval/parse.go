package eval

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// longLiteral is the length from which a literal is worth keeping from the scanner.
const longLiteral = 4 << 10

// parse parses text, whose line ends are "\n". Starlark's scanner takes a literal
// rune by rune, which for a long expectation costs more than checking it. So the
// body of such a literal is blanked out first, and put back in the tree.
func parse(name, text string) (*syntax.File, error) {
	bodies := longBodies(text)
	if bodies == nil {
		return dialect().Parse(name, text, 0)
	}
	var blanked strings.Builder
	byLine := map[int32]string{} // where a body has a line end, no other starts on its first line after it
	done, line := 0, 1
	for _, at := range bodies {
		before, body := text[done:at[0]], text[at[0]:at[1]]
		line += strings.Count(before, "\n")
		lines := strings.Count(body, "\n")
		blanked.WriteString(before + strings.Repeat("\n", lines))
		blanked.WriteString(strings.Repeat(" ", utf8.RuneCountInString(body[strings.LastIndexByte(body, '\n')+1:])))
		byLine[int32(line)], done, line = body, at[1], line+lines
	}
	file, err := dialect().Parse(name, blanked.String()+text[done:], 0)
	if err != nil {
		return nil, err
	}
	if _, tooDeep := nestedTooDeep(file); tooDeep {
		return file, nil // to be refused, and not walked
	}
	for literal := range nodesIn[*syntax.Literal](file) {
		if body := byLine[literal.TokenPos.Line]; body != "" {
			if opening, _, spans := strings.Cut(literal.Raw, "\n"); spans {
				literal.Raw, literal.Value = opening+body+opening[len(opening)-3:], body
			}
		}
	}
	return file, nil
}

// longBodies finds the bodies of long triple-quoted literals that have several
// lines and mean just what they spell.
func longBodies(text string) (bodies [][2]int) {
	if len(text) < longLiteral {
		return nil
	}
	for at := 0; ; {
		next := strings.IndexAny(text[at:], `#"'`)
		if next < 0 {
			return bodies
		}
		at += next
		closer := text[at : at+1]
		if triple := closer + closer + closer; closer == "#" {
			closer = "\n"
		} else if strings.HasPrefix(text[at:], triple) {
			closer = triple
		}
		start := at + len(closer)
		end := closing(text, start, closer)
		if end < 0 {
			return bodies
		}
		body := text[start:end]
		// An r that ends a keyword, as in or"""...""", is no prefix; it only costs the shortcut to miss a real one.
		raw := strings.HasSuffix(text[:at], "r") && (at < 2 || !unicode.IsLetter(rune(text[at-2])))
		if len(closer) == 3 && len(body) >= longLiteral && strings.Contains(body, "\n") && (raw || !strings.Contains(body, `\`)) {
			bodies = append(bodies, [2]int{start, end})
		}
		at = end + len(closer)
	}
}

// closing returns where closer ends the comment or literal whose body begins at start, or -1.
func closing(text string, start int, closer string) int {
	for from := start; ; from++ {
		next := strings.Index(text[from:], closer)
		if next < 0 {
			return -1
		}
		from += next
		backslashes := from - start - len(strings.TrimRight(text[start:from], `\`))
		if closer == "\n" || backslashes%2 == 0 {
			return from
		}
	}
}
