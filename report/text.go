package report

import (
	"fmt"
	"io"

	"github.com/starcheck/starcheck/event"
)

// Text is the report for people.
type Text struct{ w io.Writer }

// NewText returns a reporter for one run that writes to w.
func NewText(w io.Writer, _ TextOptions) *Text { return &Text{w} }

// Report implements event.Reporter.
func (t *Text) Report(e event.Event) (err error) {
	if e, ok := e.(event.RunEnd); ok {
		_, err = fmt.Fprintf(t.w, "SUMMARY pass=%d fail=%d\n", e.Counts.Pass, e.Counts.Fail)
	}
	return err
}

// FormatFailure gives one failure's evidence.
func FormatFailure(f event.Failure, _ TextOptions) string { return f.Error() + "\n" }
