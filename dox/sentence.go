package dox

import (
	"slices"
	"strings"
	"unicode"
)

// Sentence turns the name of a Go test, with any subtests, into a sentence.
//
// Words end at underscores, slashes and changes of case. Initialisms, numbers
// and file names stay whole. What precedes the first underscore of the test
// function's name is taken for the name of a function, and is not split.
func Sentence(name string) string {
	name, label := cutKind(name)
	name = strings.TrimLeft(name, "_")
	text := make([]rune, 0, 96)
	if end := strings.IndexAny(name, "_/"); end > 0 && name[end] == '_' {
		text, name = append(text, []rune(name[:end])...), name[end:]
		text[0] = unicode.ToUpper(text[0])
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '/' }) {
		text = appendWords(text, []rune(part))
	}
	return strings.TrimSpace(label + string(text))
}

// cutKind takes the prefix from a test's name, and gives the label for its kind.
func cutKind(name string) (rest, label string) {
	for _, kind := range [...]struct{ prefix, label string }{
		{"Test", ""}, {"Fuzz", "[fuzz] "}, {"Example", "[example] "}, {"Benchmark", "[benchmark] "},
	} {
		if rest, ok := strings.CutPrefix(name, kind.prefix); ok {
			return rest, kind.label
		}
	}
	return name, ""
}

// appendWords appends the words of a part of the name that has no separator.
func appendWords(text, part []rune) []rune {
	whole := isFileName(part)
	for len(part) > 0 {
		n := len(part)
		if !whole {
			n = mixedCaseWord(part)
		}
		plain := n == 0
		if plain {
			n = wordLength(part)
		}
		first := len(text) == 0
		if !first {
			text = append(text, ' ')
		}
		text = append(text, part[:n]...)
		if word := text[len(text)-n:]; plain {
			uncapitalise(word)
			if first {
				word[0] = unicode.ToUpper(word[0])
			}
		}
		part = part[n:]
	}
	return text
}

// at is the rune at i, or 0 outside text.
func at(text []rune, i int) rune {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// isSmall is true of lower case, of scripts with no case, and of combining accents.
func isSmall(r rune) bool {
	if r <= unicode.MaxASCII {
		return 'a' <= r && r <= 'z'
	}
	return unicode.IsLetter(r) && !unicode.IsUpper(r) || unicode.IsMark(r)
}

func isAlphanumeric(r rune) bool { return isSmall(r) || unicode.IsUpper(r) || unicode.IsDigit(r) }

// isFileName reports whether part has a dot and then a letter, as "go1.mod" and "os.Open" do.
func isFileName(part []rune) bool {
	for i, r := range part {
		if r == '.' && unicode.IsLetter(at(part, i+1)) {
			return true
		}
	}
	return false
}

// mixedCaseWord gives the length of the word that starts text, if it is one that
// no rule could tell from two words, or else 0.
func mixedCaseWord(text []rune) int {
	for _, word := range [...]string{
		"NaN", "KiB", "MiB", "GiB", "TiB", "OAuth", "ETag", "IPsec", "gRPC", "iOS", "macOS", "SQLite",
	} {
		n := len(word)
		if n > len(text) || text[0] != rune(word[0]) || text[1] != rune(word[1]) || string(text[:n]) != word {
			continue
		}
		if at(text, n) == 's' {
			n++
		}
		for unicode.IsDigit(at(text, n)) {
			n++
		}
		if n == len(text) || unicode.IsUpper(text[n]) {
			return n
		}
	}
	return 0
}

// wordLength gives the length of the word that starts text. Punctuation ends no word.
func wordLength(text []rune) int {
	start := 0 // of the latest run of letters and digits
	for i := 1; i < len(text); i++ {
		if !isAlphanumeric(text[i-1]) {
			start = i
		} else if startsWord(text[start:], i-start) {
			return i
		}
	}
	return len(text)
}

// startsWord reports whether a new word starts at i, given that one starts at 0.
func startsWord(text []rune, i int) bool {
	previous, next := text[i-1], at(text, i+1)
	switch {
	case isSmall(text[i]):
		return false
	case text[0] == '0' && text[1] == 'x': // a hexadecimal number runs as far as its digits
		return unicode.IsUpper(text[i]) && (text[i] > 'F' || isSmall(next) && next > 'f')
	case unicode.IsDigit(text[i]):
		return isSmall(previous) && startsNumber(text, i)
	case !unicode.IsUpper(text[i]):
		return false
	case isSmall(previous):
		return true
	case unicode.IsDigit(previous):
		// Capitals and digits run together, as in "AES256SHA384".
		return isSmall(next) || slices.ContainsFunc(text[:i], isSmall)
	}
	// The last of several capitals starts a word, unless what follows is a suffix.
	return isSmall(next) && !isPlural(text, i+1) && !isVersion(text, i+1)
}

// startsNumber reports whether the digit at i, after a small letter, is a word
// of its own as in "Int32", and not part of "x86", "1h30m", "IPv6" or "ab12cd".
func startsNumber(text []rune, i int) bool {
	if i == 1 || unicode.IsDigit(text[0]) || isVersion(text, i-1) && unicode.IsUpper(text[1]) {
		return false
	}
	end := i
	for unicode.IsDigit(at(text, end)) {
		end++
	}
	return !slices.ContainsFunc(text[:i], unicode.IsDigit) && (unicode.IsUpper(text[0]) || !isSmall(at(text, end)))
}

// isVersion reports whether i is at the v of something like "IPv6".
func isVersion(text []rune, i int) bool { return text[i] == 'v' && unicode.IsDigit(at(text, i+1)) }

// isPlural reports whether i is at the s of something like "URLs". After an
// initialism, "Is" and "As" are more often words, as in "JSONIsValid".
func isPlural(text []rune, i int) bool {
	if text[i] != 's' || isSmall(at(text, i+1)) {
		return false
	}
	if last := text[i-1]; last != 'I' && last != 'A' || i == 2 {
		return true
	}
	return slices.Contains([]string{"API", "ABI", "CLI", "GUI", "URI", "DFA", "NFA", "SHA"}, string(text[i-3:i]))
}

// uncapitalise lowers each capital of word that is not part of an initialism.
func uncapitalise(word []rune) {
	for i, r := range word {
		if unicode.IsUpper(r) && !isAlphanumeric(at(word, i-1)) {
			if next := at(word, i+1); !unicode.IsUpper(next) && !unicode.IsDigit(next) {
				word[i] = unicode.ToLower(r)
			}
		}
	}
}
