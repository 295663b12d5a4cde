package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
)

// formats says which reports a run writes.
type formats struct {
	stdout      string // "text", "json" or "tap"
	junit, html string
	written     bool     // the files hold this run's reports
	unwritable  []string // the flags whose files could not be reserved
}

func (a *app) formatFlags(flags *pflag.FlagSet) {
	a.formats = formats{stdout: "text"}
	flags.Func("format", "the `FORMAT` of standard output: text, json or tap (default: text)", func(text string) error {
		if text != "text" && text != "json" && text != "tap" {
			return errors.New("want text, json or tap; for JUnit XML there is --junit FILE")
		}
		a.formats.stdout = text
		return nil
	})
	fileFlag(flags, &a.formats.junit, "junit",
		"write a JUnit XML report to `FILE` too (default: $XML_OUTPUT_FILE, for a run)")
	fileFlag(flags, &a.formats.html, "html", "write the report as a web page to `FILE` too")
}

// reporters returns the reporter for standard output, and then any other.
func (a *app) reporters(text report.TextOptions) ([]event.Reporter, error) {
	text = a.onStdout(text)
	stdout := a.formats.forPrograms(text)
	switch {
	case stdout != nil:
	case report.OnGitHub():
		stdout = report.NewGitHub(os.Stdout, text, githubWorkspace())
	default:
		stdout = report.NewText(os.Stdout, text)
	}
	files, err := a.formats.reserve(text, a.formats.files(true)...)
	return append([]event.Reporter{stdout}, files...), err
}

// forPrograms returns the reporter of JSON or TAP for standard output, or nil if that is to be text.
func (f *formats) forPrograms(text report.TextOptions) event.Reporter {
	switch f.stdout {
	case "json":
		return report.NewJSON(os.Stdout)
	case "tap":
		return report.NewTAP(os.Stdout, text)
	}
	return nil
}

// files lists the reports that can go to a file. The path of one that was not asked for is empty.
func (f *formats) files(ofRun bool) []reportFile {
	junit := f.junit
	if ofRun { // Bazel's file is for the run's own report, which results must not replace
		junit = cmp.Or(junit, os.Getenv("XML_OUTPUT_FILE"))
	}
	return []reportFile{junitFile(junit), htmlFile(f.html, newLivePage)}
}

// reserve prepares the files that were asked for, and returns their reporters.
func (f *formats) reserve(text report.TextOptions, files ...reportFile) (reporters []event.Reporter, err error) {
	f.written, f.unwritable = false, nil
	for _, file := range files {
		if file.path == "" {
			continue
		}
		if fileErr := file.reserve(); fileErr != nil {
			f.unwritable, err = append(f.unwritable, file.flag), errors.Join(err, fileErr)
		}
		reporters = append(reporters, file.open(text))
	}
	return reporters, err
}

// githubWorkspace is the real path of the repository, or "" if that is unknown.
func githubWorkspace() string {
	dir, err := filepath.EvalSymlinks(os.Getenv("GITHUB_WORKSPACE"))
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return dir
}

// recordRefusal writes err to the report files if it kept cmd's run from starting, so that an earlier
// report is not mistaken for this run's. It returns err, joined with any errors of writing.
func (f *formats) recordRefusal(cmd *cobra.Command, err error) error {
	if err == nil || f.written || errors.As(err, new(exitStatus)) {
		return err
	}
	all := err
	for _, file := range f.files(cmd.Name() != "results") {
		if !slices.Contains(f.unwritable, file.flag) {
			all = errors.Join(all, file.writeRefusal(cmd.Flags(), err))
		}
	}
	return all
}

// nothingToRun reports a run that has no case and is no error, as with --failed after a pass. The
// machine-readable formats still get a complete report.
func (a *app) nothingToRun(why string, reporters []event.Reporter) error {
	notice := event.Notice{Text: why, Warning: true}
	if a.formats.stdout != "text" {
		return reportNoCases(notice, reporters...)
	}
	return errors.Join(reportNoCases(notice, reporters[1:]...), say(strings.Split(why, "\n")...))
}

// run runs the selected cases with the command's reporters, and turns what comes of it into an exit status.
func (a *app) run(ctx context.Context, cfg project.Config, text report.TextOptions, sel project.Selection) error {
	given := cfg.Run
	warnings, err := applyBazelEnv(&cfg)
	if err != nil {
		return err
	}
	sel.Warnings, sel.Flags = warnings, a.verdictFlags(cfg)
	ctx, memory := watchMemory(ctx)
	defer memory.stop()
	cfg.Abort, text = a.abort, withFlags(text, sel.Flags)
	reporters, err := a.reporters(text)
	if err != nil {
		return err
	}
	noteEnd := event.ReporterFunc(func(e event.Event) error {
		_, a.formats.written = e.(event.RunEnd)
		return nil
	})
	cfg.Reporters = append(slices.Concat(reporters, cfg.Reporters), memory, noteEnd)
	makeRoomForJobs(cfg.Jobs)
	result, err := project.Run(ctx, cfg, sel)
	switch {
	case errors.Is(err, context.Cause(ctx)) && memory.tripped() && result.Total() > 0:
		return exitStatus(exitFailed)
	case errors.Is(err, plan.ErrNothingToRerun):
		return a.nothingToRun(err.Error(), reporters)
	case err != nil && cfg.Run != given && strings.Contains(err.Error(), "--run"):
		return fmt.Errorf("%w\n--run is from TESTBRIDGE_TEST_ONLY", err)
	case err != nil:
		return err
	}
	return statusOf(result.Counts, cfg.Shard)
}
