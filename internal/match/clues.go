package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A clue is a set of texts, one of which every match holds if ASCII case is ignored.
type clue []string

// cluesIn returns the clues to a regular expression.
func cluesIn(tree *syntax.Regexp) (clues []clue) {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD stands for any invalid byte, and some letters have other cases outside ASCII, as k has.
		varies := func(r rune) bool {
			return r == utf8.RuneError || tree.Flags&syntax.FoldCase != 0 && unicode.SimpleFold(r) != r &&
				(r > unicode.MaxASCII || strings.ContainsRune("kKsS", r))
		}
		for text := range strings.FieldsFuncSeq(string(tree.Rune), varies) {
			clues = append(clues, clue{text})
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if tree.Op == syntax.OpRepeat && tree.Min == 0 {
			return nil
		}
		for _, part := range tree.Sub {
			clues = append(clues, cluesIn(part)...)
		}
	case syntax.OpAlternate:
		var either clue
		for _, branch := range tree.Sub {
			options := cluesIn(branch)
			if len(options) == 0 {
				return nil
			}
			either = append(either, slices.MaxFunc(options, func(a, b clue) int { return len(a[0]) - len(b[0]) })...)
		}
		return []clue{either}
	default:
	}
	return clues
}

// cluesTo returns the clues to an expected line. One that depends on captures has none.
func (m *matcher) cluesTo(w *wanted) (clues []clue) {
	if len(w.needs()) > 0 {
		return nil
	}
	trimmed := w.template != nil && len(m.bind(w.template).variants) > 0
	for _, p := range m.piecesOf(w) {
		if trimmed {
			p.text = strings.TrimSpace(p.text)
		}
		if p.expr != nil {
			clues = append(clues, p.expr.clues...)
		} else if p.text != "" {
			clues = append(clues, clue{p.text})
		}
	}
	return clues
}
