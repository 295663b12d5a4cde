package literal

import (
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/match"
)

// maxInline is the length past which a list that grows gets a line for each item.
const maxInline = 72

type item struct{ start, end int }

func itemsOf(list string) (items []item) {
	offsets := NewOffsets(list)
	for _, literal := range parse(list).(*syntax.ListExpr).List { // its value has been read already
		start, end := offsets.Span(literal)
		items = append(items, item{start, end})
	}
	return items
}

// list applies edits to a list literal.
func (d *editor) list(edits []match.Edit) string {
	source, items := d.old, itemsOf(d.old)
	style := Quoting{Quote: `"`}
	if len(items) > 0 {
		style.Quote = QuotingOf(source[items[0].start:]).Quote[:1]
	}
	for i, edit := range edits {
		q := style
		if edit.Replace {
			q.Prefix = QuotingOf(source[items[edit.At].start:]).Prefix
		} else if edit.At < 0 {
			edits[i].At = len(items)
		}
		for j, pattern := range edit.Lines {
			if !d.strict {
				pattern = strings.TrimLeft(pattern, " ")
			}
			edit.Lines[j] = q.quote(pattern)
		}
	}
	if strings.ContainsAny(source, "\r\n") {
		return d.tallList(source, items, edits)
	}
	var spelt []string
	for _, it := range items {
		spelt = append(spelt, source[it.start:it.end])
	}
	spelt = match.Apply(spelt, edits)
	if inline := "[" + strings.Join(spelt, ", ") + "]"; len(inline) <= maxInline || len(spelt) <= max(len(items), 1) {
		return inline
	}
	lead := d.newline + d.deeper()
	return "[" + lead + strings.Join(spelt, ","+lead) + "," + d.newline + d.indent + "]"
}

// tallList edits a list of several lines in place, which keeps its comments.
func (d *editor) tallList(source string, items []item, edits []match.Edit) string {
	lead := d.newline + d.deeper()
	if len(items) > 0 {
		lead = d.newline + indentAt(source, items[len(items)-1].start)
	}
	var out strings.Builder
	done := 0
	copyTo := func(at int) {
		out.WriteString(source[done:max(at, done)])
		done = max(at, done)
	}
	for _, edit := range edits {
		lines := strings.Join(edit.Lines, ","+lead)
		switch {
		case edit.At == len(items):
			at := len("[")
			if len(items) > 0 {
				copyTo(items[edit.At-1].end)
				var comma bool
				if at, comma = afterComma(source, done); !comma {
					out.WriteByte(',')
				}
			}
			copyTo(at + len(restOfLine(source[at:len(source)-1])))
			out.WriteString(lead + lines + ",")
		case !edit.Replace:
			copyTo(items[edit.At].start)
			out.WriteString(lines + "," + lead)
		case len(edit.Lines) > 0:
			copyTo(items[edit.At].start)
			out.WriteString(lines)
			done = items[edit.At].end
		default:
			from, to := removal(source, items[edit.At])
			copyTo(from)
			done = to
		}
	}
	return out.String() + source[done:]
}

func restOfLine(text string) string {
	if at := strings.IndexAny(text, "\r\n"); at >= 0 {
		return text[:at]
	}
	return text
}

// afterComma skips the comma that follows at on its line, if there is one.
func afterComma(source string, at int) (int, bool) {
	if rest, ok := strings.CutPrefix(strings.TrimLeft(source[at:], " \t"), ","); ok {
		return len(source) - len(rest), true
	}
	return at, false
}

// removal is the span of an item and its comma, or of its line if that holds no more.
func removal(source string, it item) (from, to int) {
	to, _ = afterComma(source, it.end)
	to += len(indentOf(source[to:]))
	before := strings.TrimRight(source[:it.start], " \t")
	if restOfLine(source[to:]) == "" && strings.HasSuffix(before, "\n") {
		return len(strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")), to
	}
	return it.start, to
}
