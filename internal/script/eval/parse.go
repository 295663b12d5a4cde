package eval

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// longLiteral is the length from which parse hides a literal's body from the scanner.
const longLiteral = 4 << 10

// parse parses text, whose line ends are "\n". Starlark's scanner takes a literal
// rune by rune, which for a long expectation costs more than checking it. So the
// body of such a literal is blanked out first, and put back in the tree.
func parse(name, text string) (*syntax.File, error) {
	bodies := longBodies(text)
	if bodies == nil {
		return Dialect().Parse(name, text, 0)
	}
	var blanked strings.Builder
	bodyByLine := map[int32][2]int{} // by the line on which the body starts; no two start on one line
	done, line := 0, 1
	for _, at := range bodies {
		before, body := text[done:at[0]], text[at[0]:at[1]]
		line += strings.Count(before, "\n")
		lines := strings.Count(body, "\n")
		blanked.WriteString(before + strings.Repeat("\n", lines))
		blanked.WriteString(strings.Repeat(" ", utf8.RuneCountInString(body[strings.LastIndexByte(body, '\n')+1:])))
		bodyByLine[int32(line)], done, line = at, at[1], line+lines
	}
	file, err := Dialect().Parse(name, blanked.String()+text[done:], 0)
	if err != nil {
		return nil, err
	}
	if _, tooDeep := nestedTooDeep(file); tooDeep {
		return file, nil // to be refused, and not walked
	}
	for literal := range nodesIn[*syntax.Literal](file) {
		if at, found := bodyByLine[literal.TokenPos.Line]; found {
			if opening, _, spans := strings.Cut(literal.Raw, "\n"); spans {
				literal.Raw, literal.Value = text[at[0]-len(opening):at[1]+len(`"""`)], text[at[0]:at[1]]
			}
		}
	}
	return file, nil
}

// longBodies returns the byte ranges of the bodies of long triple-quoted literals that have several lines
// and no escape sequences.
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
		end := findCloser(text, start, closer)
		if end < 0 {
			return bodies
		}
		body := text[start:end]
		// An r that ends a keyword, as in or"""...""", is no prefix. Missing a real prefix only costs time.
		raw := strings.HasSuffix(text[:at], "r") && (at < 2 || !unicode.IsLetter(rune(text[at-2])))
		if len(closer) == 3 && len(body) >= longLiteral && strings.Contains(body, "\n") &&
			(raw || !strings.Contains(body, `\`)) {
			bodies = append(bodies, [2]int{start, end})
		}
		at = end + len(closer)
	}
}

// findCloser returns where closer ends the comment or literal whose body begins at start, or -1.
func findCloser(text string, start int, closer string) int {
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
