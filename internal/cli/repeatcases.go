package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// isCaseTarget reports whether a target is a file of cases, an id, or a directory without Go files.
func isCaseTarget(target string) bool {
	for _, id := range caseid.Readings(target) {
		if info, err := os.Stat(id.File); err == nil && !info.IsDir() || strings.HasSuffix(id.File, star.Suffix) {
			return filepath.Ext(id.File) != ".go"
		}
	}
	entries, err := os.ReadDir(target)
	isGo := func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" }
	return err == nil && !slices.ContainsFunc(entries, isGo)
}

// repeatedCases runs a selection of cases once per round, one case after another.
type repeatedCases struct {
	*runner.Session
	text report.TextOptions
}

func (a *app) openCases(ctx context.Context, f repeatFlags, target string) (repeatable, error) {
	cfg := f.cases
	cfg.Jobs, cfg.Timeout, cfg.Abort = 1, cmp.Or(f.timeout, cfg.Timeout), a.abort
	session, err := project.Open(ctx, cfg, project.Selection{Paths: []string{target}})
	if err != nil {
		return nil, err
	}
	if err := session.RunBuild(ctx); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	text := report.TextOptions{Verbose: f.text.Verbose, Quiet: !f.text.Verbose, Dir: currentDir()}
	return &repeatedCases{session, withFlags(text, a.verdictFlags(cfg))}, nil
}

func (r *repeatedCases) round(ctx context.Context, _ int) (round repeat.Round) {
	var text strings.Builder
	result, err := r.Rerun(ctx, report.NewText(&text, r.text), event.ReporterFunc(func(e event.Event) error {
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
	if empty := r.Plan().ErrIfEmpty; empty != nil && errors.Is(err, empty) { // only a run could tell the rows
		round.Failures = append(round.Failures, event.Failure{Kind: event.KindError, Message: empty.Error()})
	}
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
