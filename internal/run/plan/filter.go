package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/secret"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

var errNoneSelected = errors.New("no case selected")

func (p *Plan) filter(r Request) error {
	found := len(p.Entries)
	for _, f := range []struct {
		flag, expr string
		keep       bool
	}{{"--run", r.Run, true}, {"--skip", r.Skip, false}} {
		if f.expr == "" {
			continue
		}
		re, err := regexp.Compile(f.expr)
		if err != nil {
			return fmt.Errorf("%s: %w", f.flag, err)
		}
		// A file that does not compile may hold the very cases that --run asks for.
		p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool {
			return re.MatchString(e.ID) != f.keep && (e.Problem == nil || !f.keep)
		})
		if len(p.Entries) == 0 {
			return fmt.Errorf("%w: %s %s leaves none of the %d found; `starcheck list` shows their ids, "+
				"and a row is chosen by giving its id as a path", errNoneSelected, f.flag, f.expr, found)
		}
	}
	return nil
}

// A Shard is part Index, from 1, of Count parts of the selected cases. Its zero value is all of them.
type Shard = struct{ Index, Count int }

// shard keeps one part of the plan. Ids are dealt out in sorted order, so parts
// differ in size by one at most, and do not depend on the order of paths or on history.
func (p *Plan) shard(s Shard) error {
	if s == (Shard{}) {
		return nil
	}
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("there is no shard %d of %d; they count from 1", s.Index, s.Count)
	}
	mine := map[*Entry]bool{}
	for i, e := range slices.SortedFunc(slices.Values(p.Entries), func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) }) {
		mine[e] = i%s.Count == s.Index-1
	}
	if p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool { return !mine[e] }); len(p.Entries) == 0 {
		p.Warnings = append(p.Warnings,
			fmt.Sprintf("shard %d of %d is empty: there are fewer cases than shards", s.Index, s.Count))
	}
	return nil
}

// Ahead moves to the front the items that are among the cases first, or hold one of them.
func Ahead[T any](items []T, first []event.Case, id func(T) string) []T {
	if len(first) == 0 {
		return items
	}
	wanted := map[string]bool{}
	for _, c := range first {
		wanted[c.ID], wanted[caseid.Of(c).Test().String()] = true, true
	}
	var front, back []T
	for _, item := range items {
		if wanted[id(item)] {
			front = append(front, item)
		} else {
			back = append(back, item)
		}
	}
	return slices.Concat(front, back)
}

// NeedsRows reports whether ChooseRows must be asked before the entry can run.
func (e *Entry) NeedsRows() bool { return e.Problem == nil && (e.Code.Rows != nil || e.rows != nil) }

// ChooseRows returns those of a table's rows that the plan asks for. Rows go by the names that
// rowName gives them. gone holds those that only the history still knows by their name.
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
		case e.recalled && (!exists[name] || name != row):
			gone = append(gone, e.WithRow(row))
			all = all || !exists[name] && secret.IsMasked(row) // with other secrets it has another name
		case !exists[name]:
			return nil, nil, fmt.Errorf("has no row %q%s", name, suggest.Hint(name, names))
		}
	}
	for i, row := range rows {
		if all || asked[names[i]] {
			chosen = append(chosen, row)
		}
	}
	return chosen, gone, nil
}
