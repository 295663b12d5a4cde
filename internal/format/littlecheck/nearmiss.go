package littlecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

const (
	maxMisses = 10 // more are likely to repeat one mistake
	maxName   = 20 // a longer word is no directive's name
)

// A nearMiss is a comment that looks like a directive, and is none.
type nearMiss struct {
	directive
	why string
}

func (f *file) noteNearMiss(source string, number int, markers []string) {
	for _, marker := range markers {
		for comment := range comments(source, marker) {
			if why := whyIgnored(comment); why != "" && len(f.misses) < maxMisses {
				f.misses = append(f.misses, nearMiss{directive{text: comment, source: source, line: number}, why})
				return
			}
		}
	}
}

func (f *file) missNotes() (notes []event.Note) {
	for _, miss := range f.misses {
		notes = append(notes, phrase.Hintf("on line %d, %s", miss.line, miss.why))
	}
	return notes
}

// missFailure points at the first near miss, and lists the others.
func (f *file) missFailure() *event.Failure {
	failure := f.failure(event.KindError, f.misses[0].directive, "%s", f.misses[0].why)
	failure.Notes = f.missNotes()[1:]
	failure.Notes = append(failure.Notes,
		phrase.Hint("such a line does nothing; if it is meant as a comment, start it with another word"))
	return failure
}

// whyIgnored says what keeps a comment from being a directive, or "" if it is prose.
func whyIgnored(comment string) string {
	rest := strings.TrimLeftFunc(comment, isNameChar)
	name := comment[:len(comment)-len(rest)]
	if name == "" || len(name) > maxName {
		return ""
	}
	text, colon := strings.CutPrefix(rest, ":")
	meant, near := nearestKind(name)
	switch exact := near && name == meant.String(); {
	case exact && isBlank(text):
		return "" // a customary way to show a blank line, which needs no check
	case exact && !colon:
		return fmt.Sprintf("%s is ignored, as no colon follows it directly", name)
	case exact && trimStart(text) == text:
		return fmt.Sprintf("%s: is ignored, as no space follows it", name)
	case exact:
		return fmt.Sprintf("%s: is ignored, as the file lacks a final newline", name)
	case !colon && hasFileCheckSuffix(name):
		return fmt.Sprintf("%s is not a directive; the checks are CHECK: and CHECKERR:", name)
	case !colon:
		return ""
	case near:
		return fmt.Sprintf("%s: is not a directive; did you mean %s:?", name, meant)
	case name == "CHECKEXIT" || strings.HasPrefix(name, "CHECKERR") ||
		strings.HasPrefix(name, "CHECK-") || strings.HasPrefix(name, "CHECK_"):
		return fmt.Sprintf("%s: is not a directive; the checks are CHECK: and CHECKERR:", name)
	}
	return ""
}

// hasFileCheckSuffix tells CHECK-NOT and its like from a name in code, such as CHECK_EQ.
func hasFileCheckSuffix(name string) bool {
	parts := strings.Split(strings.ReplaceAll(name, "_", "-"), "-")
	return len(parts) > 1 && (parts[0] == kindCheck.String() || parts[0] == kindCheckErr.String()) &&
		slices.Contains([]string{"NOT", "NEXT", "SAME", "DAG", "LABEL", "EMPTY", "COUNT", "ERR"}, parts[1])
}

// nearestKind finds the directive that is one typo away from name. Words such as HACK
// and Requires are common in comments, so it is stricter than a suggestion.
func nearestKind(name string) (kind, bool) {
	for k := range kinds {
		if k >= kindCheck && strings.EqualFold(name, k.String()) {
			return k, true
		}
		if name == strings.ToUpper(name) && suggest.Distance(name, k.String()) <= 1 {
			return k, true
		}
	}
	return 0, false
}
