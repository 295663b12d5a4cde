package cli

import (
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/report/htmlpage"
	"github.com/starcheck/starcheck/internal/store/history"
)

func (a *app) htmlFlag(flags *pflag.FlagSet) {
	fileFlag(flags, &a.formats.html, "html", "write the report as a web page to `FILE` too")
}

func htmlKind(newPage func(io.Writer, report.TextOptions) event.Reporter) fileKind {
	return fileKind{flag: "html", noun: "a page that starcheck wrote", reporter: newPage, recognises: htmlpage.IsPage}
}

// newLivePage returns the page of a run that is about to start, with verdicts from its project's history.
func newLivePage(w io.Writer, o report.TextOptions) event.Reporter {
	var store *history.Store
	var runs []history.Run
	var err error
	page := report.NewHTML(w, o, func(cases []event.Case) ([]history.Trend, error) {
		if len(runs) == 0 {
			return nil, err
		}
		return trendsBefore(store, runs[len(runs)-1].Number+1, cases)
	})
	return event.ReporterFunc(func(e event.Event) error {
		// The history's recorder gets each event last, so it has yet to add this run.
		if start, ok := e.(event.RunStart); ok && start.Root != "" {
			if store, err = history.Open(start.Root, os.Getenv("STARCHECK_DIR")); err == nil {
				runs, err = store.Runs()
			}
		}
		return page.Report(e)
	})
}

// trendsBefore is a report.Past for the run with a number.
func trendsBefore(store *history.Store, run int, cases []event.Case) ([]history.Trend, error) {
	entries := make([]*history.Entry, len(cases))
	for i, c := range cases {
		entries[i] = &history.Entry{Case: c}
	}
	_, trends, err := store.Trends(entries)
	for i, t := range trends {
		trends[i].Points = slices.DeleteFunc(t.Points, func(p history.Point) bool { return p.Run >= run })
	}
	return trends, err
}
