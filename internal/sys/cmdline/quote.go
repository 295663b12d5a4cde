package cmdline

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns an argument as one would type it in a shell, quoted only if
// it must be. Control characters and invalid bytes take the form $'...', so
// the result is always one printable line.
func Quote(word string) string {
	switch {
	case !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }):
		return dollarQuote(word)
	case isPlain(word):
		return word
	case strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join returns a command as one would type it in a shell. Beyond what Quote
// does, it quotes a first word that a shell would not take for a program.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
		if i == 0 && quoted[i] == word && isSyntaxWhenFirst(word) {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// isPlain reports whether sh, bash and zsh all leave a printable word alone.
func isPlain(word string) bool {
	for i, c := range []byte(word) {
		switch {
		case c >= utf8.RuneSelf, unicode.IsLetter(rune(c)), unicode.IsDigit(rune(c)):
		case strings.IndexByte("_-+.,/:@%", c) >= 0:
		case i > 0 && (c == '=' || c == '#'):
		case i > 0 && c == '~' && word[i-1] != '=' && word[i-1] != ':':
		default:
			return false
		}
	}
	return word != ""
}

func isSyntaxWhenFirst(word string) bool {
	_, assigns := assignment(strings.Replace(word, "+=", "=", 1))
	return assigns || syntax.IsKeyword(word) || word[0] == '%' // a job, to bash
}

func dollarQuote(word string) string {
	const escaped, letters = "\n\t\r\\'", `ntr\'`
	var out strings.Builder
	out.WriteString("$'")
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		switch i := strings.IndexRune(escaped, r); {
		case i >= 0:
			out.WriteByte('\\')
			out.WriteByte(letters[i])
		case unicode.IsPrint(r) && (r != utf8.RuneError || size > 1):
			out.WriteString(word[:size])
		default:
			format := `\x%02x`
			// Shells differ on whether a third hexadecimal digit belongs to \x.
			if size < len(word) && strings.IndexByte("0123456789abcdefABCDEF", word[size]) >= 0 {
				format = `\%03o`
			}
			for _, c := range []byte(word[:size]) {
				fmt.Fprintf(&out, format, c)
			}
		}
		word = word[size:]
	}
	out.WriteByte('\'')
	return out.String()
}
