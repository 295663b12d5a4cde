package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A literalSet holds alternative texts. Every match of a pattern contains one of them, ignoring ASCII case.
type literalSet []string

// requiredLiterals returns the literal sets of a regular expression.
func requiredLiterals(tree *syntax.Regexp) (literals []literalSet) {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD stands for any invalid byte, and some letters have other cases outside ASCII, as k has.
		varies := func(r rune) bool {
			return r == utf8.RuneError || tree.Flags&syntax.FoldCase != 0 && unicode.SimpleFold(r) != r &&
				(r > unicode.MaxASCII || strings.ContainsRune("kKsS", r))
		}
		for text := range strings.FieldsFuncSeq(string(tree.Rune), varies) {
			literals = append(literals, literalSet{text})
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if tree.Op == syntax.OpRepeat && tree.Min == 0 {
			return nil
		}
		for _, part := range tree.Sub {
			literals = append(literals, requiredLiterals(part)...)
		}
	case syntax.OpAlternate:
		var either literalSet
		for _, branch := range tree.Sub {
			options := requiredLiterals(branch)
			if len(options) == 0 {
				return nil
			}
			longest := slices.MaxFunc(options, func(a, b literalSet) int { return len(a[0]) - len(b[0]) })
			either = append(either, longest...)
		}
		return []literalSet{either}
	}
	return literals
}

// literalsOf returns the literal sets of an expected line. A line that uses earlier captures has none.
func (m *matcher) literalsOf(w *wanted) (literals []literalSet) {
	if len(w.needs()) > 0 {
		return nil
	}
	trimmed := w.template != nil && len(m.bind(w.template).variants) > 0
	for _, p := range m.piecesOf(w) {
		if trimmed {
			p.text = strings.TrimSpace(p.text)
		}
		if p.expr != nil {
			literals = append(literals, p.expr.literals...)
		} else if p.text != "" {
			literals = append(literals, literalSet{p.text})
		}
	}
	return literals
}
