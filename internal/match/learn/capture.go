package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/internal/match"
)

// A Step is one output of a run, and the lesson that is to check it. The turns of a loop share a lesson.
type Step struct {
	*Draft
	Lesson *Lesson
}

// Capture rewrites the lessons of a case so that a value which recurs is captured where it first appears, and
// reused from then on. Each of runs lists its steps in the order in which they ran. A value recurs only if it does
// so in every run, and the result has been checked against every step.
func Capture(ctx context.Context, runs [][]Step) {
	var checks, linked []*check
	byLesson := map[*Lesson]*check{}
	for run, steps := range runs {
		for i, step := range steps {
			if byLesson[step.Lesson] == nil {
				byLesson[step.Lesson] = &check{Lesson: step.Lesson}
				checks = append(checks, byLesson[step.Lesson])
			}
			c := byLesson[step.Lesson]
			c.turns = append(c.turns, turn{step.Draft, c, run, i})
		}
	}
	for _, c := range checks {
		if !c.readValues(ctx) {
			continue
		}
		nameValues(ctx, []*check{c}, true)
		if c.Standalone = c.Source; !slices.ContainsFunc(c.turns, func(t turn) bool { return t.Isolated }) {
			linked = append(linked, c)
		}
	}
	// Two loops can print the same values one after the other, and a capture holds only the latest.
	if shareValues(linked) && !nameValues(ctx, linked, true) {
		nameValues(ctx, linked, false)
	}
}

// A check is a lesson with all the outputs that it has met.
type check struct {
	*Lesson
	turns  []turn
	values []history          // of each gap; "" if it is not to be captured
	named  map[history]string // the vars and captures that the expectation has already
}

// A turn is the output of a check at one place in one run.
type turn struct {
	*Draft
	check      *check
	run, index int
}

// A history is what one place has held in all the turns of all the runs. Places with equal histories hold one value.
type history string

const nextRun, nextValue = "\n\n", "\n" // no value holds a newline

// minCaptured is the length from which two equal values are unlikely to be equal by chance.
const minCaptured = 3

// historyOf returns the history of the values of the turns, or "" if one is too short to be evidence.
func historyOf(turns []turn, value func(turn int) string) history {
	var h strings.Builder
	for i, t := range turns {
		switch v := value(i); {
		case len(v) < minCaptured:
			return ""
		case i == 0 || t.run != turns[i-1].run:
			h.WriteString(nextRun + v)
		case v != value(i-1):
			h.WriteString(nextValue + v)
		}
	}
	return history(h.String())
}

// changesInLoop reports whether h has several values in one run.
func (h history) changesInLoop() bool {
	return strings.Contains(strings.ReplaceAll(string(h), nextRun, ""), nextValue)
}

// readValues fills in c.values and c.named, by matching every output with a capture in every gap.
// It reports whether any gap may be captured.
func (c *check) readValues(ctx context.Context) bool {
	probe := func(gap int) string { return "_gap" + strconv.Itoa(gap) }
	holes, found := holesOf(c.gaps), false
	for i, g := range c.gaps {
		if !g.recursByChance(c.draft.New) {
			holes[i].Pattern, found = "{{"+probe(i)+":"+g.name+"}}", true
		}
	}
	if !found {
		return false
	}
	_, want, _ := c.draft.Spell(holes) // if it cannot be spelt, it captures nothing
	captures := make([]map[string]string, len(c.turns))
	for i, t := range c.turns {
		captures[i], _ = t.match(ctx, want, nil)
	}
	for gap := range c.gaps {
		c.values = append(c.values, historyOf(c.turns, func(i int) string { return captures[i][probe(gap)] }))
	}
	c.named = map[history]string{}
	for _, name := range slices.Concat(sortedKeys(c.draft.Scope.Vars), sortedKeys(c.draft.Captures)) {
		value := func(i int) string { return cmp.Or(captures[i][name], c.turns[i].Scope.Vars[name]) }
		c.named[historyOf(c.turns, value)] = name
	}
	return true
}

func sortedKeys(m map[string]string) []string { return slices.Sorted(maps.Keys(m)) }

// measures are words that mark the number beside them as a measurement.
const measures = " ns us µs ms s sec secs seconds milliseconds elapsed took time duration latency uptime " +
	"bytes kb kib mb mib gb gib size rss memory "

// recursByChance reports whether equal values in g, a gap of text, are no sign of one value. Two readings of a
// clock or a meter are often equal, and a capture would fail when they are not.
func (g gap) recursByChance(text string) bool {
	const preciseFloat = 8
	if g.name != "number" {
		return g.isTime || g.name == "" || g.name == "duration" || g.name == "float" && len(g.first) < preciseFloat
	}
	after := strings.TrimPrefix(text[g.end:], " ")
	unit := after[:len(after)-len(strings.TrimLeftFunc(after, unicode.IsLetter))]
	isMeasure := func(word string) bool { return strings.Contains(measures, " "+strings.ToLower(word)+" ") }
	return g.isTime || isMeasure(unit) || isMeasure(labelBefore(text, g.start))
}

// labelBefore returns the word that ends just before the offset in text, in small letters, or "".
func labelBefore(text string, offset int) string {
	const window = 24
	before := strings.TrimRight(text[max(0, offset-window):offset], ` :=#"'-_(`)
	head := strings.TrimRightFunc(before, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' })
	if endsIn(head, isWord) && !strings.HasSuffix(head, "_") {
		return ""
	}
	return strings.ToLower(before[len(head):])
}

// shareValues reports whether two of the checks hold one value.
func shareValues(checks []*check) bool {
	holder := map[history]*check{}
	for _, c := range checks {
		for _, h := range c.values {
			if other := holder[h]; h != "" && other != nil && other != c {
				return true
			}
			holder[h] = c
		}
	}
	return false
}

// nameValues gives the checks their sources with captures, if all the outputs then pass. A value that has a name
// goes by it, and one that recurs gets one. Without inLoops, values that change from turn to turn get none.
func nameValues(ctx context.Context, checks []*check, inLoops bool) bool {
	count, n := map[history]int{}, namer{taken: map[string]int{}}
	for _, c := range checks {
		for _, h := range c.values {
			count[h]++
		}
		for _, name := range slices.Concat(sortedKeys(c.draft.Scope.Vars), sortedKeys(c.draft.Captures)) {
			n.taken[name] = 1
		}
	}
	names, sources, wants := map[history]string{}, map[*check]string{}, map[*check]match.Expectation{}
	var turns []turn
	for _, c := range checks {
		holes := holesOf(c.gaps)
		for i, g := range c.gaps {
			switch h := c.values[i]; {
			case h == "":
			case c.named[h] != "":
				if strings.Index(c.draft.New, "{{"+c.named[h]+":") <= g.start {
					holes[i].Pattern = "{{" + c.named[h] + "}}"
				}
			case names[h] != "":
				holes[i].Pattern = "{{" + names[h] + "}}"
			case count[h] > 1 && (inLoops || !h.changesInLoop()):
				names[h] = n.fresh(c.draft, labelBefore(c.draft.New, g.start))
				holes[i].Pattern = "{{" + names[h] + ":" + g.name + "}}"
			}
		}
		var ok bool
		if sources[c], wants[c], ok = c.draft.Spell(holes); !ok {
			return false
		}
		turns = append(turns, c.turns...)
	}
	slices.SortFunc(turns, func(a, b turn) int { return cmp.Or(a.run-b.run, a.index-b.index) })
	if !allPass(ctx, turns, wants) {
		return false
	}
	for c, source := range sources {
		c.Source = source
	}
	return true
}

// allPass checks the turns in order, as their runs would: each sees what the earlier ones of its run have captured.
func allPass(ctx context.Context, turns []turn, wants map[*check]match.Expectation) bool {
	earlier := map[string]string{}
	for i, t := range turns {
		if i > 0 && t.run != turns[i-1].run {
			clear(earlier)
		}
		captures, ok := t.match(ctx, wants[t.check], earlier)
		if !ok {
			return false
		}
		for name, value := range captures {
			if _, isOld := t.Captures[name]; !isOld { // the later drafts have the old ones among their vars
				earlier[name] = value
			}
		}
	}
	return true
}

// A namer makes up names for captures.
type namer struct {
	taken map[string]int // for each name, the highest number that it has been given
}

// fresh returns an unused name for a capture in d: label, if that will do.
func (n namer) fresh(d *Draft, label string) string {
	const shortest, longest = 3, 11
	if len(label) < shortest || len(label) > longest || d.Scope.Library.Expr(label) != "" {
		label = "id"
	}
	name := label
	for n.taken[name] > 0 || d.Scope.Library.Expr(name) != "" || strings.Contains(d.File, "{{"+name+"}}") {
		n.taken[label] = max(n.taken[label], 1) + 1
		name = label + strconv.Itoa(n.taken[label])
	}
	n.taken[name] = max(n.taken[name], 1)
	return name
}
