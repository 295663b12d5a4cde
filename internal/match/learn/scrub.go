package learn

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match"
)

// A Rule replaces each match of a pattern by a text.
type Rule struct{ Pattern, Text string }

// A Scrub is the rules that have been applied to a golden value, and the scope of their patterns.
type Scrub struct {
	Scope match.Scope
	Rules []Rule
}

const (
	// maxRules bounds the new rules. Nobody would paste more.
	maxRules = 16
	// maxScrubbed is the size of the largest value for which rules are sought. Each rule takes several passes.
	maxScrubbed = 1 << 20
	// maxContext bounds the text that a rule has on each side of its pattern.
	maxContext = 60
)

// Extend returns s.Rules followed by new rules that make first and second equal. The new rules also remove times of the
// period from lines that old lacks. It returns nil if it finds no such rules.
func (s Scrub) Extend(first, second, old string, period Period) []Rule {
	if len(first) > maxScrubbed || strings.Count(first, "\n") != strings.Count(second, "\n") {
		return nil
	}
	f := newFitter(s.Scope.Library, period, func(string) bool { return false })
	t := gapCache{fitter: f, old: lineSet(old), known: map[[2]string][]gap{}}
	rules, isJSON := slices.Clone(s.Rules), json.Valid([]byte(first))
	for added := 0; ; added++ {
		lines := strings.Split(first, "\n")
		gaps := t.gapsByLine(lines, strings.Split(second, "\n"))
		at := slices.IndexFunc(gaps, func(gaps []gap) bool { return len(gaps) > 0 })
		if at < 0 && first == second {
			return rules
		} else if at < 0 || added == maxRules {
			return nil
		}
		var rule Rule
		var pattern *match.Pattern
		for _, c := range candidates(lines[at], gaps[at], s.Scope.Dirs, isJSON) {
			compiled, err := s.Scope.Compile(c.Pattern)
			if err != nil || slices.ContainsFunc(rules, func(r Rule) bool { return r.Pattern == c.Pattern }) {
				continue
			}
			if rule, pattern = c.Rule, compiled; c.matchesOnlyGaps(gaps, lines, pattern) {
				break
			}
		}
		if pattern == nil {
			return nil
		}
		first, second = pattern.ReplaceAll(first, rule.Text), pattern.ReplaceAll(second, rule.Text)
		rules = append(rules, rule)
	}
}

// A gapCache remembers the gaps of each pair of lines, since each new rule changes only a few lines.
type gapCache struct {
	*fitter
	old   map[string]bool
	known map[[2]string][]gap // by pair of lines
}

// gapsByLine returns the gaps of each line, or nil if the lines do not pair up.
// Where no named pattern fits, the gap is the rest of the line.
func (t gapCache) gapsByLine(a, b []string) [][]gap {
	if len(a) != len(b) {
		return nil
	}
	all := make([][]gap, len(a))
	for i := range a {
		if a[i] == b[i] && (t.old[strings.TrimSpace(a[i])] || !t.mayBeCurrent(a[i])) {
			continue
		}
		gaps, known := t.known[[2]string{a[i], b[i]}]
		if !known {
			var stuck int
			if gaps, stuck = t.gaps(a[i], b[i]); stuck >= 0 {
				gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.end > stuck })
				gaps = append(gaps, gap{start: stuck, end: len(a[i]), pattern: restOfLine})
			}
			t.known[[2]string{a[i], b[i]}] = gaps
		}
		all[i] = gaps
	}
	return all
}

const restOfLine = "{{.*}}"

// A candidate is a rule for a gap, with so many bytes of context on each side.
type candidate struct {
	Rule
	left, right int
}

// matchesOnlyGaps reports whether each match of the candidate's pattern in the lines is one whole gap and its context.
func (c candidate) matchesOnlyGaps(gaps [][]gap, lines []string, pattern *match.Pattern) bool {
	for i, line := range lines {
		for at := 0; at < len(line); {
			start, end, _, found := pattern.Find(line[at:])
			if !found {
				break
			}
			from := at + start + c.left
			k, isGap := slices.BinarySearchFunc(gaps[i], from, func(g gap, at int) int { return g.start - at })
			if !isGap || gaps[i][k].end != at+end-c.right {
				return false
			}
			at += max(end, 1)
		}
	}
	return true
}

// candidates returns rules for the first of a line's gaps, each with more context than the one before.
func candidates(line string, gaps []gap, dirs map[string]string, isJSON bool) (rules []candidate) {
	g, end := gaps[0], len(line)
	if len(gaps) > 1 {
		end = gaps[1].start
	}
	text := "<" + strings.Trim(g.pattern, "{}") + ">"
	switch {
	case g.pattern == padding:
		text = " "
	case g.isTime && g.pattern != "{{date}}":
		text = "<time>"
	case !g.isTime && g.name == "":
		text = "<varies>"
	}
	if quotes := strings.Count(line[:g.start], `"`) - strings.Count(line[:g.start], `\"`); isJSON && quotes%2 == 0 {
		text = `"` + text + `"` // so that it stays JSON, in which a report can give a path
	}
	unfit := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && r != '\t' }
	left, right := line[max(0, g.start-maxContext):g.start], line[g.end:min(end, g.end+maxContext)]
	left = left[len(strings.TrimRightFunc(left, func(r rune) bool { return !unfit(r) })):]
	if cut := strings.IndexFunc(right, unfit); cut >= 0 {
		right = right[:cut]
	}
	add := func(start, left, right, end string) {
		pattern := start + spellContext(left, dirs) + g.pattern + spellContext(right, dirs) + end
		rules = append(rules, candidate{Rule{pattern, left + text + right}, len(left), len(right)})
	}
	toLastWord := strings.TrimRightFunc(left, func(r rune) bool { return !isWord(r) })
	nearLeft := left[strings.LastIndexAny(toLastWord, " \t")+1:]
	nearRight := right
	if at := strings.IndexFunc(right, isWord); at >= 0 {
		nearRight = right[:len(right)-len(strings.TrimLeftFunc(right[at:], isWord))]
	}
	// These patterns say what a value is. The others could match inside a hash, or take any number.
	if g.isTime && !strings.Contains(g.pattern, "{{number}}") && g.pattern != "{{float}}" ||
		g.name == "uuid" || g.name == "hash64" {
		add("", "", "", "")
	}
	if strings.ContainsFunc(nearLeft, isWord) {
		add("", nearLeft, "", "")
	}
	if strings.ContainsFunc(nearLeft+nearRight, isWord) {
		add("", nearLeft, nearRight, "")
	}
	start, stop := "", ""
	if len(left) == g.start {
		start = "{{^}}"
	}
	if g.end+len(right) == len(line) {
		stop = "{{$}}"
	}
	if g.pattern != restOfLine || left != "" { // else it would leave nothing to compare
		add(start, left, right, stop)
	}
	return rules
}

// spellContext returns the pattern for text, in which the directories have their names already.
func spellContext(text string, dirs map[string]string) string {
	var pairs []string
	for name := range dirs {
		pairs = append(pairs, "{{"+name+"}}", "{{"+name+"}}")
	}
	return strings.NewReplacer(append(pairs, "{{", `{{"{{"}}`)...).Replace(text)
}

// FormatRules returns rules as the argument of golden().
func FormatRules(rules []Rule) string {
	quote := func(text string) string {
		quoted := strconv.Quote(text)
		if strings.Contains(text, `"`) && !strings.ContainsAny(text, `'\`) {
			return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
		}
		return quoted
	}
	entries := make([]string, len(rules))
	for i, rule := range rules {
		entries[i] = quote(rule.Pattern) + ": " + quote(rule.Text)
	}
	const maxInline = 1000 // a report cuts much longer lines
	if inline := strings.Join(entries, ", "); len(inline) <= maxInline {
		return "scrub = {" + inline + "}"
	}
	return "scrub = {\n    " + strings.Join(entries, ",\n    ") + ",\n}"
}
