package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/repeat"
	"github.com/starcheck/starcheck/report"
	"github.com/starcheck/starcheck/suite"
)

// namesCases reports whether a target is a script, an id, or a directory without Go files.
func namesCases(target string) bool {
	if strings.HasSuffix(target, ".star") || strings.Contains(target, ".star::") {
		return true
	}
	entries, err := os.ReadDir(target)
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}

// repeatedCases runs a selection of cases once per round, one case after another.
type repeatedCases struct {
	*suite.Session
	text report.TextOptions
}

func (a *app) openCases(ctx context.Context, f repeatFlags, target string) (repeatable, error) {
	session, err := suite.Open(ctx, suite.Config{Jobs: 1, Timeout: f.timeout, Confine: f.cases.Confine, Writable: f.cases.Writable, Abort: a.abort}, target)
	return &repeatedCases{session, report.TextOptions{Verbose: f.text.Verbose, Quiet: !f.text.Verbose, Dir: currentDir()}}, err
}

func (r *repeatedCases) round(ctx context.Context, _ int) (round repeat.Round) {
	var text strings.Builder
	result, err := r.Run(ctx, report.NewText(&text, r.text), event.ReporterFunc(func(e event.Event) error {
		switch e := e.(type) {
		case event.CaseEnd:
			if e.Verdict != event.NotRun {
				round.Failures, round.Reason = append(round.Failures, e.Failures...), e.Reason
			}
		case event.RunEnd:
			round.Duration = e.Duration
		}
		return nil
	}))
	round.Stdout = text.String()
	switch {
	case len(round.Failures) > 0:
		round.Verdict = event.Fail
	case result.NotRun > 0 || err != nil:
		round.Verdict = event.NotRun
	case result.Pass > 0:
		round.Verdict = event.Pass
	default:
		round.Verdict = event.Skip
	}
	return round
}
