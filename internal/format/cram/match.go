package cram

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/pyre"
)

// An expectation is an expected line, with its indent.
type expectation struct {
	text, decoded string
	pattern       *pyre.Regexp // nil unless it is a valid (re) or (glob)
	invalid       error        // why a pattern is not valid
	undecided     error        // why a match had no answer
}

// patterns are shared, since the files of a suite repeat them.
var patterns match.Cache[*pyre.Regexp]

func newExpectation(text string) *expectation {
	e := &expectation{text: text, decoded: unescape(text)}
	if strings.HasSuffix(text, globSuffix) || strings.HasSuffix(text, reSuffix) {
		e.pattern, e.invalid = patterns.Get(text, parsePattern)
	}
	return e
}

// parsePattern reads a (glob) or (re) line.
func parsePattern(text string) (*pyre.Regexp, error) {
	if glob, ok := strings.CutSuffix(text, globSuffix); ok {
		return pyre.Parse(asRunes(globToRegexp(glob)))
	}
	// The anchor binds only to the last alternative, so the others match any line that they start.
	source := asRunes(strings.TrimSuffix(text, reSuffix)) + `\Z`
	if _, err := pyre.Parse(source); err != nil {
		return nil, err
	}
	return pyre.Parse("(?a:" + source + ").*")
}

func globToRegexp(glob string) string {
	return strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\\\?`, `\?`, `\\`, `\\`, `\*`, `.*`, `\?`, `.`).
		Replace(regexp.QuoteMeta(glob))
}

// asRunes makes a rune of each byte, since patterns match bytes.
func asRunes(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// An actual is a line of output in each form in which it may be expected, with the indent. cram's is the first.
type actual []form

type form struct{ text, decoded string }

// newActual returns the forms of a line from outputLines. tmp is the path for which prysk writes $TMPDIR.
func newActual(indent, text, tmp string) (a actual) {
	for _, text := range slices.Compact([]string{text, strings.ReplaceAll(text, tmp, "$TMPDIR")}) {
		rendered := indent + render(text)
		a = append(a, form{rendered, unescape(rendered)})
		if len(rendered) != len(indent)+len(text) && isPrintable(text) {
			a = append(a, form{indent + text, indent + text})
		}
	}
	return a
}

func (e *expectation) matches(a actual) bool {
	for _, f := range a {
		if e.text == f.text || e.decoded == f.text || e.decoded == f.decoded {
			return true
		}
		if e.pattern != nil && e.undecided == nil {
			var ok bool
			if ok, e.undecided = e.pattern.FullMatch(asRunes(f.text)); ok {
				return true
			}
		}
	}
	return false
}
