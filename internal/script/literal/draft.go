package literal

import (
	"strings"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/learn"
)

// Describe fills in d.Old, d.New and d.Spell from a literal's source before and after an update.
func Describe(d learn.Draft, old, source string) *learn.Draft {
	flat := func(source string) string {
		want, _ := valueOf(source) // both have been read before
		return want.Text + strings.Join(want.Lines, "\n")
	}
	d.Old, d.New = flat(old), flat(source)
	d.Spell = func(holes []learn.Hole) (string, match.Expectation, bool) {
		filled := learn.Fill(source, inSource(source, holes))
		want, ok := valueOf(filled)
		return filled, want, ok
	}
	return &d
}

// inSource converts the offsets of holes from the literal's value to its source.
func inSource(source string, holes []learn.Hole) (moved []learn.Hole) {
	items := []item{{0, len(source)}}
	if strings.HasPrefix(source, "[") {
		items = itemsOf(source)
	}
	offset, start := 0, 0 // in the value, and of the next hole in the source
	for _, it := range items {
		q := QuotingOf(source[it.start:])
		for at, end := it.start+len(q.Prefix)+len(q.Quote), it.end-len(q.Quote); at < end && len(holes) > 0; {
			size, meaning := q.Next(source[at:end])
			if offset == holes[0].Start {
				start = at
			}
			if at, offset = at+size, offset+len(meaning); offset == holes[0].End {
				moved, holes = append(moved, learn.Hole{Start: start, End: at, Pattern: holes[0].Pattern}), holes[1:]
			}
		}
		offset++ // the newline that joins the items
	}
	return moved
}
