package learn

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starcheck/starcheck/internal/match"
)

var (
	began  = time.Date(2031, time.March, 4, 15, 6, 7, 0, time.UTC)
	india  = time.FixedZone("IST", 5*3600+1800)
	period = Period{From: began, To: began.Add(2 * time.Second), Zones: []*time.Location{india}}
)

func scopeWith(t testing.TB, own map[string]string) match.Scope {
	t.Helper()
	library, err := match.NewLibrary(own)
	if err != nil {
		t.Fatal(err)
	}
	return match.Scope{Library: library}
}

func draftOf(t testing.TB, scope match.Scope, actual string) *Draft {
	t.Helper()
	lines, updated, err := scope.UpdateLines(t.Context(), actual, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	d := &Draft{Scope: scope, Actual: actual, Captures: updated.Outcome.Captures, New: strings.Join(lines, "\n")}
	d.Spell = func(holes []Hole) (string, match.Expectation, bool) {
		text := Fill(d.New, holes)
		return text, match.Expectation{Text: text}, true
	}
	return d
}

func learned(t testing.TB, scope match.Scope, first, second string) (Lesson, *Variation) {
	t.Helper()
	a, b := draftOf(t, scope, first), draftOf(t, scope, second)
	lesson, v := Lines(t.Context(), a, b, period)
	if v != nil {
		return Lesson{}, v
	}
	Capture(t.Context(), [][]Step{{{a, lesson}}, {{b, lesson}}})
	return *lesson, nil
}

func holds(t testing.TB, scope match.Scope, lesson Lesson, actual string) bool {
	t.Helper()
	_, ok := draftOf(t, scope, actual).match(t.Context(), match.Expectation{Text: lesson.Source}, nil)
	return ok
}

func TestWholeTokensGetTheNarrowestPattern(t *testing.T) {
	own := map[string]string{"ticket": `[A-Z]+-\d+`, "rest": `.+`, "token": `\S+`, "sha7": `[0-9a-f]{7}`}
	for _, c := range []struct {
		own                 map[string]string
		first, second, want string
	}{
		{nil, "3 items, pid 4711.", "3 items, pid 4712.", "3 items, pid {{number}}."},
		{nil, "job-12", "job-345", "job-{{number}}"},
		{nil, "drift -3", "drift 4", "drift {{number}}"},
		{nil, "load 2", "load 0.25", "load {{float}}"},
		{nil, "in 12ms", "in 1.5s", "in {{duration}}"},
		{nil, "12KB 1.5MB", "13KB 2MB", "{{number}}KB {{float}}MB"},
		{nil, "at 10.0.0.7:80", "at 10.0.0.12:80", "at 10.0.0.{{number}}:80"},
		{nil, "(0 seconds ago)", "(0 seconds ago)", "({{number}} {{seconds?}} ago)"},
		{nil, "1 second ago", "12 seconds ago", "{{number}} {{seconds?}} ago"},
		{nil, "30 seconds ago", "30 seconds ago", "30 seconds ago"},
		{nil, "mac 08:09:AB:12:CD:00 up", "mac 08:1F:EE:34:DA:00 up", "mac {{[0-9A-Fa-f:]{17}}} up"},
		{nil, "v1.2.3", "v1.3.0", "{{semver}}"},
		{nil, "v1.2.3-9fceb02", "v1.2.3-1234567", "v1.2.3-{{hex}}"},
		{nil, "1234e56", "1234567", "{{hex}}"},
		{nil, "user_9fceb02d", "user_0a1b2c3d", "user_{{hash8}}"},
		{nil, "bAd", "fed", "{{word}}"},
		{nil, "see /a/b/c.txt now", "see /d.log now", "see {{path}} now"},
		{nil, "(http://a/x?y=1)", "(http://a/z)", "({{url}})"},
		{nil, "n   9 x", "n  10 x", "n{{ +}}{{number}} x"},
		{nil, "main.go:15:06", "main.go:15:06", "main.go:15:06"},
		{nil, "\x1b[32m41\x1b[0m", "\x1b[32m42\x1b[0m", `{{"\x1b"}}[32m{{number}}{{"\x1b"}}[0m`},
		{nil, "{41} {{x}}", "{42} {{x}}", `{{{number}}} {{"{{"}}x}}`},
		{nil, "job 411\nend 411 7", "job 522\nend 522 8", "job {{job:number}}\nend {{job}} {{number}}"},
		{nil, "411 411 555 555", "522 522 666 666", "{{id:number}} {{id}} {{id2:number}} {{id2}}"},
		{nil, "41 41", "52 52", "{{number}} {{number}}"},
		{nil, "103 ms, 103 ms", "104 ms, 104 ms", "{{number}} ms, {{number}} ms"},
		{nil, "wall_ms=103 cpu_ms=103", "wall_ms=104 cpu_ms=104", "wall_ms={{number}} cpu_ms={{number}}"},
		{nil, "411 411", "522 533", "{{number}} {{number}}"},
		{nil, "15:06:07 15:06:07 3ms 3ms", "15:06:08 15:06:08 4ms 4ms", "{{time}} {{time}} {{duration}} {{duration}}"},
		{nil, "until 2040-01-01T00:00:01Z", "until 2040-01-01T00:00:02Z", "until {{timestamp}}"},
		{own, "BUG-1 BUG-7 n=1", "BUG-2 BUG-7 n=2", "{{ticket}} BUG-7 n={{number}}"},
		{own, "at 9fceb02 by ann", "at 0a1b2c3 by bo", "at {{sha7}} by {{token}}"},
	} {
		if got, v := learned(t, scopeWith(t, c.own), c.first, c.second); got.Source != c.want {
			t.Errorf("%q and %q give %q, %+v; want %q", c.first, c.second, got.Source, v, c.want)
		}
	}
}

func TestWhatNoPatternFitsIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"a b", "a", "no named pattern"},
		{"a", "a b", "no named pattern"},
		{"a b", "a  b", "no named pattern"},
		{"key ab/cd+e", "key f+g/hij", "no named pattern"},
		{"a\nb", "a", "number of lines"},
		{"1\n2", "2\n1", "order"},
		{"got 1 x7f\ngot 2 y8g", "got 2 z9h\ngot 1 w0i", "order"},
		{"a\n b\nc", "a\n b\n c", "one expectation"},
	} {
		if got, v := learned(t, scopeWith(t, nil), c[0], c[1]); v == nil || !strings.Contains(v.Reason, c[2]) {
			t.Errorf("%q and %q give %q, %+v", c[0], c[1], got.Source, v)
		}
	}
}

var layouts = []string{
	time.ANSIC, time.UnixDate, time.RubyDate, time.RFC1123, time.RFC1123Z, time.RFC3339, time.RFC3339Nano, time.Kitchen,
	time.Stamp, time.StampMicro, time.DateTime, time.DateOnly, time.TimeOnly, "15:04", "Mon Jan 2 15:04:05 2006 -0700",
	"Jan _2 15:04", "2006-01-02 15:04:05.000000000 -0700", "2006/01/02 15:04:05", "01/02/06", "02.01.2006", "1/2/2006",
	"January 2, 2006", "Monday, 2 January 2006", "02/Jan/2006:15:04:05 -0700", "20060102", "log_20060102-150405.txt",
	"20060102150405", "20060102T150405Z", "2006-01-02T15:04:05",
}

func TestATimeOfTheRunGetsAPatternForAnyTimeAndAnotherStays(t *testing.T) {
	random, scope := rand.New(rand.NewPCG(1, 1)), scopeWith(t, nil)
	formats := []func(time.Time) string{
		func(at time.Time) string { return fmt.Sprint(at.Unix()) },
		func(at time.Time) string { return fmt.Sprint(at.UnixMilli()) },
	}
	for _, layout := range layouts {
		formats = append(formats, func(at time.Time) string { return at.Format(layout) })
	}
	for _, format := range formats {
		for _, zone := range []*time.Location{time.UTC, india} {
			line := func(at time.Time) string { return "at " + format(at.In(zone)) + " (3 items)" }
			lesson, _ := learned(t, scope, line(began), line(began))
			for range 20 {
				later := line(began.Add(time.Duration(random.Int64N(int64(10_000 * time.Hour)))))
				if !holds(t, scope, lesson, later) ||
					!strings.HasSuffix(lesson.Source, " (3 items)") {
					t.Fatalf("%q gives %q, which is wrong for %q", line(began), lesson.Source, later)
				}
			}
			past := line(began.AddDate(-1, -1, -1).Add(-time.Hour))
			if lesson, _ := learned(t, scope, past, past); lesson.Source != past {
				t.Errorf("%q became %q", past, lesson.Source)
			}
		}
	}
	const lastYear = "Mon Mar  4 15:06:07 UTC 2030"
	if lesson, _ := learned(t, scope, lastYear, lastYear); lesson.Source != lastYear {
		t.Errorf("%q became %q", lastYear, lesson.Source)
	}
}

func TestTodaysNamesGetPatternsUnlessTheyLookFixed(t *testing.T) {
	scope := scopeWith(t, nil)
	for output, want := range map[string]string{
		"Happy Tuesday!":       "Happy {{weekday}}!",
		"Tue 15:06, 3 items":   "{{weekday}} {{time}}, 3 items",
		"Tuesday, March 4":     "{{weekday}}, {{month_day}}",
		"04 Mar; March 2031":   "{{number}} {{month}}; {{month}} {{number}}",
		"month: March":         "month: {{month}}",
		"Friday":               "",
		"Monday\nTuesday":      "",
		"March 5":              "",
		"March 2030":           "",
		"March on":             "",
		"Tue 2019-05-07":       "",
		"Tuesday, 7 May 2019":  "",
		"Tuesdays in Marchena": "",
	} {
		if got, v := learned(t, scope, output, output); got.Source != cmp.Or(want, output) {
			t.Errorf("%q gives %q, %+v", output, got.Source, v)
		}
	}
	d := draftOf(t, scope, "due Tuesday")
	d.Script = `run("todo add --due Tuesday")`
	if got, _ := Lines(t.Context(), d, d, period); got.Source != d.Actual {
		t.Errorf("a name from the script gives %q", got.Source)
	}
}

func TestAValueIsCapturedAcrossChecksOnlyIfItRecursInEveryRun(t *testing.T) {
	scope := scopeWith(t, nil)
	for _, c := range []struct {
		runs []string // the outputs of each, with | between them
		want string
	}{
		{[]string{"job 101|none|end 101", "job 202|none|end 202"}, "job {{job:number}}|none|end {{job}}"},
		{[]string{"101 333|333 101", "202 444|444 202"}, "{{id:number}} {{id2:number}}|{{id2}} {{id}}"},
		{[]string{"101|101", "202|203"}, "{{number}}|{{number}}"},
		{[]string{"101|101|101", "202|202|202", "303|304|303"}, "{{id:number}}|{{number}}|{{id}}"},
		{[]string{"101|101", "101|101"}, "101|101"},
		{[]string{"7|7", "8|8"}, "{{number}}|{{number}}"},
		{[]string{"took 101|took 101", "took 102|took 102"}, "took {{number}}|took {{number}}"},
	} {
		runs := make([][]Step, len(c.runs))
		for i, outputs := range c.runs {
			for output := range strings.SplitSeq(outputs, "|") {
				runs[i] = append(runs[i], Step{Draft: draftOf(t, scope, output)})
			}
		}
		for i, step := range runs[0] {
			lesson, _ := Lines(t.Context(), step.Draft, runs[1][i].Draft, period)
			for _, run := range runs {
				run[i].Lesson = lesson
			}
		}
		Capture(t.Context(), runs)
		var got []string
		for _, step := range runs[0] {
			got = append(got, step.Lesson.Source)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q give %q, want %q", c.runs, got, c.want)
		}
	}
}

func TestAZoneMayBeAPOSIXRule(t *testing.T) {
	for tz, want := range map[string]int{"": 0, "UTC": 0, "JST-9": 9 * 3600, "<-0330>3:30": -3*3600 - 1800} {
		if _, offset := began.In(zoneOf(tz)).Zone(); offset != want {
			t.Errorf("%q is %d seconds east, want %d", tz, offset, want)
		}
	}
}

// A program makes an output in which the fixed words are the same at each call, and the rest is new.
func program(random *rand.Rand) (run func() string, fixed []string) {
	calls := 0
	values := []func() string{
		func() string { return fmt.Sprint(1000*calls + random.IntN(1000)) },
		func() string { return fmt.Sprintf("%016x", random.Uint64()|0xa<<60) },
		func() string { return fmt.Sprintf("%d.%02ds", calls, random.IntN(100)) },
		func() string {
			return fmt.Sprintf("%08x-%04x-4000-8000-%012x", random.Uint32(), random.IntN(1<<16), random.Int64N(1<<48))
		},
		func() string { return began.Add(time.Duration(calls) * time.Second).Format(time.UnixDate) },
		func() string { return began.Format(time.DateOnly) },
	}
	words := []string{"3 items", "v1.2.0", "2001-02-03", "café", `"q"`, "{{x}}", "deadbeef", `a\b`, "10:30", "0.5s"}
	var parts []func() string
	for line := range 1 + random.IntN(4) {
		for place := range 1 + random.IntN(4) {
			label := fmt.Sprintf("key%c%c%s", 'g'+line, 'g'+place, []string{" ", "=", ": "}[random.IntN(3)])
			value := values[random.IntN(len(values))]
			if random.IntN(2) == 0 {
				word := words[random.IntN(len(words))]
				value, fixed = func() string { return word }, append(fixed, label+word)
			}
			parts = append(parts, func() string { return label + value() + ", " })
		}
		parts = append(parts, func() string { return "end\n" })
	}
	return func() string {
		calls++
		var out strings.Builder
		for _, part := range parts {
			out.WriteString(part())
		}
		return out.String()
	}, fixed
}

func TestALessonHoldsForLaterRunsAndForNoChangeToWhatWasFixed(t *testing.T) {
	random, scope := rand.New(rand.NewPCG(2, 2)), scopeWith(t, nil)
	for range 200 {
		run, fixed := program(random)
		first := run()
		lesson, v := learned(t, scope, first, run())
		if later := run(); v != nil || !holds(t, scope, lesson, later) {
			t.Fatalf("%q gives %q, %+v, which is wrong for %q", first, lesson.Source, v, later)
		}
		for _, text := range fixed {
			changed := strings.Replace(first, text, text[:len(text)-1]+"9", 1)
			if holds(t, scope, lesson, changed) {
				t.Fatalf("%q takes a change to %q", lesson.Source, text)
			}
		}
	}
}

func scrubbed(t testing.TB, scope match.Scope, rules []Rule, text string) string {
	t.Helper()
	for _, rule := range rules {
		pattern, err := scope.Compile(rule.Pattern)
		if err != nil {
			t.Fatal(err)
		}
		text = pattern.ReplaceAll(text, rule.Text)
	}
	return text
}

func TestAScrubMakesLaterRunsEqualAndKeepsWhatWasFixed(t *testing.T) {
	random, scope := rand.New(rand.NewPCG(3, 3)), scopeWith(t, nil)
	for range 200 {
		run, fixed := program(random)
		first := run()
		rules := Scrub{Scope: scope}.Extend(first, run(), "", period)
		got, later := scrubbed(t, scope, rules, first), scrubbed(t, scope, rules, run())
		if Compare(got, later, "", period) != nil ||
			slices.ContainsFunc(fixed, func(text string) bool { return !strings.Contains(got, text) }) {
			t.Fatalf("%s makes %q of %q, and later %q", FormatRules(rules), got, first, later)
		}
	}
}

func TestAnyTwoOutputsAreRefusedOrCovered(t *testing.T) {
	pieces := []string{
		"1", "23", "a", "é", "\xff", " ", "\t", "\n", "-", ".", ":", "/", "_", "{", "{{", "}}", `\`, `"`, "\x1b[",
		"m", "s", "15:06", "2031-03-04", "Mar 4 ", "...",
	}
	random, scope := rand.New(rand.NewPCG(4, 4)), scopeWith(t, map[string]string{"own": `\d*-?a`})
	for range 1000 {
		var first, second string
		for range random.IntN(8) {
			piece := pieces[random.IntN(len(pieces))]
			if first += piece; random.IntN(4) == 0 {
				piece = pieces[random.IntN(len(pieces))]
			}
			second += piece
		}
		if lesson, v := learned(t, scope, first, second); v != nil && first == second {
			t.Fatalf("%q is refused beside itself: %s", first, v.Reason)
		} else if v == nil && !holds(t, scope, lesson, second) {
			t.Fatalf("%q is wrong for %q", lesson.Source, second)
		}
		rules := Scrub{Scope: scope}.Extend(first, second, "", period)
		if rules != nil && scrubbed(t, scope, rules, first) != scrubbed(t, scope, rules, second) {
			t.Fatalf("%s leaves %q and %q different", FormatRules(rules), first, second)
		}
	}
}
