package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

var errNoneSelected = errors.New("no case selected")

// filter applies r's tags, and then its regular expressions.
func (p *Plan) filter(ctx context.Context, r Request) error {
	found := len(p.Entries)
	for _, tag := range r.Tags {
		name, negated := strings.CutPrefix(tag, "!")
		if err := p.checkTag(ctx, r, name); err != nil {
			return err
		}
		// A file that does not compile may hold the very cases that are asked for.
		p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool {
			return e.Problem == nil && slices.Contains(e.Code.Tags, name) == negated
		})
		if len(p.Entries) == 0 {
			return fmt.Errorf("%w: --tag %s leaves none of the %d found", errNoneSelected, tag, found)
		}
	}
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
		p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool { return !p.match(ctx, e, re, f.keep) })
		p.ErrIfEmpty = fmt.Errorf("%w: %s %s leaves none of the %d found; `starcheck list` shows their ids",
			errNoneSelected, f.flag, f.expr, found)
		if len(p.Entries) == 0 {
			return p.ErrIfEmpty
		}
	}
	return nil
}

// match filters e by re: with keep it retains what matches, and otherwise what does not. It reports
// whether anything may be left of e. A match of a table's id applies to all its rows.
func (p *Plan) match(ctx context.Context, e *Entry, re *regexp.Regexp, keep bool) bool {
	if re.MatchString(e.ID) {
		return keep
	} else if e.Code.Rows == nil {
		return !keep || e.Problem != nil
	}
	before, known := p.knownRows(ctx, e)
	e.filters = append(e.filters, func(id string) bool { return re.MatchString(id) == keep })
	if !known {
		return true
	}
	after, _ := p.knownRows(ctx, e)
	if len(after) == len(before) && (len(after) > 0 || !keep) {
		e.filters = e.filters[:len(e.filters)-1]
		return true
	}
	return len(after) > 0
}

// checkTag refuses a tag that no case has, among those found or else among the project's own tests.
func (p *Plan) checkTag(ctx context.Context, r Request, name string) error {
	tags := p.Tags()
	if !slices.Contains(tags, name) && !p.Outside {
		all := &Plan{Source: p.Source, files: map[string][]*Entry{}}
		_ = all.addTargets(ctx, Request{Dir: r.Dir}) // what cannot be found has no tags
		tags = append(tags, all.Tags()...)
	}
	broken := slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Problem != nil })
	if slices.Contains(tags, name) || broken { // a file that does not compile may have it, and fails the run anyway
		return nil
	}
	return fmt.Errorf("--tag: no case has the tag %q%s", name, suggest.Hint(name, tags))
}

// Tags lists the tags in the files that were read.
func (p *Plan) Tags() (tags []string) {
	for _, entries := range p.files {
		for _, e := range entries {
			tags = append(tags, e.Code.Tags...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// A Shard is part Index, from 1, of Count parts of the selected cases. Its zero value is all of them.
type Shard = struct{ Index, Count int }

// shard keeps one part of the plan. Cases and rows are assigned round-robin in the order of their ids, so
// parts differ in size by one at most, and do not depend on the order of paths or on history. A table
// whose rows are not known yet stays in every part, and counts as one.
func (p *Plan) shard(ctx context.Context, s Shard) error {
	if s == (Shard{}) {
		return nil
	}
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("there is no shard %d of %d; they count from 1", s.Index, s.Count)
	}
	mine, assigned := map[*Entry]bool{}, 0
	byID := func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) }
	for _, e := range slices.SortedFunc(slices.Values(p.Entries), byID) {
		rows, known := p.knownRows(ctx, e)
		first, count := ((s.Index-1-assigned)%s.Count+s.Count)%s.Count, max(len(rows), 1)
		mine[e], assigned = first < count || !known, assigned+count
		if (len(rows) > 1 || !known) && s.Count > 1 {
			e.firstRow, e.rowStep = first, s.Count
		}
	}
	p.ErrIfEmpty = nil // the other parts may have the cases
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
	front := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted[id(item)] })
	back := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return wanted[id(item)] })
	return append(front, back...)
}
