package match

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/suggest"
	"github.com/starcheck/starcheck/internal/text/wide"
)

// A matcher is the state of one check. Throughout, i indexes wants and j the
// lines of out.
type matcher struct {
	Options
	meter
	scope   Scope
	partial bool // expected lines match parts of lines
	out     *output

	wants       []wanted
	nested      bool           // the expected lines are not all indented alike, and that counts
	hasGap      bool           // there is a "..."
	openEnd     bool           // a "..." follows the last expected line
	quotedSpace bool           // lines that are equal once trimmed may match differently
	lastUse     map[string]int // the last expected line to use each earlier line's capture

	values   map[string]string // the captures so far
	revising bool              // every difference counts, not only those that a report has room for
}

// Check compares actual with want. An error means that there is no verdict: it
// is a *PatternError, a *LimitError, the cause of ctx's end, or about o. Text in
// UTF-16 is an error too, where the verdict would rest on not finding something.
func (s Scope) Check(ctx context.Context, actual string, want Expectation, o Options) (Outcome, error) {
	m, err := s.newMatcher(ctx, actual, want, o)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := m.check()
	if err == nil && (o.Mode == Absent || outcome.Mismatch != nil) {
		if err := wide.Refuse(actual, append([]string{want.Text}, want.Lines...)...); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, err
}

func (s Scope) newMatcher(ctx context.Context, actual string, want Expectation, o Options) (*matcher, error) {
	if o.Mode == "" {
		o.Mode = Exact
	}
	switch {
	case !slices.Contains(Modes(), string(o.Mode)):
		hint := cmp.Or(suggest.Hint(string(o.Mode), Modes()), "; the modes are "+strings.Join(Modes(), ", "))
		return nil, fmt.Errorf("unknown mode %q%s", o.Mode, hint)
	case o.Window < 0:
		return nil, fmt.Errorf("window must be at least 1, not %d", o.Window)
	case o.Window > 0 && o.Mode != Ordered:
		return nil, fmt.Errorf("window needs mode %q, not %q", Ordered, o.Mode)
	case len(actual) >= math.MaxInt32:
		return nil, &LimitError{"the text to check is past the limit of 2 GiB"}
	}
	m := &matcher{
		Options: o, meter: meter{ctx: ctx}, scope: s,
		partial: o.Mode == Contains || o.Mode == Absent,
		lastUse: map[string]int{}, values: map[string]string{},
	}
	if err := m.read(want); err != nil {
		return nil, err
	}
	m.out = newOutput(actual, o.Strict)
	// Looking for independent parts of lines never backtracks.
	if !m.partial || len(m.lastUse) > 0 {
		m.limit = searchSteps + stepsPerByte*int64(len(actual))
	}
	return m, nil
}

// An explanation describes a failure. It is nil if the expectation holds.
type explanation func() *Mismatch

func (m *matcher) check() (Outcome, error) {
	var explain explanation
	switch m.Mode {
	case Exact, Ordered:
		explain = m.checkSequence()
	case Unordered:
		explain = m.checkUnordered()
	case Contains:
		explain = m.checkContains()
	case Absent:
		explain = m.checkAbsent()
	}
	if m.err != nil {
		return Outcome{}, m.err
	}
	if explain == nil {
		return Outcome{Captures: m.values, Lines: len(m.wants)}, nil
	}
	m.limit = 0 // the verdict is known, and explaining has its own limits
	mismatch := explain()
	if m.ctx.Err() != nil {
		return Outcome{}, context.Cause(m.ctx)
	}
	return Outcome{Lines: len(m.wants), Mismatch: mismatch}, nil
}
