package literal

import (
	"strings"

	"github.com/starcheck/starcheck/internal/match"
)

// Reindent gives the lines of the revised literal, whose value is want, their new indentation.
func (d *editor) Reindent(want match.Expectation, indents []match.Indent) (match.Expectation, bool) {
	if want.IsList {
		d.source = reindentList(d.source, indents)
		return valueOf(d.source)
	}
	t := d.splitText(d.source, want.Text)
	for _, indent := range indents {
		if t.opener != nil {
			indent.At--
		}
		l := &t.lines[indent.At]
		l.body = t.indent + t.spell(indent.Text) + l.body[t.indentLength(l.body):]
	}
	d.source = t.String()
	return valueOf(d.source)
}

func reindentList(source string, indents []match.Indent) string {
	items := itemsOf(source)
	var out strings.Builder
	done := 0
	for _, indent := range indents {
		it := items[indent.At]
		q := QuotingOf(source[it.start:])
		body := it.start + len(q.Prefix) + len(q.Quote)
		out.WriteString(source[done:body] + q.spell(indent.Text))
		done = body + q.indentLength(source[body:it.end])
	}
	return out.String() + source[done:]
}

// indentLength returns how many bytes at the start of body spell whitespace.
func (q Quoting) indentLength(body string) (n int) {
	for n < len(body) {
		size, meaning := q.Next(body[n:])
		if strings.TrimSpace(meaning) != "" {
			break
		}
		n += size
	}
	return n
}
