package match

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// An Editor changes an expectation in the syntax of the file that holds it. Its methods return the value of the new
// source, or false if that is not valid.
type Editor interface {
	// Revise starts again from the original and applies r. careful is as in Scope.revise.
	Revise(r Revision, careful bool) (Expectation, bool)
	// Reindent changes the indentation of the result of Revise, which was want.
	Reindent(want Expectation, indents []Indent) (Expectation, bool)
}

// Updated is the result of a successful Update.
type Updated struct {
	Outcome Outcome  // of checking the output against it
	Taken   []string // the lines of the output that were written into it
}

// Update has editor change want so that an exact check of actual passes. Patterns that still match are kept. The result
// is checked against actual, and an error says why none passed.
func (s Scope) Update(
	ctx context.Context, actual string, want Expectation, strict bool, editor Editor,
) (Updated, error) {
	why := errors.New("no spelling of the output matches it")
	for _, careful := range []bool{false, true} {
		revision, err := s.revise(ctx, actual, want, strict, careful)
		if err != nil {
			return Updated{}, err
		}
		revised, ok := editor.Revise(revision, careful)
		if ok && !strict {
			// An error here is one in the check below, too.
			if indents, _ := s.reindent(ctx, actual, revised, revision.Nest); len(indents) > 0 {
				revised, ok = editor.Reindent(revised, indents)
			}
		}
		if !ok {
			continue
		}
		if outcome, err := s.Check(ctx, actual, revised, Options{Strict: strict}); err != nil {
			why = errors.New("afterwards " + err.Error())
		} else if outcome.Mismatch == nil {
			return Updated{outcome, revision.Taken}, nil
		}
	}
	return Updated{}, why
}

// UpdateLines is Update for plain lines, without their line ends. It does not change expected.
func (s Scope) UpdateLines(
	ctx context.Context, actual string, expected []string, strict bool,
) ([]string, Updated, error) {
	editor := linesEditor{original: expected}
	updated, err := s.Update(ctx, actual, Expectation{Lines: expected, IsList: true}, strict, &editor)
	if err != nil {
		return nil, Updated{}, err
	}
	return editor.lines, updated, nil
}

type linesEditor struct{ original, lines []string }

func (d *linesEditor) Revise(r Revision, _ bool) (Expectation, bool) {
	d.lines = Apply(d.original, r.Edits)
	return Expectation{Lines: d.lines, IsList: true}, true
}

func (d *linesEditor) Reindent(_ Expectation, indents []Indent) (Expectation, bool) {
	for _, indent := range indents {
		d.lines[indent.At] = indent.Text + strings.TrimLeft(d.lines[indent.At], " \t")
	}
	return Expectation{Lines: d.lines, IsList: true}, true
}

// Apply returns a copy of lines with the edits made.
func Apply(lines []string, edits []Edit) (edited []string) {
	done := 0
	for _, edit := range edits {
		at := edit.At
		if at < 0 {
			at = len(lines)
		}
		edited, done = append(append(edited, lines[done:at]...), edit.Lines...), at
		if edit.Replace {
			done++
		}
	}
	return slices.Concat(edited, lines[done:])
}
