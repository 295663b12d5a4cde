package builtins

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

const lineParams = `actual, expected, mode="exact", strict=False, window=None, vars={}, msg=None`

func (s *set) lineChecks() []eval.Builtin {
	return []eval.Builtin{{
		Name: "check_lines", Params: lineParams, Pattern: "expected",
		Doc: `Fails the case unless the lines of actual match the expected ones, ` +
			`and returns the captured values as attributes.

actual is a text, or a result for its stdout. expected is a text or a list of lines,
in which {{...}} is a pattern and a line of ... stands for any number of lines.
After {{id:uuid}}, {{id}} is the same text, in the later checks of the case too.

- mode: "exact", "ordered" (among other lines), "unordered", "contains" (part of some line), ` +
			`"absent" (part of no line, of either stream of a result, with or without escape codes) ` +
			`or "filecheck" (expected holds the directives of LLVM's FileCheck).
- strict: every byte counts. Otherwise blank lines and whitespace at the ends of lines are ignored, ` +
			`but "exact" and "ordered" check the nesting of expected lines that are not all indented alike.
- window: with "ordered", how many lines a match may be from the one before.
- vars: names for {{name}} that stand for literal text; a dict, or an earlier check's captures.
- msg: words to put before the failure's own.`,
		Fn: func(c *eval.Call) (starlark.Value, error) { return s.checkLines(c, true) },
	}, {
		Name: "match_lines", Params: lineParams, Pattern: "expected",
		Unused: "use check_lines() to fail on a mismatch, or test the result with if",
		Doc: `Is check_lines() that returns None in place of failing. ` +
			`Its value is otherwise true, with captures or without.`,
		Fn: func(c *eval.Call) (starlark.Value, error) { return s.checkLines(c, false) },
	}}
}

// A lineCheck is one comparison with the lines that a call expects.
type lineCheck struct {
	call    *eval.Call
	param   string // that holds the expectation
	want    match.Expectation
	scope   match.Scope
	options match.Options
	must    bool // a mismatch fails the case
}

func (s *set) checkLines(c *eval.Call, must bool) (starlark.Value, error) {
	subjects := []subject{subjectOf(c, "actual")}
	check := lineCheck{
		call: c, param: "expected", want: expectation(c, "expected"), options: lineOptions(c), scope: s.scope(c),
		must: must,
	}
	check.scope.Vars = vars(c)
	if err := c.Err(); err != nil {
		return nil, err
	}
	if check.options.Mode == filecheckMode {
		return check.directives(subjects[0])
	}
	if r, ok := c.Value("actual").(*result); ok && check.options.Mode == match.Absent {
		subjects = append(subjects, r.subject("stderr"))
	}
	return check.lines(subjects...)
}

// lines checks each subject, and returns the captures.
func (k lineCheck) lines(subjects ...subject) (starlark.Value, error) {
	c := k.call
	k.scope = withEarlierCaptures(c.World(), k.scope)
	var outcome match.Outcome
	for _, actual := range subjects {
		var err error
		if outcome, err = k.checkToEnd(&actual); err != nil {
			return nil, patternFailure(c, k.param, err)
		}
		if m := outcome.Mismatch; m != nil && k.must {
			f := failed(c, actual.name()+" "+m.Message)
			hint := k.streamHint(actual, m.Diff)
			f.Diff, f.Notes = m.Diff, slices.Concat(m.Notes, hint)
			c.LocateText(f, k.param, eval.Span{Line: m.Index})
			if hint != nil {
				return nil, actual.blame(f)
			}
			return k.offerRewrite(actual.blame(f), actual.text)
		} else if m != nil {
			c.World().Asked("match_lines: " + actual.name() + " " + m.Message)
			return starlark.None, nil
		}
	}
	if k.must {
		c.World().KeepCaptures(outcome.Captures)
	}
	c.World().Checked(held(subjects[0], k.options.Mode, outcome.Lines))
	return value.Texts("captures", outcome.Captures), k.holdLiteral(subjects[0].text, outcome)
}

// withEarlierCaptures adds to scope's vars the case's captures whose names mean nothing else.
func withEarlierCaptures(w *world.World, scope match.Scope) match.Scope {
	if all := w.Captures(); all != nil {
		maps.DeleteFunc(all, func(name, _ string) bool { return scope.Library.Expr(name)+scope.Dirs[name] != "" })
		maps.Copy(all, scope.Vars)
		scope.Vars = all
	}
	return scope
}

// streamHint says so if the check would have held for the command's other stream.
func (k lineCheck) streamHint(actual subject, diff event.Diff) []event.Note {
	if k.options.Mode == match.Absent {
		return nil
	}
	holds := func(text string, want match.Expectation, partly bool) bool {
		options := k.options
		if partly && options.Mode == match.Exact {
			options.Mode = match.Ordered
		}
		other, err := k.scope.Check(k.call.Context(), text, want, options)
		return err == nil && other.Mismatch == nil
	}
	return wrongStreamHint(k.call.World(), actual, k.param, world.StreamCheck{
		Diff: diff, Matches: func(text string, partly bool) bool { return holds(text, k.want, partly) },
		HasLine: func(text, line string) bool {
			return holds(text, match.Expectation{Lines: []string{line}, IsList: true}, true)
		},
	})
}

// checkToEnd checks a subject. If the script would go on because some text is absent, it first waits for the command's
// children to finish writing, adds their output to the subject, and checks again.
func (k lineCheck) checkToEnd(actual *subject) (match.Outcome, error) {
	c, absent := k.call, k.options.Mode == match.Absent
	outcome, err := k.scope.Check(c.Context(), actual.text, k.want, k.options)
	missing := absent || outcome.Lines == 0
	if outcome.Mismatch != nil {
		missing = !k.must && !absent
	}
	if err != nil || !missing {
		return outcome, err
	}
	whole, err := c.World().AwaitStream(actual.text)
	if err != nil || len(whole) == len(actual.text) {
		return outcome, err
	}
	actual.text = whole
	return k.scope.Check(c.Context(), whole, k.want, k.options)
}

func held(actual subject, mode match.Mode, lines int) string {
	count := phrase.Count(lines, "line")
	switch {
	case mode == match.Absent:
		return actual.name() + " lacks " + count
	case mode != match.Exact:
		return fmt.Sprintf("%s matches %s (%s)", actual.name(), count, mode)
	case lines == 0:
		return actual.name() + " is empty"
	}
	return actual.name() + " matches " + count
}

func expectation(c *eval.Call, param string) match.Expectation {
	if value.IsList(c.Value(param)) {
		return match.Expectation{Lines: c.Texts(param), IsList: true}
	}
	return match.Expectation{Text: c.Text(param)}
}

func lineOptions(c *eval.Call) match.Options {
	mode := c.Text("mode")
	if modes := append(match.Modes(), string(filecheckMode)); !slices.Contains(modes, mode) {
		_ = c.Invalid("mode", "must be one of %s, not %q%s", strings.Join(modes, ", "), mode, suggest.Hint(mode, modes))
	}
	o := match.Options{Mode: match.Mode(mode), Strict: c.Bool("strict"), Window: c.Int("window", 1)}
	if o.Window > 0 && o.Mode != match.Ordered {
		_ = c.Invalid("window", `has a meaning only with mode = "ordered"`)
	}
	return o
}

func vars(c *eval.Call) map[string]string {
	texts := map[string]string{}
	for _, entry := range c.Entries("vars") {
		switch entry.Value.(type) {
		case starlark.String, starlark.Bytes, starlark.Int, starlark.Float:
			texts[entry.Key] = value.Text(entry.Value)
		default:
			c.WrongType("vars", "strings or numbers: "+entry.Key+" must be one", entry.Value)
		}
	}
	return texts
}

// patternFailure points an error of the matcher at its place in the argument for param.
func patternFailure(c *eval.Call, param string, err error) error {
	bad, ok := errors.AsType[*match.PatternError](err)
	if !ok {
		return limited(err)
	}
	f := &event.Failure{Kind: event.KindError, Message: bad.Message}
	c.LocateText(f, param, eval.Span{Line: bad.Index, Offset: bad.Offset, Length: bad.Length})
	return f
}
