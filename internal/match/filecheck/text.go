package filecheck

import "strings"

func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isName(b byte) bool   { return isLetter(b) || isDigit(b) || b == '_' }

// isWord reports whether b can be part of a prefix or a suffix.
func isWord(b byte) bool { return isName(b) || b == '-' }

// leading counts the bytes at the start of text that are of a class.
func leading(text string, class func(byte) bool) int {
	n := 0
	for n < len(text) && class(text[n]) {
		n++
	}
	return n
}

func trimBlanks(text string) string { return text[leading(text, isBlank):] }

// consume removes prefix from *text if it is there.
func consume(text *string, prefix string) (found bool) {
	*text, found = strings.CutPrefix(*text, prefix)
	return found
}

// canonical turns CRLF into LF and, unless strict, each run of spaces and tabs
// into one space. Every line keeps its number.
func canonical(text string, strict bool) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strict || !strings.Contains(text, "\t") && !strings.Contains(text, "  ") {
		return text
	}
	out, n, afterBlank := make([]byte, len(text)), 0, false
	for i := range len(text) {
		b := text[i]
		blank := isBlank(b)
		if blank {
			b = ' '
		}
		if out[n] = b; !blank || !afterBlank {
			n++
		}
		afterBlank = blank
	}
	return string(out[:n])
}

// originalOffset finds in line the byte that is at offset in its canonical form.
func originalOffset(line string, offset int, strict bool) int {
	i := 0
	for ; offset > 0 && i < len(line); offset-- {
		if strict {
			i++
		} else {
			i += max(1, leading(line[i:], isBlank))
		}
	}
	return i
}

// lineBreaks counts line ends as NEXT and SAME do: LF, CR, or one of each.
func lineBreaks(text string) (n int) {
	for i := 0; i < len(text); i++ {
		if b := text[i]; b == '\n' || b == '\r' {
			if n++; i+1 < len(text) && text[i+1] == '\n'+'\r'-b {
				i++
			}
		}
	}
	return n
}
