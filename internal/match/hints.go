package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const (
	maxCandidates = 200_000 // lines that are compared in search of the nearest
	maxCompared   = 400     // bytes of each
	maxHinted     = 1 << 16 // bytes of two lines that are tried in other spellings
)

func (m *matcher) piecesOf(w *wanted) []piece {
	if w.template == nil {
		return []piece{{text: w.text}}
	}
	return m.bind(w.template).pieces
}

// nearest returns the line within s, and not taken, that is most like w, or -1 if none is much like it.
func (m *matcher) nearest(w *wanted, s span, taken []bool) int {
	var fixed []string
	partial := m.partial
	for _, p := range m.piecesOf(w) {
		fixed, partial = append(fixed, p.text[:min(len(p.text), maxCompared)]), partial || p.isHole()
	}
	return explain.Nearest(fixed, partial, explain.Similar, func(yield func(int, string) bool) {
		for j, count := s.From, 0; j < s.To && count < maxCandidates && m.spend(1); j++ {
			if taken != nil && taken[j] {
				continue
			}
			count++
			if line := m.out.line(j); !yield(j, line[:min(len(line), maxCompared)]) {
				return
			}
		}
	})
}

// hintDifference returns a hint that names what keeps w from matching line j, if that is easy to miss.
func (m *matcher) hintDifference(w *wanted, j int) []event.Note {
	if m.matchText(w, j, false) {
		if m.newlineMatches(w, j) {
			return nil
		}
		if w.newline {
			return phrase.Hints("only the final newline differs: the output has none")
		}
		return phrase.Hints("only the final newline differs: the output has one, and the expectation does not")
	}
	if m.Strict && strings.TrimSpace(w.text) == ellipsis {
		return phrase.Hints("with strict = True, ... stands for lines only if no whitespace is left round it")
	}
	pieces, line := m.piecesOf(w), m.out.line(j)
	size := len(line)
	for _, p := range pieces {
		size += len(p.text)
	}
	if size > maxHinted || w.template != nil && m.bind(w.template).impossible {
		return nil
	}
	// fits reports whether line matches w, with each text of w passed through respell, between before and after.
	fits := func(line, before, after string, respell func(string) string) bool {
		respelt := slices.Clone(pieces)
		for i, p := range respelt {
			if !p.isHole() {
				respelt[i] = piece{expr: &fragment{source: respell(p.text)}}
			}
		}
		p := assemble(respelt)
		p.source = before + p.source + after
		return p.backrefs == nil && p.compile(m.scope.Library, !m.partial) == nil && p.find(line, 0) != nil
	}
	asIs := regexp.QuoteMeta
	anySpace := func(text string) string {
		joined := strings.Join(strings.Fields(asIs("."+text+".")), `[\s\pZ]+`)
		return joined[len(`\.`) : len(joined)-len(`\.`)]
	}
	matches := func(edited string) bool {
		if !m.Strict {
			edited = strings.TrimSpace(edited)
		}
		return edited != line && fits(edited, "", "", asIs)
	}
	edgesCount := m.Strict || m.quotedSpace
	only := explain.Only(line, matches, func(d explain.Difference) bool {
		switch {
		case d == explain.Indentation:
			indent := w.text[:len(w.text)-len(strings.TrimLeft(w.text, " \t"))]
			return m.Strict && matches(indent+strings.TrimLeft(line, " \t"))
		case d == explain.Whitespace && edgesCount:
			return fits(" "+line+" ", `\s*`, `\s*`, anySpace)
		case d == explain.Whitespace:
			return fits(line, "", "", anySpace)
		case d == explain.Case:
			return fits(line, "(?i:", ")", asIs)
		}
		return !m.partial && m.Mode != Exact && fits(line, ".*", ".*", asIs)
	})
	switch {
	case only == explain.EscapeCodes:
		return phrase.Hints("the line differs only in escape codes; strip_ansi() removes them")
	case only == explain.LineEnd:
		return phrase.Hints("only the line ends differ: one is CRLF and the other LF")
	case only == explain.Whitespace && !edgesCount:
		class := `\s`
		if strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) }) {
			class = `[\s\pZ]`
		}
		return phrase.Hints("the line differs only in inner whitespace; {{%s+}} matches any run of it", class)
	case only == explain.ExtraText:
		return phrase.Hints("it matches only part of line %d; mode = %q allows that", m.out.number(j), Contains)
	case only != "":
		return phrase.Hints("the line differs only in %s", only)
	}
	return nil
}

// valueNotes lists the values that the names in w stood for.
func (m *matcher) valueNotes(w *wanted) (notes []event.Note) {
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
