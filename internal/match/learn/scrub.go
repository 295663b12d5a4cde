package learn

import (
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
	// maxRules is more new rules than anyone would paste.
	maxRules = 16
	// maxScrubbed is the size of the largest value for which rules are sought. Each rule takes several passes.
	maxScrubbed = 1 << 20
	// maxContext bounds the text that a rule has on each side of its pattern.
	maxContext = 60
)

// Extend returns s.Rules and then rules that make two scrubbed values equal, and rid them of the times of the
// period in lines that old lacks. It has tried them. It returns nil if it finds none.
func (s Scrub) Extend(first, second, old string, period Period) []Rule {
	if len(first) > maxScrubbed || strings.Count(first, "\n") != strings.Count(second, "\n") {
		return nil
	}
	f := newFitter(s.Scope.Library, period, func(string) bool { return false })
	t := texts{fitter: f, old: lineSet(old), known: map[[2]string][]gap{}, first: first, second: second}
	rules := slices.Clone(s.Rules)
	for range maxRules {
		line, gaps, left := t.survey()
		if left == 0 {
			return rules
		}
		var best Rule
		var after texts
		for _, rule := range candidates(line, gaps, s.Scope.Dirs) {
			pattern, err := s.Scope.Compile(rule.Pattern)
			if err != nil || slices.ContainsFunc(rules, func(r Rule) bool { return r.Pattern == rule.Pattern }) {
				continue
			}
			next := t
			next.first, next.second = pattern.ReplaceAll(t.first, rule.Text), pattern.ReplaceAll(t.second, rule.Text)
			_, _, stillLeft := next.survey()
			if stillLeft >= left {
				continue
			}
			best, after = rule, next
			matches := len(pattern.ReplaceAll(t.first, rule.Text+".")) - len(next.first)
			if matches <= left-stillLeft { // it hides nothing that stays the same
				break
			}
		}
		if best.Pattern == "" {
			return nil
		}
		rules, t = append(rules, best), after
	}
	return nil
}

// texts is a value from each run.
type texts struct {
	*fitter
	old           map[string]bool
	known         map[[2]string][]gap // by pair of lines
	first, second string
}

// survey counts the gaps, and returns the first line that has some, with its own.
// Where no named pattern fits, the gap is the rest of the line.
func (t texts) survey() (line string, its []gap, count int) {
	a, b := strings.Split(t.first, "\n"), strings.Split(t.second, "\n")
	if len(a) != len(b) {
		return "", nil, len(t.first) + len(t.second) + maxScrubbed
	}
	for i := range a {
		if a[i] == b[i] && (t.old[strings.TrimSpace(a[i])] || !mayHoldTime(a[i])) {
			continue
		}
		gaps, known := t.known[[2]string{a[i], b[i]}]
		if !known {
			var stuck int
			if gaps, stuck = t.gaps(a[i], b[i]); stuck >= 0 {
				gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.end > stuck })
				gaps = append(gaps, gap{start: stuck, end: len(a[i]), pattern: "{{.*}}"})
			}
			t.known[[2]string{a[i], b[i]}] = gaps
		}
		if count += len(gaps); its == nil && len(gaps) > 0 {
			line, its = a[i], gaps
		}
	}
	return line, its, count
}

// candidates returns rules for the first of a line's gaps, each with more context than the one before.
func candidates(line string, gaps []gap, dirs map[string]string) (rules []Rule) {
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
	unfit := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && r != '\t' }
	left, right := line[max(0, g.start-maxContext):g.start], line[g.end:min(end, g.end+maxContext)]
	left = left[len(strings.TrimRightFunc(left, func(r rune) bool { return !unfit(r) })):]
	if cut := strings.IndexFunc(right, unfit); cut >= 0 {
		right = right[:cut]
	}
	add := func(start, left, right, end string) {
		pattern := start + spellContext(left, dirs) + g.pattern + spellContext(right, dirs) + end
		rules = append(rules, Rule{pattern, left + text + right})
	}
	nearLeft := left[strings.LastIndexAny(strings.TrimRightFunc(left, func(r rune) bool { return !isWord(r) }), " \t")+1:]
	nearRight := right
	if at := strings.IndexFunc(right, isWord); at >= 0 {
		nearRight = right[:len(right)-len(strings.TrimLeftFunc(right[at:], isWord))]
	}
	// These patterns say what a value is. The others would take any number or word that a later version prints.
	if g.isTime && !strings.Contains(g.pattern, "number") ||
		g.name != "" && !slices.Contains([]string{"number", "float", "hex", "hash8", "word", "path"}, g.name) {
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
	if g.pattern != "{{.*}}" || left != "" { // else it would leave nothing to compare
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
