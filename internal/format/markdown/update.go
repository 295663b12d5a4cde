package markdown

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

const notUpdated = "not updated"

// maxTried is the most output for which a plain run tries the update, to learn if it can offer it.
const maxTried = 256 << 10

// An update is new output for one command.
type update struct {
	command
	lines   []string
	failure *event.Failure
	draft   *learn.Draft
}

// offerUpdate handles f, the mismatch of a command's output. In an update the page goes on,
// with what the new lines capture.
func (r *run) offerUpdate(c command, actual string, f *event.Failure) error {
	w := r.world
	if w.ExpectsFailure() || !w.Updating() && len(actual) > maxTried {
		return f
	}
	lines, captures, err := r.revised(c, actual)
	if f.Acceptable = err == nil; !w.Updating() {
		return f
	} else if err != nil {
		f.Notes = append(f.Notes, event.Note{Label: notUpdated, Text: err.Error()})
		return f
	}
	draft := r.draft(c, actual, lines, captures)
	maps.Copy(r.scope.Vars, captures)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.updates = append(r.updates, update{c, lines, f, draft})
	return nil
}

// draft describes new lines for c, so that a second run can add patterns to them.
func (r *run) draft(c command, actual string, lines []string, captures map[string]string) *learn.Draft {
	d := &learn.Draft{
		Scope: r.scope, Actual: actual, Captures: captures, File: r.source,
		Old: strings.Join(c.output, "\n"), New: strings.Join(lines, "\n"),
	}
	d.Scope.Vars = maps.Clone(r.scope.Vars)
	d.Spell = func(holes []learn.Hole) (string, match.Expectation, bool) {
		filled := lines
		if len(holes) > 0 {
			filled = strings.Split(learn.Fill(d.New, holes), "\n")
		}
		_, source := r.replacement(update{command: c, lines: filled})
		return source, match.Expectation{Lines: filled, IsList: true}, true
	}
	return d
}

// revised returns output lines for c that match actual, and their captures. The error says why there are none.
func (r *run) revised(c command, actual string) (lines []string, captures map[string]string, err error) {
	if len(actual) > maxFile {
		return nil, nil, errors.New("the output is " + tooLarge)
	}
	ctx := r.world.Context()
	lines, updated, err := r.scope.UpdateLines(ctx, actual, c.output, false)
	if err != nil {
		return nil, nil, err
	}
	if name := r.world.SecretIn(strings.Join(updated.Taken, "\n")); name != "" {
		return nil, nil, errors.New("it holds the value of $" + name + ", which is never stored")
	}
	if c.status == 0 && slices.ContainsFunc(updated.Taken, shell.SaysNotFound) {
		return nil, nil, errors.New("the shell did not find a program; if that is meant, write the line by hand")
	}
	// Indenting new lines makes indentation count, which may break the old ones; then try without.
	for _, lines := range [][]string{withLayout(lines, c.output, actual), lines} {
		lines = withoutBlankEnd(lines)
		quoteNearPrompts(lines, c.output)
		for i, line := range lines {
			lines[i] = escaped(line, i == 0, i == len(lines)-1 && c.statusLine == 0, c.marker)
		}
		outcome, err := r.scope.Check(ctx, actual, match.Expectation{Lines: lines, IsList: true}, match.Options{})
		if err != nil || outcome.Mismatch == nil {
			return lines, outcome.Captures, err
		}
	}
	return nil, nil, errors.New("no spelling of the output matches it")
}

// withLayout makes new lines readable: it gives them the indentation that they have in actual, and any blank line
// before them.
func withLayout(lines, old []string, actual string) (laid []string) {
	type layout struct {
		indent string
		gap    bool
	}
	var inOrder []layout
	byText, gap := map[string]layout{}, false
	for line := range strings.Lines(actual) {
		line = format.TrimLineEnd(line)
		text := strings.TrimLeft(line, " \t")
		if text != "" {
			inOrder = append(inOrder, layout{line[:len(line)-len(text)], gap})
			byText[strings.TrimRight(text, " \t")] = inOrder[len(inOrder)-1]
		}
		gap = text == ""
	}
	isOld := map[string]bool{}
	for _, line := range old {
		isOld[line] = true
	}
	for i, line := range lines {
		text := strings.Trim(line, " \t")
		l := byText[text]
		if text == "..." {
			inOrder = nil // from here on, lines no longer correspond one to one
		} else if text != "" && len(inOrder) > 0 {
			l, inOrder = inOrder[0], inOrder[1:]
		}
		if text != "" && !isOld[line] {
			if line = l.indent + text; l.gap && i > 0 && !isBlank(lines[i-1]) {
				laid = append(laid, "")
			}
		}
		laid = append(laid, line)
	}
	return laid
}

// escaped quotes the first character of an output line that would otherwise be read as something else.
func escaped(line string, afterCommand, last bool, marker string) string {
	_, isCommand := cutPrompt(line, prompt)
	_, continues := cutPrompt(line, continuation)
	body := strings.TrimLeft(line, " \t")
	if isCommand || continues && afterCommand || last && statusOf(line) != "" || closes(body, marker) {
		return line[:len(line)-len(body)] + `{{"` + body[:1] + `"}}` + body[1:]
	}
	return line
}

// replacement returns the bytes of the source that u replaces, and with what. A line that stays keeps its bytes.
func (p *page) replacement(u update) (world.Part, string) {
	first := u.outputLine()
	written := map[string][]string{}
	for i, line := range u.output {
		written[line] = append(written[line], p.source[p.starts[first+i-1]:p.starts[first+i]])
	}
	lineEnd := p.source[p.starts[u.first-1]+len(p.text(u.first)) : p.starts[u.first]]
	var text strings.Builder
	for _, line := range u.lines {
		if same := written[line]; len(same) > 0 {
			text.WriteString(same[0])
			written[line] = same[1:]
		} else {
			text.WriteString(strings.TrimRight(u.margin+line, " \t") + lineEnd)
		}
	}
	return world.Part{Start: p.starts[first-1], End: p.starts[first-1+len(u.output)]}, text.String()
}

// proposeUpdates records the updates, as failures that cannot be accepted if the page would not read back.
func (r *run) proposeUpdates() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.updates) == 0 {
		return nil
	}
	values := make([]world.Value, len(r.updates))
	var source strings.Builder
	done := 0
	for i, u := range r.updates {
		part, text := r.replacement(u)
		values[i] = world.Value{
			Path: r.path, Exists: true, Old: r.source, New: text, Part: &part, Mismatch: u.failure, Draft: u.draft,
		}
		source.WriteString(r.source[done:part.Start] + text)
		done = part.End
	}
	why := r.checkRoundTrip(source.String() + r.source[done:])
	for _, v := range values {
		if f := v.Mismatch; why != "" {
			f.Acceptable, f.Notes = false, append(f.Notes, event.Note{Label: notUpdated, Text: why})
		}
		if failed := r.world.Compare(v); failed != nil {
			err = failed
		}
	}
	return err
}

// checkRoundTrip parses the updated source. It returns why that is not the page with its updates made, or "".
func (r *run) checkRoundTrip(source string) string {
	if len(source) > maxFile {
		return "the file would be " + tooLarge
	}
	want, updates := slices.Concat(r.sections...), r.updates
	for i, c := range want {
		if len(updates) > 0 && updates[0].first == c.first {
			want[i].output, updates = updates[0].lines, updates[1:]
		}
	}
	after, err := parse(r.name, source)
	if err != nil || !slices.EqualFunc(slices.Concat(after.sections...), want, func(a, b command) bool {
		return a.text == b.text && a.status == b.status && slices.Equal(a.output, b.output)
	}) {
		return "Markdown would read the new lines in another way; indent the fence with spaces, or edit it by hand"
	}
	return ""
}
