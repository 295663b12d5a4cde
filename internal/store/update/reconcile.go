package update

import (
	"context"
	"maps"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// Reconcile makes the values of a case's first run hold for its second too. It changes New where patterns
// cover what varies, and otherwise gives the value a Mismatch that is not acceptable. It returns the
// mismatch of a value that only the second run would change, if there is one.
func Reconcile(ctx context.Context, first, second []Value, period learn.Period) (unforeseen *event.Failure) {
	firsts, seconds := byPlace(first), byPlace(second)
	for _, v := range second {
		if v.Mismatch != nil && !slices.ContainsFunc(firsts[v.Place()], differs) {
			return v.Mismatch
		}
	}
	lessons := map[*Value]*learn.Lesson{}
	for place, values := range firsts {
		if slices.ContainsFunc(values, differs) {
			reconcilePlace(ctx, values, seconds[place], period, lessons)
		}
	}
	applyLessons(ctx, first, second, lessons)
	sameChecks := maps.EqualFunc(firsts, seconds, func(_, _ []*Value) bool { return true })
	refused := func(v Value) bool { return v.Mismatch != nil && !v.Mismatch.Acceptable }
	if !sameChecks && !slices.ContainsFunc(first, refused) {
		for i := range first {
			first[i].refuse("a second run of the case reached other checks")
		}
	}
	return nil
}

func differs(v *Value) bool { return v.Mismatch != nil }

func byPlace(values []Value) map[Place][]*Value {
	places := map[Place][]*Value{}
	for i, v := range values {
		places[v.Place()] = append(places[v.Place()], &values[i])
	}
	return places
}

// reconcilePlace pairs the values that the runs have for one place: several if it is checked in a loop or a helper.
// It adds to lessons what each pair teaches.
func reconcilePlace(
	ctx context.Context, first, second []*Value, period learn.Period, lessons map[*Value]*learn.Lesson,
) {
	if len(first) != len(second) {
		why := "a second run of the case did not make this check as often"
		if len(second) == 0 {
			why = "a second run of the case did not reach this check, or passed it"
		}
		first[slices.IndexFunc(first, differs)].refuse(why)
		return
	}
	for i, v := range first {
		switch again := second[i]; {
		case v.Mismatch == nil:
		case v.Draft != nil && again.Draft != nil:
			lesson, variation := learn.Lines(ctx, v.Draft, again.Draft, period)
			if variation != nil {
				v.refuseLines(variation)
				return
			}
			lessons[v], lessons[again] = lesson, lesson
		default:
			if variation := learn.Compare(v.New, again.New, v.expected(), period); variation != nil {
				v.refuseText(variation, period)
				return
			}
		}
	}
	shareLesson(ctx, slices.Concat(first, second), lessons)
}

// maxTried bounds the different lessons that shareLesson tries on every turn of a loop.
const maxTried = 8

// shareLesson gives all the turns of a loop the lesson of one, if it holds for them all. Values of one
// kind can teach different lessons by chance, as when a hash has no letter.
func shareLesson(ctx context.Context, turns []*Value, lessons map[*Value]*learn.Lesson) {
	if slices.ContainsFunc(turns, func(v *Value) bool { return lessons[v] == nil }) {
		return
	}
	tried := map[string]bool{}
	for _, turn := range turns {
		lesson := lessons[turn]
		if tried[lesson.Source] || len(tried) == maxTried {
			continue
		}
		tried[lesson.Source] = true
		fails := func(v *Value) bool { return lessons[v].Source != lesson.Source && !lesson.HoldsFor(ctx, v.Draft) }
		if !slices.ContainsFunc(turns, fails) {
			for _, v := range turns {
				lessons[v] = lesson
			}
			return
		}
	}
}

// applyLessons captures the values that recur in the case, and makes each lesson the New of its value in first.
func applyLessons(ctx context.Context, first, second []Value, lessons map[*Value]*learn.Lesson) {
	runs := make([][]learn.Step, 2)
	for run, values := range [][]Value{first, second} {
		for i, v := range values {
			if lesson := lessons[&values[i]]; lesson != nil {
				runs[run] = append(runs[run], learn.Step{Draft: v.Draft, Lesson: lesson})
			}
		}
	}
	learn.Capture(ctx, runs)
	for i := range first {
		if lesson := lessons[&first[i]]; lesson != nil {
			first[i].New, first[i].standalone = lesson.Source, lesson.Standalone
		}
	}
}

// Harmonize takes the values of several cases, after Reconcile. Where they want different texts in one place, such
// as a helper's literal, it drops the captures that tie each case's checks together, so that they may yet agree.
func Harmonize(cases [][]Value) {
	for changed := true; changed; {
		changed = false
		wanted, disputed := map[Place]string{}, map[Place]bool{}
		for _, v := range slices.Concat(cases...) {
			if other, seen := wanted[v.Place()]; seen && other != v.New {
				disputed[v.Place()] = true
			}
			wanted[v.Place()] = v.New
		}
		for _, values := range cases {
			if !slices.ContainsFunc(values, func(v Value) bool { return disputed[v.Place()] && v.isLinked() }) {
				continue
			}
			for i, v := range values {
				if v.isLinked() {
					values[i].New, changed = v.standalone, true
				}
			}
		}
	}
}

// isLinked reports whether New shares a new capture with another value of its case.
func (v Value) isLinked() bool { return v.standalone != "" && v.standalone != v.New }

// refuse marks v's mismatch, if it has one, as a failure that no update may accept, and says why.
func (v *Value) refuse(why string, notes ...event.Note) {
	if v.Mismatch == nil {
		return
	}
	f := *v.Mismatch
	f.Kind, f.Acceptable = event.KindCheck, false
	f.Notes = slices.Concat(f.Notes, []event.Note{{Label: "not updated", Text: why}}, notes)
	v.Mismatch = &f
}

func (v *Value) refuseVaried(variation *learn.Variation, advice event.Note) {
	outputs := variation.Notes()
	if v.refuse(variation.Reason, append(outputs, advice)...); outputs != nil {
		v.Mismatch.Diff = nil // it would show the first output twice
	}
}

func (v *Value) refuseLines(variation *learn.Variation) {
	advice := "write a pattern for what varies, or ... for lines that come and go; --update keeps them"
	if variation.Reordered && v.Draft.HasModes {
		advice = `use check_lines() with mode = "unordered"`
	} else if variation.Reordered {
		advice = "sort the lines"
	}
	v.refuseVaried(variation, phrase.Hint(advice))
}

// refuseText refuses a value that can hold no named patterns.
func (v *Value) refuseText(variation *learn.Variation, period learn.Period) {
	advice := phrase.Hint("make the output the same in every run, or cover what varies by hand")
	switch {
	case variation.Reordered && v.Scrub != nil:
		advice = phrase.Hint(`sort the lines, or use check_lines() with mode = "unordered"`)
	case variation.Reordered:
		advice = phrase.Hint("sort the lines")
	case v.Scrub != nil:
		advice = phrase.Hint("no scrub was found for it; use check_lines(), with patterns and ... for what varies")
		if rules := v.Scrub.Extend(variation.First, variation.Second, v.Old, period); rules != nil {
			advice = phrase.Hint("give golden() " + learn.FormatRules(rules))
		}
	}
	v.refuseVaried(variation, advice)
}
