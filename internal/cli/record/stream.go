package record

import (
	"context"
	"slices"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/script/literal"
)

const emptyLiteral = `""`

// A stream is the stdout or stderr of a recorded command.
type stream struct {
	name    string
	literal string         // the source of its expectation; "" if it is not checked
	drafts  []*learn.Draft // what an update would write for each output so far; the prompt's comes first
	lesson  *learn.Lesson  // that holds for them all
	// optional marks the stdout of $(...). It is checked only to capture a value that another stream has too.
	optional bool
}

// add takes the output of another run, which the text of script may have caused. The first becomes the expectation.
func (s *stream) add(ctx context.Context, scope match.Scope, output, script string) error {
	site := literal.Site{Source: indent + emptyLiteral + "\n", Start: len(indent), End: len(indent + emptyLiteral)}
	scope.Vars = nil // the captures are chosen afresh after each run
	spelt, err := literal.Rewrite(ctx, site, scope, output, false)
	if err != nil {
		return err
	}
	if s.drafts == nil {
		s.literal = spelt.Text
	}
	draft := learn.Draft{Scope: scope, Actual: output, Script: script}
	s.drafts = append(s.drafts, literal.Describe(draft, emptyLiteral, spelt.Text))
	return nil
}

// generalize finds a lesson that holds for every output, or says why there is none.
func (s *stream) generalize(ctx context.Context, period learn.Period) *learn.Variation {
	var why *learn.Variation
	s.lesson = nil
	for _, later := range s.drafts[1:] {
		lesson, variation := learn.Lines(ctx, s.drafts[0], later, period)
		if variation != nil {
			why = variation
			continue
		}
		i := slices.IndexFunc(s.drafts, func(d *learn.Draft) bool { return !lesson.HoldsFor(ctx, d) })
		if i < 0 {
			s.lesson = lesson
			return nil
		}
		if why == nil {
			why = &learn.Variation{
				Reason: "no named patterns fit all the runs", First: later.Actual, Second: s.drafts[i].Actual,
			}
		}
	}
	return why
}

// applyLessons captures the values that recur in the commands' streams, and makes their lessons their expectations.
func applyLessons(ctx context.Context, commands []*statement) {
	var streams []*stream
	for _, c := range commands {
		streams = append(streams, c.checked()...)
	}
	streams = slices.DeleteFunc(streams, func(s *stream) bool { return s.lesson == nil })
	runs := make([][]learn.Step, 1+maxReplays)
	for _, s := range streams {
		for run, draft := range s.drafts {
			runs[run] = append(runs[run], learn.Step{Draft: draft, Lesson: s.lesson})
		}
	}
	learn.Capture(ctx, runs)
	for _, s := range streams {
		if s.literal = s.lesson.Source; s.optional && s.literal == s.lesson.Standalone {
			s.literal = ""
		}
	}
}
