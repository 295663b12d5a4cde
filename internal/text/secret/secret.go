// Package secret hides the values of the caller's secret variables.
package secret

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	// minLength is the length below which a value is too likely to occur by chance.
	minLength = 8
	stars     = "***"
)

// A Set is the secrets of one environment, longest first. A nil Set has none.
type Set []secret

// A secret is one spelling of a value, with any text that must stand around it.
type secret struct {
	name                 string // the variable's
	tag                  string // stands for value in the name of a row; no other secret has it
	before, value, after string
	plain                string      // what value spells, if it is another spelling
	public               func() bool // if set, reports whether the value is no secret after all
}

func (s secret) text() string { return s.before + s.value + s.after }

func (s secret) in(text string) bool {
	return strings.Contains(text, s.text()) && (s.public == nil || !s.public())
}

// FromEnv finds the variables named like *TOKEN*, *SECRET*, *PASSWORD* or *_KEY,
// and the passwords of the URLs in any variable.
func FromEnv(env []string) (set Set) {
	for _, entry := range slices.Sorted(slices.Values(env)) { // so that tags do not depend on the order
		name, value, _ := strings.Cut(entry, "=")
		found := inURLs(value)
		if isSecretName(name) {
			found = append(spellings(value), found...)
		}
		first := len(set)
		for _, s := range found {
			if slices.ContainsFunc(set, func(known secret) bool { return known.text() == s.text() }) {
				continue
			}
			s.name, s.tag = name, stars+name+stars
			if n := len(set) - first; n > 0 {
				s.tag = stars + name + "." + strconv.Itoa(n) + stars
			}
			set = append(set, s)
		}
	}
	slices.SortStableFunc(set, func(a, b secret) int { return len(b.text()) - len(a.text()) })
	return set
}

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasSuffix(name, "_KEY") ||
		strings.Contains(name, "TOKEN") || strings.Contains(name, "SECRET") || strings.Contains(name, "PASSWORD")
}

// spellings returns the forms in which a value is shown: line by line and trimmed, in quotes, in a URL or in base64.
func spellings(value string) (found []secret) {
	quoted := strconv.Quote(value)
	forms := []string{value, quoted[1 : len(quoted)-1], strings.ReplaceAll(value, "'", `'\''`)}
	forms = slices.Concat(forms, strings.Split(value, "\n"), percentEncoded(value), inBase64(value))
	for _, form := range forms {
		if form = strings.TrimSpace(form); len(value) >= minLength && len(form) >= minLength {
			found = append(found, secret{value: form, plain: strings.TrimSpace(value)})
		}
	}
	return found
}

// In returns the name of a variable whose value is in text, or "".
func (set Set) In(text string) string {
	return cmp.Or(set.inText(text), set.inTree(text), set.inUnwrapped(text))
}

func (set Set) inText(text string) string {
	for _, s := range set {
		if s.in(text) {
			return s.name
		}
	}
	return ""
}

// Mask replaces each secret in text by "***".
func (set Set) Mask(text string) string {
	if set.inTree(text) != "" {
		text = maskHex(text)
	}
	for _, s := range set {
		if s.in(text) {
			text = strings.ReplaceAll(text, s.text(), s.before+stars+s.after)
		}
	}
	if set.inUnwrapped(text) != "" {
		return set.maskUnwrapped(text)
	}
	return text
}

// MaskRow replaces each secret in the name of a row by "***VARIABLE***". Different
// names stay different, and a name that has been masked stays as it is.
func (set Set) MaskRow(row string) string {
	if set.inText(row) == "" {
		return row
	}
	var pairs []string
	for _, s := range set {
		if pairs = append(pairs, s.tag, s.tag); s.in(row) {
			pairs = append(pairs, s.text(), s.before+s.tag+s.after)
		}
	}
	return strings.NewReplacer(pairs...).Replace(row)
}

// IsMasked reports whether the name of a row may have had a secret taken out.
func IsMasked(row string) bool { return strings.Contains(row, stars) }

// maskMessage also hides the start of a secret that a headline has cut short with "...".
func (set Set) maskMessage(text string) string {
	text = set.Mask(text)
	if !strings.Contains(text, "...") {
		return text
	}
	for _, s := range set {
		for n := min(len(s.value), 200); n >= minLength/2 || n > 0 && len(s.before) > 1; n-- {
			cut := s
			if cut.value, cut.after = s.value[:n], "..."; cut.in(text) {
				text = strings.ReplaceAll(text, cut.text(), s.before+stars+"...")
			}
		}
	}
	return text
}

// SpansLines reports whether some secret has several lines, so that text cannot be masked a line at a time.
func (set Set) SpansLines() bool {
	return slices.ContainsFunc(set, func(s secret) bool { return strings.Contains(s.text(), "\n") })
}
