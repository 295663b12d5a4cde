// Package secret hides the values of the caller's secret variables.
package secret

import (
	"slices"
	"strconv"
	"strings"
)

// minLength is the length below which a value is too likely to occur by chance.
const minLength = 8

// A Set is the secrets of one environment. A nil Set has none.
type Set []secret

type secret struct{ name, value string }

// FromEnv finds the variables named like *TOKEN*, *SECRET*, *PASSWORD* or *_KEY.
func FromEnv(env []string) (set Set) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if !strings.HasSuffix(upper, "_KEY") && !slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD"}, func(word string) bool {
			return strings.Contains(upper, word)
		}) {
			continue
		}
		// Reports show a text line by line and trimmed, or in quotes.
		quoted := strconv.Quote(value)
		forms := append(strings.Split(value, "\n"), value, quoted[1:len(quoted)-1], strings.ReplaceAll(value, "'", `'\''`))
		for _, form := range forms {
			if s := (secret{name, strings.TrimSpace(form)}); len(value) >= minLength && len(s.value) >= minLength && !slices.Contains(set, s) {
				set = append(set, s)
			}
		}
	}
	slices.SortStableFunc(set, func(a, b secret) int { return len(b.value) - len(a.value) })
	return set
}

// In returns the name of a variable whose value is in text, or "".
func (set Set) In(text string) string {
	for _, s := range set {
		if strings.Contains(text, s.value) {
			return s.name
		}
	}
	return ""
}

// Mask replaces each secret in text by "***".
func (set Set) Mask(text string) string {
	for _, s := range set {
		text = strings.ReplaceAll(text, s.value, "***")
	}
	return text
}

// maskMessage also hides the start of a secret that a headline has cut short with "...".
func (set Set) maskMessage(text string) string {
	text = set.Mask(text)
	if !strings.Contains(text, "...") {
		return text
	}
	for _, s := range set {
		for n := min(len(s.value)-1, 200); n >= minLength/2; n-- {
			text = strings.ReplaceAll(text, s.value[:n]+"...", "***...")
		}
	}
	return text
}
