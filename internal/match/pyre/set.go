package pyre

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A set is characters, as ranges that include both ends.
type set []span

type span struct{ lo, hi rune }

// IsSpace reports whether Python takes r for white space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

var (
	unicodeDigits = lazySet(`\p{Nd}`)
	unicodeSpaces = lazySet(`[\t-\r\x1c-\x1f\x85\pZ]`)
	unicodeWords  = lazySet(`[_\pL\pN]`)
)

// lazySet gives the set of a class in Go's syntax, which is parsed at first use.
func lazySet(class string) func() set {
	return sync.OnceValue(func() (s set) {
		parsed, _ := syntax.Parse(class, syntax.Perl) // the classes above are valid
		for ends := range slices.Chunk(parsed.Rune, 2) {
			s = append(s, span{ends[0], ends[1]})
		}
		return s
	})
}

// category returns the set that \d, \s or \w stands for, or with a capital, its opposite.
func (p *parser) category(letter rune) (s set) {
	ascii := p.flags&asciiOnly != 0
	small := ascii || p.highest < utf8.RuneSelf
	switch lower := unicode.ToLower(letter); {
	case lower == 'd' && small:
		s = set{{'0', '9'}}
	case lower == 'd':
		s = unicodeDigits()
	case lower == 's' && ascii:
		s = set{{'\t', '\r'}, {' ', ' '}}
	case lower == 's':
		s = unicodeSpaces()
	case small:
		s = set{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	default:
		s = unicodeWords()
	}
	if unicode.IsUpper(letter) {
		return s.complement()
	}
	return s
}

// merged returns s in order, with no ranges that touch.
func (s set) merged() (out set) {
	s = slices.Clone(s)
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	for _, r := range s {
		if last := len(out) - 1; last >= 0 && r.lo <= out[last].hi+1 {
			out[last].hi = max(out[last].hi, r.hi)
		} else {
			out = append(out, r)
		}
	}
	return out
}

func (s set) complement() (out set) {
	next := rune(0)
	for _, r := range s.merged() {
		if r.lo > next {
			out = append(out, span{next, r.lo - 1})
		}
		next = r.hi + 1
	}
	if next <= utf8.MaxRune {
		out = append(out, span{next, utf8.MaxRune})
	}
	return out
}

// cased returns the characters that the range lo-hi matches under the present flags.
func (p *parser) cased(lo, hi rune) set {
	s := set{{lo, hi}}
	if p.flags&ignoreCase == 0 {
		return s
	}
	limit := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	if p.flags&asciiOnly != 0 {
		limit = 'z'
	}
	add := func(r rune) {
		if r <= limit {
			s = append(s, span{r, r})
		}
	}
	const everyI = "iIİı" // one letter to Python, though not to Unicode's folding
	for r := lo; r <= min(hi, limit); r++ {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			add(other)
		}
		if strings.ContainsRune(everyI, r) {
			for _, other := range everyI {
				add(other)
			}
		}
	}
	return s
}

// spell writes s as a class, less the characters that no line can hold.
func (p *parser) spell(s set) string {
	if len(s) == 1 && s[0].lo == s[0].hi {
		return string(appendChar(nil, s[0].lo))
	}
	text := []byte{'['}
	for _, r := range s.merged() {
		if r.lo <= p.highest {
			text = appendChar(append(appendChar(text, r.lo), '-'), min(r.hi, p.highest))
		}
	}
	if len(text) == 1 {
		return `[^\x{0}-\x{10ffff}]`
	}
	return string(append(text, ']'))
}

func appendChar(text []byte, r rune) []byte {
	if isLetter(r) || isDigit(r) {
		return append(text, byte(r))
	}
	return append(strconv.AppendInt(append(text, `\x{`...), int64(r), 16), '}')
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
