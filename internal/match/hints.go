package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const (
	maxCandidates = 200_000 // lines that are weighed as the nearest
	maxWeighed    = 400     // bytes of each
	maxHinted     = 1 << 16 // bytes of two lines that are tried in other spellings
	minLikeness   = 0.4

	escapeCodes = `\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])`
)

func hint(format string, args ...any) []event.Note {
	return []event.Note{phrase.Hintf(format, args...)}
}

func (m *matcher) piecesOf(w *wanted) []piece {
	if w.template == nil {
		return []piece{{text: w.text}}
	}
	return m.bind(w.template).pieces
}

// nearest returns the line within s, and not taken, that is most like w, or -1
// if none is much like it. Likeness is the share of adjacent bytes in common.
func (m *matcher) nearest(w *wanted, s span, taken []bool) int {
	pairAt := func(text string, at int) uint16 { return uint16(text[at]|0x20)<<8 | uint16(text[at+1]|0x20) }
	// seen is 0 for a pair that w lacks, else 2 + the last line that had it.
	seen, size, holes := new([1 << 16]int32), 0, false
	for _, p := range m.piecesOf(w) {
		holes = holes || p.isHole()
		for at := 0; at+1 < min(len(p.text), maxWeighed); at++ {
			if pair := pairAt(p.text, at); seen[pair] == 0 {
				seen[pair] = 1
				size++
			}
		}
	}
	// What else a line holds counts for little where w leaves room for it.
	surplusWeight := 0.5
	if holes || m.partial {
		surplusWeight = 0.02
	}
	best, bestLikeness := -1, minLikeness
	for j, weighed := s.from, 0; j < s.to && weighed < maxCandidates && m.spend(1); j++ {
		if taken != nil && taken[j] {
			continue
		}
		weighed++
		line := m.out.line(j)
		line = m.stripEscapes(line[:min(len(line), maxWeighed)])
		common := 0
		for at := 0; at+1 < len(line); at++ {
			if pair := pairAt(line, at); seen[pair] != 0 && seen[pair] != int32(j+2) {
				seen[pair] = int32(j + 2)
				common++
			}
		}
		surplus := min(max(len(line)-1-common, 0), 2*size)
		if likeness := float64(common) / (float64(max(size, 1)) + surplusWeight*float64(surplus)); likeness > bestLikeness {
			best, bestLikeness = j, likeness
		}
	}
	return best
}

func (m *matcher) stripEscapes(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	re, _ := m.scope.Library.Regexp(escapeCodes)
	return re.ReplaceAllLiteralString(line, "")
}

// compare names what keeps w from matching line j, if that is easy to miss.
func (m *matcher) compare(w *wanted, j int) []event.Note {
	if m.matchText(w, j, false) {
		if m.endsAgree(w, j) {
			return nil
		}
		if w.newline {
			return hint("only the final newline differs: the output has none")
		}
		return hint("only the final newline differs: the output has one, and the expectation does not")
	}
	if m.Strict && strings.TrimSpace(w.text) == ellipsis {
		return hint("with strict = True, ... stands for lines only if no whitespace is left round it")
	}
	pieces, line := m.piecesOf(w), m.out.line(j)
	size := len(line)
	for _, p := range pieces {
		size += len(p.text)
	}
	if size > maxHinted || w.template != nil && m.bind(w.template).impossible {
		return nil
	}
	// fits reports whether line matches w, with w's texts respelt and all set between before and after.
	fits := func(line, before, after string, respell func(string) string) bool {
		respelt := slices.Clone(pieces)
		for i, p := range respelt {
			if !p.isHole() {
				respelt[i] = piece{expr: &fragment{source: respell(p.text)}}
			}
		}
		p := assemble(respelt)
		p.source = before + p.source + after
		return p.repeats == nil && p.compile(m.scope.Library, !m.partial) == nil && p.find(line, 0) != nil
	}
	asIs := regexp.QuoteMeta
	anySpace := func(text string) string {
		words := strings.Fields("." + text + ".")
		for i := range words {
			words[i] = asIs(words[i])
		}
		joined := strings.Join(words, `[\s\pZ]+`)
		return joined[len(`\.`) : len(joined)-len(`\.`)]
	}
	plain := m.stripEscapes(line)
	if !m.Strict {
		plain = strings.TrimSpace(plain)
	}
	switch {
	case plain != line && fits(plain, "", "", asIs):
		return hint("the line differs only in escape codes; strip_ansi() removes them")
	case fits(line, `\x{FEFF}`, "", asIs):
		return hint("the line differs only in its byte order mark")
	case m.Strict && (fits(line, "", `\r`, asIs) || fits(line+"\r", "", "", asIs)):
		return hint("only the line ends differ: one is CRLF and the other LF")
	case !m.quotedSpace && !m.Strict && fits(line, "", "", anySpace):
		if strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) }) {
			return hint(`the line differs only in inner whitespace; {{[\s\pZ]+}} matches any run of it`)
		}
		return hint(`the line differs only in inner whitespace; {{\s+}} matches any run of it`)
	case (m.Strict || m.quotedSpace) && fits(" "+line+" ", `\s*`, `\s*`, anySpace):
		return hint("the line differs only in whitespace")
	case fits(line, "(?i:", ")", asIs):
		return hint("the line differs only in case")
	case !m.partial && fits(line, ".*", ".*", asIs) && m.Mode != Exact:
		return hint("it matches only part of line %d; mode = %q allows that", m.out.number(j), Contains)
	}
	return nil
}

// meanings gives the values that the names in w stood for.
func (m *matcher) meanings(w *wanted) (notes []event.Note) {
	if w.template == nil {
		return nil
	}
	add := func(name, value string) {
		note := event.Note{Label: "where", Text: fmt.Sprintf("{{%s}} is %q", name, shorten(value))}
		if len(notes) < sampleLines && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, name := range w.template.needs {
		if value, known := m.values[name]; known {
			add(name, value)
		}
	}
	for _, name := range w.template.shown {
		value, _ := m.scope.lookup(name)
		add(name, value)
	}
	return notes
}
