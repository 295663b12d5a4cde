package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/cli/watch"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// watch runs the cases, and again after each change, until a signal or closed output ends it.
func (a *app) watch(ctx context.Context, cfg project.Config, text report.TextOptions, paths []string) error {
	root, _, err := project.Locate(cfg, paths...)
	if err != nil {
		return err
	}
	// An error in a script can be fixed while watching. An error in the command line cannot, so it is fatal.
	_, err = project.List(ctx, cfg, paths...)
	if len(paths) > 0 && err != nil && !errors.As(err, new(*event.Failure)) && !errors.Is(err, plan.ErrNothingToRerun) {
		return err
	}
	files, err := watch.New(root, a.ownFiles())
	if err != nil {
		return err
	}
	defer files.Close()
	failed := failedCases{}
	first := true
	cfg.Reporters = []event.Reporter{failed, event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.RunEnd); ok {
			files.Wrote(end.Updated...)
		} else if _, built := e.(event.BuildEnd); built && first {
			return files.AfterFirstBuild()
		}
		return nil
	})}
	for ; ; first = false {
		cfg.First = slices.Collect(maps.Values(failed))
		err := a.run(ctx, cfg, text, project.Selection{Paths: paths})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if status := a.explain(err); status > exitSignal {
			return exitStatus(status)
		}
		if err := awaitEdit(ctx, files); err != nil {
			return err
		}
	}
}

// awaitEdit waits until a file is edited. It prints to standard error, so that JSON or TAP on standard
// output stays valid.
func awaitEdit(ctx context.Context, files *watch.Watcher) error {
	edits, products, err := files.AfterRun(ctx)
	if err != nil {
		return err
	}
	if len(products) > 0 {
		fmt.Fprintln(os.Stderr, "taken as written by the run:", abbreviate(products))
	}
	if len(edits) == 0 {
		fmt.Fprintln(os.Stderr, "waiting for changes (Ctrl-C ends)")
		if edits, err = files.Wait(ctx); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(os.Stderr, "\nchanged:", abbreviate(edits))
	return err
}

func abbreviate(paths []string) string {
	const shown = 3
	text := visible.Escape(strings.Join(paths[:min(shown, len(paths))], ", "))
	if len(paths) > shown {
		text += fmt.Sprintf(" and %d more", len(paths)-shown)
	}
	return text
}

// ownFiles names what the command itself writes.
func (a *app) ownFiles() (own watch.Options) {
	for _, path := range []string{
		a.formats.junit, a.formats.html, os.Getenv("XML_OUTPUT_FILE"),
		os.Getenv("STARCHECK_DIR"), os.Getenv("GOCOVERDIR"), os.Getenv("TEST_TMPDIR"), os.TempDir(),
	} {
		if abs, err := filepath.Abs(path); path != "" && err == nil {
			abs, _ = fsutil.Resolve(abs) // a path that does not resolve is not written either
			own.Paths = append(own.Paths, abs)
		}
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil {
			own.Files = append(own.Files, info)
		}
	}
	return own
}

// failedCases is a reporter that keeps, by id, the cases whose latest verdict is Fail or Unclassified.
type failedCases map[string]event.Case

func (f failedCases) Report(e event.Event) error {
	if end, ok := e.(event.CaseEnd); ok && (end.Verdict == event.Fail || end.Verdict == event.Unclassified) {
		f[end.ID] = end.Case
	} else if ok && end.Verdict != event.NotRun {
		delete(f, end.ID)
	}
	return nil
}
