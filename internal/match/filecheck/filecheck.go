// Package filecheck reads the directives of LLVM's FileCheck and checks an input
// against them, with the verdicts of FileCheck 19.
package filecheck

import (
	"context"
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
)

// Options are FileCheck's flags. The zero value has its defaults.
type Options struct {
	CheckPrefixes       []string
	CommentPrefixes     []string
	Defines             []string // NAME=TEXT or #NAME=EXPRESSION, as after -D
	ImplicitNots        []string
	MatchFullLines      bool
	StrictWhitespace    bool
	IgnoreCase          bool
	VarScope            bool
	AllowUnusedPrefixes bool
	AllowDAGOverlap     bool

	// Fallbacks are the values of string variables that nothing else defines.
	Fallbacks map[string]string
	// Pedantic makes an error of a near miss, and of any unknown suffix on a prefix.
	Pedantic bool
	// NotSeesHidden makes NOT also look at the input without its escape codes.
	NotSeesHidden bool
}

// A Place is a part of one line of the check file, in bytes. Line counts from 1,
// and is 0 for what lies in no line, such as an option.
type Place struct{ Line, Offset, Length int }

// A Problem is a mistake in the directives or options, or a directive that does not hold.
type Problem struct {
	Kind    event.Kind
	Message string
	Place
	Source string // the line at Place
	Diff   event.Diff
	Notes  []event.Note
}

func (p *Problem) Error() string { return p.Message }

// A File is a parsed check file. It may check any number of inputs, also at once.
type File struct {
	// NearMisses are the first few words that look like directives but are none.
	NearMisses []*Problem

	options    Options
	source     string
	directives []directive
	implicit   []directive
	defined    variables
}

// Directives counts the directives in the file.
func (f *File) Directives() int { return len(f.directives) }

// An Outcome is the verdict on one input.
type Outcome struct {
	// Failures has the first failure of each LABEL block, for the first few blocks
	// that fail. It is empty if every directive holds.
	Failures []*Problem
	// Captures has the text that each variable last matched.
	Captures map[string]string
}

// maxProblems bounds the failures and the near misses of one file.
const maxProblems = 10

// Check checks input against the directives. An error means that there is no verdict:
// ctx ended, or it is a *Problem that names a limit.
func (f *File) Check(ctx context.Context, input string) (Outcome, error) {
	c := &checker{
		File: f, original: input, input: canonical(input, f.options.StrictWhitespace),
		vars: f.defined.clone(), captures: map[string]string{}, machine: machine{ctx: ctx},
	}
	c.blocks()
	if c.machine.err != nil {
		return Outcome{}, c.machine.err
	}
	return Outcome{Failures: c.failures, Captures: c.captures}, nil
}

// A span is the bytes from start up to end.
type span struct{ start, end int }

// problem points at a span of a line of the canonical check file.
func (f *File) problem(kind event.Kind, line int, at span, format string, args ...any) *Problem {
	p := &Problem{Kind: kind, Message: fmt.Sprintf(format, args...)}
	if line > 0 {
		p.Source = strings.TrimSuffix(explain.TextRows(f.source, false)(line-1).Text, "\r")
		start := originalOffset(p.Source, at.start, f.options.StrictWhitespace)
		p.Place = Place{line, start, originalOffset(p.Source, at.end, f.options.StrictWhitespace) - start}
	}
	return p
}
