package report

import (
	"bytes"
	"io"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
)

// jsonTextBytes bounds each text of an event, since a command may write 256 MiB.
const jsonTextBytes = 4 << 20

// NewJSON returns a reporter that writes each event to w at once, as one line of JSON.
func NewJSON(w io.Writer) event.Reporter {
	var line []byte
	var err error
	return event.ReporterFunc(func(e event.Event) error {
		if err == nil {
			line = eventjson.Append(line[:0], e, jsonTextBytes)
			// The same JSON value, in a spelling that GitHub Actions does not obey.
			_, err = w.Write(bytes.ReplaceAll(line, []byte(oldCommandMark), []byte(`##\u005b`)))
		}
		return err
	})
}
