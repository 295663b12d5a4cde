package literal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/match"
)

// A line is one line of a text literal's value, as its source spells it.
type line struct {
	body string
	end  string // a real line end or an escape; "" for the last line
}

func splitLines(q Quoting, body string) (lines []line) {
	start := 0
	for at := 0; at < len(body); {
		size, meaning := q.Next(body[at:])
		if at += size; meaning == "\n" {
			lines, start = append(lines, line{body[start : at-size], body[at-size : at]}), at
		}
	}
	return append(lines, line{body: body[start:]})
}

// A text is a string literal, split into its quotes and its lines.
type text struct {
	Quoting
	opener *line  // the empty first line of a block, which dedent drops
	lines  []line // the expected lines
	closer *line  // what precedes the closing quotes, if they follow a line end
	indent string // of a new line
	end    string // of a new line
}

func (d *editor) splitText(source, value string) text {
	t := text{Quoting: QuotingOf(source), end: `\n`}
	t.lines = splitLines(t.Quoting, source[len(t.Prefix)+len(t.Quote):len(source)-len(t.Quote)])
	if t.triple() {
		t.end = d.newline
	}
	values := strings.Split(value, "\n")
	block := len(values) > 1 && strings.TrimPrefix(values[0], "\r") == ""
	last := len(values) - 1
	if values[last] == "" || (block || !d.strict) && strings.Trim(values[last], " \t") == "" {
		t.closer, t.lines, values = &t.lines[last], t.lines[:last], values[:last]
	}
	if !block {
		return t
	}
	t.opener, t.lines, values = &t.lines[0], t.lines[1:], values[1:]
	values = slices.DeleteFunc(values, func(v string) bool { return strings.TrimSpace(v) == "" })
	if len(values) == 0 && t.triple() {
		t.indent = d.deeper()
	}
	for i, v := range values {
		if i == 0 || len(indentOf(v)) < len(t.indent) {
			t.indent = indentOf(v)
		}
	}
	return t
}

// text applies a revision to a text literal. With careful, one that is not in
// triple quotes is put in them, where anything can be spelt.
func (d *editor) text(r match.Revision, careful bool) string {
	t := d.splitText(d.old, d.want.Text)
	count, joined := len(t.lines), len(t.lines) > 1 || len(t.lines) == 1 && t.closer != nil
	for _, edit := range r.Edits {
		if count += len(edit.Lines); edit.Replace {
			count--
		}
	}
	oneLine := count <= 1 && (!r.Terminated || count == 0)
	if oneLine && !joined && t.opener == nil && len(r.Edits) == 1 && len(r.Edits[0].Lines) == 1 &&
		(!careful || !t.raw()) {
		if only := r.Edits[0].Lines[0]; d.strict {
			return t.quote(only)
		} else if !t.triple() {
			return t.quote(strings.TrimLeft(only, " "))
		}
	}
	shift := 0
	if t.opener != nil {
		shift = 1
	}
	// A literal with \n escapes keeps its form, and so does one that has room.
	keepsForm := joined && !t.raw() || t.opener != nil || t.triple() && len(t.lines) > 0 ||
		count <= 1 && (oneLine || !t.raw())
	if !keepsForm || careful && t.raw() && !t.triple() {
		d.makeBlock(&t)
	}
	t.apply(r.Edits, shift, d.strict)
	if careful && d.strict {
		t.pinWhitespace()
	}
	switch {
	case r.Unterminated:
		t.closer = nil
	case r.Terminated && t.closer == nil && t.opener != nil:
		t.closer = &line{body: d.indent}
	case r.Terminated && t.closer == nil:
		t.closer = &line{}
	}
	return t.String()
}

// makeBlock puts the lines in triple quotes, each on a line of its own.
func (d *editor) makeBlock(t *text) {
	t.Quote, t.indent, t.end = strings.Repeat(t.Quote[:1], 3), d.deeper(), d.newline
	t.opener, t.closer = &line{end: t.end}, &line{body: d.indent}
	for i, l := range t.lines {
		t.lines[i] = line{t.indent + l.body, t.end}
	}
}

// pinWhitespace starts blank and indented lines with an empty pattern, so that
// dedent takes nothing from them now that their neighbours have changed.
func (t *text) pinWhitespace() {
	for i, l := range t.lines {
		rest := strings.TrimPrefix(l.body, t.indent)
		if rest == "" || indentOf(rest) != "" {
			t.lines[i].body = t.indent + t.spell(`{{""}}`) + rest
		}
	}
}

// apply makes the edits, whose places count shift lines that t.lines lacks.
func (t *text) apply(edits []match.Edit, shift int, strict bool) {
	var out []line
	done := 0
	for _, edit := range edits {
		at := edit.At - shift
		if edit.At < 0 {
			at = len(t.lines)
		}
		out, done = append(out, t.lines[done:at]...), at
		like := line{body: t.indent, end: t.end}
		if edit.Replace {
			done++
			if !strict {
				like.body = indentOf(t.lines[at].body)
			}
			like.end = cmp.Or(t.lines[at].end, t.end)
		}
		for _, pattern := range edit.Lines {
			if pattern == "" {
				out = append(out, line{end: like.end})
			} else {
				out = append(out, line{like.body + t.spell(pattern), like.end})
			}
		}
	}
	t.lines = append(out, t.lines[done:]...)
}

func (t *text) String() string {
	var all []line
	if t.opener != nil {
		all = append(all, *t.opener)
	}
	if all = append(all, t.lines...); t.closer != nil {
		all = append(all, *t.closer)
	}
	var out strings.Builder
	out.WriteString(t.Prefix + t.Quote)
	for i, l := range all {
		out.WriteString(l.body)
		if i < len(all)-1 {
			out.WriteString(cmp.Or(l.end, t.end))
		}
	}
	return out.String() + t.Quote
}
