package match

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/store/golden"
)

// A Revision is how an exact expectation must change so that it holds.
type Revision struct {
	Edits []Edit // in order
	// Unterminated says that the last expected line must not end in a newline, and
	// Terminated that it must. With neither, it makes no difference.
	Unterminated, Terminated bool
	// Taken is the lines of the output that the edits bring in, as they came.
	Taken []string
	// Nest says that the result is to have the nesting of the output, as the
	// expectation had some, or had no lines. The edits leave that to reindent.
	Nest bool
}

// An Edit puts lines in place of one given line, or before it. Lines are counted
// as in Mismatch.Index. An expectation without lines has an Edit with At -1.
type Edit struct {
	At      int
	Replace bool
	Lines   []string // patterns, holding only printable characters and tabs
}

// revise returns the edits that make want match actual in mode Exact, apart from nesting. Lines that still match stay,
// and so does "...". A changed line keeps the patterns whose words still line up. With careful it keeps none, and
// quotes, backslashes and whitespace that a literal could lose become quoted patterns.
func (s Scope) revise(ctx context.Context, actual string, want Expectation, strict, careful bool) (Revision, error) {
	unterminated := actual != "" && !strings.HasSuffix(actual, "\n")
	if unterminated {
		actual += "\n"
	}
	m, err := s.newMatcher(ctx, actual, want, Options{Strict: strict})
	if err != nil {
		return Revision{}, err
	}
	for i := range m.wants {
		m.wants[i].newline = true
	}
	search := m.newSequenceSearch()
	var hunks []explain.Hunk
	if !search.search() && m.err == nil {
		m.limit, m.revising = 0, true
		hunks = m.hunks(m.align(search.deepest))
	}
	r := reviser{matcher: m, careful: careful, nonce: rand.Text()}
	r.Nest = m.nested || len(m.wants) == 0
	for _, h := range hunks {
		r.revise(h)
	}
	if lost := r.lostAnchor(); lost != "" && m.err == nil {
		return Revision{}, fmt.Errorf("no line of the output is like %q, which stands between two ...; edit it by hand",
			shorten(lost))
	}
	if strict && !m.openEnd {
		r.Unterminated, r.Terminated = unterminated, !unterminated
	}
	return r.Revision, m.err
}

type reviser struct {
	*matcher
	Revision
	careful bool
	nonce   string // marks directories in a line, since output may hold "{{WORK}}" itself
}

// revise adds the edits for a hunk. Each expected line is replaced by one line of output, and the last by all the rest.
func (r *reviser) revise(h explain.Hunk) {
	j := h.Lines.From
	for i := h.Wants.From; i < h.Wants.To; i++ {
		edit := Edit{At: int(r.wants[i].index), Replace: true}
		for ; j < h.Lines.To && (edit.Lines == nil || i == h.Wants.To-1); j++ {
			edit.Lines = append(edit.Lines, r.spell(j, r.wants[i].text))
		}
		r.Edits = append(r.Edits, edit)
	}
	if j == h.Lines.To {
		return
	}
	edit := Edit{At: -1}
	if h.Wants.From > 0 {
		edit.At = int(r.wants[h.Wants.From-1].index) + 1
	} else if len(r.wants) > 0 {
		edit.At = int(r.wants[0].index)
	}
	for ; j < h.Lines.To; j++ {
		edit.Lines = append(edit.Lines, r.spell(j, ""))
	}
	r.Edits = append(r.Edits, edit)
}

// lostAnchor returns an expected line whose removal would leave nothing between
// two "...", so that part of the output would no longer be checked.
func (r *reviser) lostAnchor() string {
	removed := map[int32]bool{}
	for _, edit := range r.Edits {
		if edit.Replace && len(edit.Lines) == 0 {
			removed[int32(edit.At)] = true
		}
	}
	lost := false
	for i, w := range r.wants {
		if lost = (lost || w.gap) && removed[w.index]; lost && r.gapBefore(i+1) {
			return w.text
		}
	}
	return ""
}

// spell returns the pattern for line j, which takes the place of the pattern old.
func (r *reviser) spell(j int, old string) string {
	line := r.out.line(j)
	r.Taken = append(r.Taken, line)
	switch {
	case strings.TrimSpace(line) == ellipsis:
		return quoted(line)
	case line == "" && r.careful:
		return quoted("")
	}
	body := strings.TrimRight(line, " \t")
	lead, trail := "", ""
	if body != line { // editors strip it
		trail = quoted(line[len(body):])
	}
	if rest := strings.TrimLeft(body, " \t"); r.careful && rest != body {
		lead, body = quoted(body[:len(body)-len(rest)]), rest
	}
	if len(r.wants) == 0 && !r.Strict && !r.careful { // it reads better
		untrimmed := r.out.untrimmed(j)
		lead = untrimmed[:len(untrimmed)-len(strings.TrimLeft(untrimmed, " "))]
	}
	return lead + r.keepingPatterns(body, old) + trail
}

// keepingPatterns returns the pattern for text, as escape does. A word keeps a pattern of the line old if that matches
// it, and is in the same place or follows the same word.
func (r *reviser) keepingPatterns(text, old string) string {
	if r.careful || !strings.Contains(old, "{{") {
		return r.escape(text)
	}
	words, patterns := splitWords(text, false), splitWords(old, true)
	scope := r.scope
	scope.Vars = maps.Collect(maps.All(scope.Vars))
	var out strings.Builder
	plain, next := "", 0 // text since the last pattern, and the first pattern not yet passed
	for i, word := range words {
		k := i
		if len(words) != len(patterns) && i > 0 {
			k = next + slices.Index(patterns[next:], words[i-1]) + 1
		}
		if k >= len(patterns) || k > 0 && len(words) != len(patterns) && patterns[k-1] != words[i-1] ||
			!strings.Contains(patterns[k], "{{") {
			plain += word
			continue
		}
		maps.Copy(scope.Vars, r.values)
		bare, pattern := strings.TrimRight(word, wordEnds), strings.TrimRight(patterns[k], wordEnds)
		outcome, err := scope.Check(r.ctx, bare, Expectation{Text: pattern}, Options{Strict: true})
		if err != nil || outcome.Mismatch != nil {
			plain += word
			continue
		}
		maps.Copy(r.values, outcome.Captures)
		out.WriteString(r.escape(plain) + pattern)
		plain, next = word[len(bare):], k+1
	}
	return out.String() + r.escape(plain)
}

const (
	wordEnds = " \t,;"
	// maxWords bounds the words of a line that are compared; the rest is one more.
	maxWords = 200
)

// splitWords splits a line after each run of wordEnds, except inside the braces of a valid pattern.
func splitWords(line string, isPattern bool) (words []string) {
	start := 0
	for i := 0; i < len(line) && len(words) < maxWords; i++ {
		if isPattern && BracesLength(line[i:]) > 0 {
			i += BracesLength(line[i:]) - 1
		} else if end := len(line) - len(strings.TrimLeft(line[i:], wordEnds)); end > i {
			words, start, i = append(words, line[start:end]), end, end-1
		}
	}
	return append(words, line[start:])
}

// BracesLength returns the length of the {{...}} that starts an expected line, or 0 if there is none.
func BracesLength(line string) int {
	if !strings.HasPrefix(line, "{{") || strings.HasPrefix(line, "{{{") {
		return 0
	}
	if _, _, length := splitBraces(line[2:]); length >= 0 {
		return length + len("{{}}")
	}
	return 0
}

// escape returns the pattern for text, with the case's directories by name.
func (r *reviser) escape(text string) string {
	dirs := map[string]string{}
	for name, path := range r.scope.Dirs {
		if _, hidden := r.scope.Vars[name]; !hidden {
			dirs[r.nonce+name] = path
		}
	}
	var out strings.Builder
	for i, part := range strings.Split(golden.Portable(text, dirs), "{{"+r.nonce) {
		if i > 0 {
			name, rest, _ := strings.Cut(part, "}}")
			out.WriteString("{{" + name + "}}")
			part = rest
		}
		for part != "" {
			if n := r.unspellable(part); n > 0 {
				out.WriteString(quoted(part[:n]))
				part = part[n:]
			} else {
				_, n := utf8.DecodeRuneInString(part)
				out.WriteString(part[:n])
				part = part[n:]
			}
		}
	}
	return out.String()
}

// unspellable returns the length of the start of text that must be quoted.
func (r *reviser) unspellable(text string) (n int) {
	if strings.HasPrefix(text, "{{") {
		return len(text) - len(strings.TrimLeft(text, "{"))
	}
	for n < len(text) {
		c, size := utf8.DecodeRuneInString(text[n:])
		invalid := c == utf8.RuneError && size == 1
		if !invalid && (unicode.IsPrint(c) || c == '\t') && (!r.careful || !strings.ContainsRune(`"'\`, c)) {
			break
		}
		n += size
	}
	return n
}

// quoted returns the pattern for literal text, with no quote or backslash of the text's own in it.
func quoted(text string) string {
	inner := strconv.Quote(text)
	return `{{"` + strings.NewReplacer(`\\`, `\x5c`, `\"`, `\x22`, `'`, `\x27`).Replace(inner[1:len(inner)-1]) + `"}}`
}
