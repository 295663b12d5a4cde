package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/secret"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// NeedsRows reports whether ChooseRows must be asked before the entry can run.
func (e *Entry) NeedsRows() bool { return e.Problem == nil && (e.Code.Rows != nil || e.rows != nil) }

// ChooseRows returns those of a table's rows that the plan asks for, comparing the names that rowName
// gives them. gone holds the rows that the history asked for and that no longer exist under that name.
func (e *Entry) ChooseRows(rows []string, rowName func(string) string) (chosen []string, gone []event.Case, err error) {
	names, exists := make([]string, len(rows)), make(map[string]bool, len(rows))
	for i, row := range rows {
		names[i] = rowName(row)
		exists[names[i]] = true
	}
	all, asked := e.allRows, map[string]bool{}
	for _, row := range e.rows {
		name := rowName(row)
		switch asked[name] = true; {
		case e.fromHistory && (!exists[name] || name != row):
			gone = append(gone, e.WithRow(row))
			all = all || !exists[name] && secret.IsMasked(row) // with other secrets it has another name
		case !exists[name]:
			return nil, nil, fmt.Errorf("has no row %q%s", name, suggest.Hint(name, names))
		}
	}
	for i, row := range rows {
		if (all || asked[names[i]]) && e.passes(e.WithRow(names[i]).ID) {
			chosen = append(chosen, row)
		}
	}
	if e.rowStep > 0 {
		assigned := map[string]bool{}
		for i, row := range slices.Sorted(slices.Values(chosen)) {
			assigned[row] = i%e.rowStep == e.firstRow
		}
		chosen = slices.DeleteFunc(chosen, func(row string) bool { return !assigned[row] })
	}
	return chosen, gone, nil
}

func (e *Entry) passes(id string) bool {
	return !slices.ContainsFunc(e.filters, func(keeps func(string) bool) bool { return !keeps(id) })
}

// IsChosenItself reports whether the entry is selected as a case of its own if it turns out to have no
// rows. Otherwise it is in the plan only because some of its rows might be selected.
func (e *Entry) IsChosenItself() bool { return e.passes(e.ID) && e.firstRow == 0 }

// isWhole reports whether every row of the entry is to run.
func (e *Entry) isWhole() bool { return e.allRows && e.filters == nil && e.rowStep == 0 }

// knownRows returns the chosen rows of e, if they can be known without running anything. A plain case has none.
func (p *Plan) knownRows(ctx context.Context, e *Entry) (chosen []string, known bool) {
	if e.Code.Rows == nil || e.Code.KnownRows == nil {
		return nil, e.Code.Rows == nil
	}
	rows, known := e.Code.KnownRows(ctx)
	chosen, _, err := e.ChooseRows(rows, p.RowName)
	return chosen, known && err == nil
}

// Cases returns the ids that e stands for: its rows if they are known, and otherwise its own.
func (p *Plan) Cases(ctx context.Context, e *Entry) (cases []event.Case) {
	rows, known := p.knownRows(ctx, e)
	if !known || len(rows) == 0 {
		return []event.Case{e.Case}
	}
	for _, row := range rows {
		cases = append(cases, e.WithRow(p.RowName(row)))
	}
	return cases
}
