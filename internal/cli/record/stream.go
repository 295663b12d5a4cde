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
	literal string         // the source of its expectation
	drafts  []*learn.Draft // what an update would write for each output so far; the prompt's comes first
}

// add takes the output of another run. The first becomes the expectation.
func (s *stream) add(ctx context.Context, scope match.Scope, output string) error {
	site := literal.Site{Source: indent + emptyLiteral + "\n", Start: len(indent), End: len(indent + emptyLiteral)}
	spelt, err := literal.Rewrite(ctx, site, scope, output, false)
	if err != nil {
		return err
	}
	if s.drafts == nil {
		s.literal = spelt.Text
	}
	s.drafts = append(s.drafts, literal.Describe(learn.Draft{Scope: scope, Actual: output}, emptyLiteral, spelt.Text))
	return nil
}

// generalize makes the expectation one that holds for every output, or says why there is none.
func (s *stream) generalize(ctx context.Context, period learn.Period) *learn.Variation {
	var why *learn.Variation
	for _, later := range s.drafts[1:] {
		lesson, variation := learn.Lines(ctx, s.drafts[0], later, period)
		if variation != nil {
			why = variation
			continue
		}
		i := slices.IndexFunc(s.drafts, func(d *learn.Draft) bool { return !d.Holds(ctx, lesson.Want) })
		if i < 0 {
			s.literal = lesson.Source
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
