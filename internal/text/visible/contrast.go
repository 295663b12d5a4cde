package visible

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Difference is a line that was wanted and did not come, or the reverse.
type Difference struct {
	Text string
	// Other is the line to tell it from. With none, it is the same as Text.
	Other string
}

// A Contrasted line is split round the part in which it differs from the other.
type Contrasted struct {
	Before, Differing, After string
}

func (c Contrasted) String() string { return c.Before + c.Differing + c.After }

// trailingSpace stands for a space at the end of a line.
const trailingSpace = "·"

// Contrast shows lines so that those that differ look different. Beyond what
// Escape does, it marks trailing spaces, spells out unusual spaces and text that
// is not in Unicode's composed form, and shows a long line round its first
// difference.
//
// If an escape could be taken for another line's text, every real backslash is
// doubled, and doubled is true. Otherwise they are left alone, so that patterns stay readable.
func Contrast(lines []Difference) (shown []Contrasted, doubled bool) {
	views := make([]view, len(lines))
	shown = make([]Contrasted, len(lines))
	sources := make(map[string]string, len(lines))
	for i, l := range lines {
		v := newView(l.Text, l.Other)
		views[i], shown[i] = v, v.render(false)
		look, source := shown[i].String(), l.Text[v.start:v.end]
		if earlier, ok := sources[look]; ok && earlier != source || v.escapeIsAmbiguous(l.Other) {
			doubled = true
		}
		sources[look] = source
	}
	if doubled {
		for i, v := range views {
			shown[i] = v.render(true)
		}
	}
	return shown, doubled
}

// A view is the part of a line to show. Its numbers are offsets in text.
type view struct {
	text       string
	start, end int  // the window
	from, to   int  // what differs from the other line
	trailing   int  // where the trailing spaces begin
	lookalike  bool // what differs may be drawn just as in the other line
}

func newView(text, other string) view {
	v := view{text: text, end: len(text), trailing: len(strings.TrimRight(text, " "))}
	if text != other {
		prefix, suffix := commonEnds(text, other)
		v.from, v.to = prefix, len(text)-suffix
		v.lookalike = lookalike(text[prefix:v.to], other[prefix:len(other)-suffix])
	}
	if max(len(text), len(other)) > windowBytes {
		v.start, v.end = window(text, v.from)
	}
	return v
}

// commonEnds gives the lengths of the whole characters that a and b share at each end.
func commonEnds(a, b string) (prefix, suffix int) {
	shorter := min(len(a), len(b))
	for prefix < shorter && a[prefix] == b[prefix] {
		prefix++
	}
	prefix = min(RuneStart(a, prefix), RuneStart(b, prefix))
	for suffix < shorter-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	for suffix > 0 && !utf8.RuneStart(a[len(a)-suffix]) {
		suffix--
	}
	return prefix, suffix
}

// lookalike reports whether a and b differ only in characters that fonts may
// draw alike, such as a Latin and a Cyrillic "a", or two kinds of hyphen.
func lookalike(a, b string) bool {
	if len(a) > windowBytes || len(b) > windowBytes {
		return false
	}
	if norm.NFKC.String(a) == norm.NFKC.String(b) {
		return true
	}
	return slices.EqualFunc([]rune(a), []rune(b), func(x, y rune) bool {
		low, high := min(x, y), max(x, y)
		letters := unicode.IsLetter(low) && unicode.In(high, unicode.Cyrillic, unicode.Greek)
		marks := unicode.IsPunct(low) && (unicode.IsPunct(high) || high == '−')
		return x == y || low < utf8.RuneSelf && high >= utf8.RuneSelf && (letters || marks)
	})
}

// escapeIsAmbiguous reports whether the escape for the first differing character equals the other line's text there.
func (v view) escapeIsAmbiguous(other string) bool {
	if v.from == v.to {
		return false
	}
	char := v.text[v.from:skipRunes(v.text, v.from, 1)]
	shown := v.show(v.from, char, false)
	return shown != char && strings.HasPrefix(other[v.from:], shown)
}

func (v view) render(doubled bool) Contrasted {
	var before, differing, after strings.Builder
	before.WriteString(gap(v.start))
	for i := v.start; i < v.end; {
		char := v.text[i:skipRunes(v.text, i, 1)]
		part := &after
		if i < v.from {
			part = &before
		} else if i < v.to {
			part = &differing
		}
		part.WriteString(v.show(i, char, doubled))
		i += len(char)
	}
	after.WriteString(gap(len(v.text) - v.end))
	return Contrasted{before.String(), differing.String(), after.String()}
}

// show gives what stands for the character at offset i.
func (v view) show(i int, char string, doubled bool) string {
	r, size := utf8.DecodeRuneInString(char)
	switch {
	case i >= v.trailing:
		return trailingSpace
	case doubled && r == '\\':
		return `\\`
	case hidden(r, size):
		return spell(char)
	case r < utf8.RuneSelf:
		return char
	case !unicode.IsPrint(r), unicode.Is(unicode.Variation_Selector, r), r == '\u2800', // a blank Braille cell
		doubled && char == trailingSpace,
		v.lookalike && v.from <= i && i < v.to,
		!v.composed(i, size):
		return spell(char)
	}
	return char
}

// composed reports whether the character at i stays as it is in normal form C.
func (v view) composed(i, size int) bool {
	start := max(norm.NFC.LastBoundary([]byte(v.text[v.start:i])), 0) + v.start
	if norm.NFC.PropertiesString(v.text[i:]).BoundaryBefore() {
		start = i
	}
	return norm.NFC.IsNormalString(v.text[start : i+size])
}
