package secret

import (
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// MaskEvent returns a copy of e in which no text that a case can influence holds a secret.
func (set Set) MaskEvent(e event.Event) event.Event {
	if len(set) == 0 {
		return e
	}
	switch e := e.(type) {
	case event.BuildEnd:
		e.Command = *set.command(&e.Command)
		if e.Failure != nil {
			e.Failure = new(set.MaskFailure(*e.Failure))
		}
		return e
	case event.Table:
		e.Rows = mapped(e.Rows, set.rowOf)
		return e
	case event.CaseStart:
		e.Case = set.rowOf(e.Case)
		return e
	case event.Step:
		e.ID, e.Command = set.id(e.ID), set.command(e.Command)
		e.Check, e.Print = set.maskMessage(e.Check), set.Mask(e.Print)
		return e
	case event.CaseEnd:
		e.Case, e.Reason, e.Failures = set.rowOf(e.Case), set.Mask(e.Reason), mapped(e.Failures, set.MaskFailure)
		e.Retried = mapped(e.Retried, set.MaskFailure)
		e.Golden = mapped(e.Golden, func(g event.Golden) event.Golden {
			g.File, g.Old, g.New = set.Mask(g.File), set.Mask(g.Old), set.Mask(g.New)
			return g
		})
		return e
	case event.Notice:
		e.Text = set.Mask(e.Text)
		return e
	}
	return e
}

// MaskFailure returns a copy of f without secrets.
func (set Set) MaskFailure(f event.Failure) event.Failure {
	if len(set) == 0 {
		return f
	}
	f.Message, f.Source, f.Golden = set.maskMessage(f.Message), set.Mask(f.Source), set.Mask(f.Golden)
	f.Command, f.Diff, f.Actual = set.command(f.Command), set.maskDiff(f.Diff), set.Mask(f.Actual)
	f.Notes = mapped(f.Notes, func(n event.Note) event.Note {
		masked := set.maskMessage(n.Text)
		if masked != n.Text || set.In(n.Colored) != "" || set.In(ansi.Strip(n.Colored)) != "" {
			n.Colored = "" // a change of colour may split the secret
		}
		n.Text = masked
		return n
	})
	return f
}

func (set Set) command(c *event.Command) *event.Command {
	if c == nil {
		return nil
	}
	masked := *c
	masked.Text, masked.Stdout, masked.Stderr = set.Mask(c.Text), set.Mask(c.Stdout), set.Mask(c.Stderr)
	return &masked
}

func (set Set) rowOf(c event.Case) event.Case {
	c.ID, c.Row = set.id(c.ID), set.MaskRow(c.Row)
	return c
}

// id masks the row of an id. The rest comes from the project's files, and must match the plan.
func (set Set) id(id string) string {
	for _, reading := range caseid.Readings(id) {
		if reading.Row != "" {
			reading.Row = set.MaskRow(reading.Row)
			return reading.String()
		}
	}
	return id
}

// mapped returns a copy of items with each one changed. The copy of nil is nil.
func mapped[S ~[]E, E any](items S, change func(E) E) S {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}
