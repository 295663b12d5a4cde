// Package plan finds the cases that a run is asked for, in any format, and runs nothing.
package plan

import (
	"context"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// A Source is where cases come from: a project's root and its formats.
type Source struct {
	Root    string
	Formats []Format                // the first that claims a path has it
	Tests   []string                // the paths from Root that run when none is given
	RowName func(row string) string // gives a row's name in ids, with secrets masked
	Outside bool                    // a target may lie outside Root

	History    *history.Store // nil if it cannot be used
	HistoryErr error          // why not
}

// A Format is a format, with what a project says of it.
type Format struct {
	format.Format
	Definition format.Definition
	Listed     []string // the absolute paths that the project gives to it, sorted
}

// A Request says which cases to run.
type Request struct {
	Dir       string // the real current directory
	Targets   []Target
	Run, Skip string   // regular expressions for ids
	Tags      []string // each must hold; "!name" holds for a case without that tag
	Shard     Shard
	First     []event.Case

	Failed, Unclassified bool // only cases whose latest verdict is that
	Forget               bool // cases that no longer exist may be dropped from the history
}

// A Plan is what a run is to do. It does not change, so several runs can share it.
type Plan struct {
	Source
	Entries  []*Entry
	Gone     []event.Case // cases to run again that no longer exist
	Warnings []string
	Flags    []string // for the history: those that a rerun needs
	// ErrIfEmpty is the error of a run in which the filters turn out to leave no row.
	ErrIfEmpty error

	files map[string][]*Entry // all the cases of each file that was read
}

// An Entry is a case or a table, as far as it can be known without running anything.
type Entry struct {
	event.Case
	Code    format.Case
	Problem error // why its file cannot run, if so

	allRows     bool
	rows        []string // those that were asked for by name
	fromHistory bool     // rows come from the history, so some may be gone

	filters           []func(id string) bool // that a row must pass
	firstRow, rowStep int                    // this shard has every rowStep-th sorted row from firstRow; 0 means all
}

// Make selects the cases that r asks for.
func Make(ctx context.Context, source Source, r Request) (*Plan, error) {
	p := &Plan{Source: source, files: map[string][]*Entry{}}
	var err error
	if r.Failed || r.Unclassified {
		err = p.addFromHistory(ctx, r)
	} else if err = p.addTargets(ctx, r); err == nil {
		err = p.filter(ctx, r)
	}
	if err == nil {
		err = p.shard(ctx, r.Shard)
	}
	p.Entries = Ahead(p.Entries, r.First, func(e *Entry) string { return e.ID })
	return p, err
}

// Of is the plan of all the given cases of one file.
func Of(root, file string, cases []format.Case) *Plan {
	entries := entriesOf(file, cases, nil)
	for _, e := range entries {
		e.allRows = true
	}
	return &Plan{Source: Source{Root: root}, Entries: entries, files: map[string][]*Entry{file: entries}}
}

func entriesOf(file string, cases []format.Case, problem error) (entries []*Entry) {
	if problem != nil {
		cases = make([]format.Case, 1)
	}
	for _, c := range cases {
		entries = append(entries, &Entry{Case: caseid.ID{File: file, Name: c.Name}.Case(), Code: c, Problem: problem})
	}
	return entries
}

// Partial returns the ids of the tables and files of which the plan has only some cases, and the set of
// files concerned.
func (p *Plan) Partial() (ids []string, files map[string]bool) {
	planned, files := map[string]int{}, map[string]bool{}
	for _, e := range p.Entries {
		if planned[e.File]++; !e.isWhole() {
			ids, files[e.File] = append(ids, e.ID), true
		}
	}
	for file, n := range planned {
		if n < len(p.files[file]) {
			ids, files[file] = append(ids, file), true
		}
	}
	slices.Sort(ids)
	return ids, files
}

// LeavesOut returns a predicate for cases that still exist and are not in the plan. It is not safe for
// concurrent use. rowName is as in Source.
func (p *Plan) LeavesOut(rowName func(string) string) func(event.Case) bool {
	planned := make(map[*Entry]bool, len(p.Entries))
	for _, e := range p.Entries {
		planned[e] = true
	}
	tests := map[string]map[string]*Entry{} // by file and name
	return func(c event.Case) bool {
		if tests[c.File] == nil {
			tests[c.File] = map[string]*Entry{}
			for _, e := range p.entriesIn(c.File) {
				tests[c.File][e.Name] = e
			}
		}
		e := tests[c.File][c.Name]
		return e != nil && (!planned[e] || e.rowStep > 0 || c.Row != "" && !e.passes(c.ID) ||
			!e.allRows && !slices.ContainsFunc(e.rows, func(row string) bool { return rowName(row) == c.Row }))
	}
}
