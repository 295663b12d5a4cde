package cli

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/report/htmlpage"
	"github.com/starcheck/starcheck/internal/store/history"
)

func junitFile(path string) reportFile {
	return reportFile{path, "junit", "a JUnit report", report.NewJUnit, isJUnit}
}

func htmlFile(path string, newPage func(io.Writer, report.TextOptions) event.Reporter) reportFile {
	return reportFile{path, "html", "a page that starcheck wrote", newPage, htmlpage.IsPage}
}

// isJUnit reports whether text starts as XML whose root element is that of a JUnit report.
func isJUnit(text string) bool {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The names that matter are ASCII, whatever encoding is declared.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return false
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local == "testsuites" || token.Name.Local == "testsuite"
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return false
			}
		}
	}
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

// trendsBefore returns the cases' trends over the runs before the one with the given number.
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
