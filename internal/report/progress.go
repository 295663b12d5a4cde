package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// defaultColumns is assumed of a terminal that does not give its width.
const defaultColumns = 80

func (t *Text) progress() string {
	line := fmt.Sprintf("%d/%d done", t.counts.Total(), t.counts.Total()+len(t.cases.pending))
	if t.counts.Fail > 0 {
		line += fmt.Sprintf(", %d failed", t.counts.Fail)
	}
	line += fmt.Sprintf(", %.1fs", time.Since(t.began).Seconds())
	if t.building != "" {
		line += " | building: " + short(strings.Join(strings.Fields(t.building), " "))
	} else if log := t.cases.oldest(); log != nil {
		line += fmt.Sprintf(" | %ds in %s", time.Since(log.began)/time.Second, short(t.id(log.Case)))
	}
	return t.statusLine(line)
}

// statusLine fits a progress line to the terminal.
func (m *formatter) statusLine(line string) string {
	columns := 0
	if m.options.Width != nil {
		columns = m.options.Width()
	}
	if columns <= 0 {
		columns = defaultColumns
	}
	// A line that wrapped could not be erased. Leave room for an echoed "^C".
	return m.faint(visible.Fit(line, columns-len("^C")-1))
}
