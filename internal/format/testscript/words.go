package testscript

import (
	"errors"
	"os"
	"regexp"
	"strings"
)

const (
	blanks   = " \t\r"
	wordEnds = blanks + "#"
)

// splitWords returns a line's words without their quotes, and the offset at which the last one
// ends. Text outside quotes goes through expand, whose result is never split.
func splitWords(line string, expand func(string) string) (words []string, end int, err error) {
	for rest := strings.TrimLeft(line, blanks); rest != "" && rest[0] != '#'; rest = strings.TrimLeft(rest, blanks) {
		var word strings.Builder
		for rest != "" && strings.IndexByte(wordEnds, rest[0]) < 0 {
			if rest[0] != '\'' {
				n := strings.IndexAny(rest, wordEnds+"'")
				if n < 0 {
					n = len(rest)
				}
				word.WriteString(expand(rest[:n]))
				rest = rest[n:]
				continue
			}
			quoted, after, closed := strings.Cut(rest[1:], "'")
			if !closed {
				return nil, len(line), errors.New("a quote is not closed; inside quotes, write '' for one")
			}
			word.WriteString(quoted)
			if rest = after; strings.HasPrefix(rest, "'") {
				word.WriteByte('\'')
			}
		}
		words, end = append(words, word.String()), len(line)-len(rest)
	}
	return words, end, nil
}

// expand replaces $NAME, ${NAME} and ${NAME@R}, which is the value as a regular expression.
func (s *state) expand(text string) string {
	return os.Expand(text, func(name string) string {
		name, asPattern := strings.CutSuffix(name, "@R")
		value, _ := s.w.LookupEnv(name)
		if asPattern {
			return regexp.QuoteMeta(value)
		}
		return value
	})
}
