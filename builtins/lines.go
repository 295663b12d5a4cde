package builtins

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

const lineParams = `actual, expected, mode="exact", strict=False, window=None, vars={}, msg=None`

func (s *set) lineChecks() []eval.Builtin {
	return []eval.Builtin{{
		Name: "check_lines", Params: lineParams, Pattern: "expected",
		Doc: `Fails the case unless the lines of actual match the expected ones, and returns the captured values as attributes.

actual is a text, or a result for its stdout. expected is a text or a list of lines,
in which {{...}} is a pattern and a line of ... stands for any number of lines.

- mode: "exact", "ordered" (among other lines), "unordered", "contains" (part of some line), "absent" (part of no line, of either stream of a result, with or without escape codes) or "filecheck" (expected holds the directives of LLVM's FileCheck).
- strict: every byte counts. Otherwise blank lines and whitespace at the ends of lines are ignored, but "exact" and "ordered" check the nesting of expected lines that are not all indented alike.
- window: with "ordered", how many lines a match may be from the one before.
- vars: names for {{name}} that stand for literal text; a dict, or an earlier check's captures.
- msg: words to put before the failure's own.`,
		Fn: func(c *eval.Call) (starlark.Value, error) { return s.checkLines(c, true) },
	}, {
		Name: "match_lines", Params: lineParams, Pattern: "expected",
		Unused: "use check_lines() to fail on a mismatch, or test the result with if",
		Doc:    `Is check_lines() that returns None in place of failing. Its value is otherwise true, with captures or without.`,
		Fn:     func(c *eval.Call) (starlark.Value, error) { return s.checkLines(c, false) },
	}}
}

func (s *set) checkLines(c *eval.Call, must bool) (starlark.Value, error) {
	subjects, want, options := []subject{subjectOf(c, "actual")}, expectation(c), lineOptions(c)
	scope := s.scope(c)
	scope.Vars = vars(c)
	if err := c.Err(); err != nil {
		return nil, err
	}
	if options.Mode == filecheckMode {
		if strings.Contains(want.Text+strings.Join(want.Lines, ""), "-NOT") {
			var err error
			if subjects[0].text, err = c.World().AwaitStream(subjects[0].text); err != nil {
				return nil, err
			}
		}
		return checkDirectives(c, subjects[0], want, scope, options.Strict, must)
	}
	if r, ok := c.Value("actual").(*result); ok && options.Mode == match.Absent {
		subjects = append(subjects, subject{
			text: r.world.AwaitedStream(r.command.Stderr), command: &r.command, stream: "stderr",
		})
	}
	var outcome match.Outcome
	for _, actual := range subjects {
		var err error
		if outcome, err = checkToEnd(c, scope, &actual, want, options, must); err != nil {
			return nil, patternFailure(c, "expected", err)
		}
		if m := outcome.Mismatch; m != nil && must {
			f := failed(c, actual.name()+" "+m.Message)
			f.Diff, f.Notes = m.Diff, m.Notes
			if actual.stream == "stdout" && actual.command.Stderr != "" && options.Mode != match.Absent {
				if other, err := scope.Check(c.Context(), actual.command.Stderr, want, options); err == nil &&
					other.Mismatch == nil {
					f.Notes = append(f.Notes,
						phrase.Hint("stderr does match; check the result's .stderr, or run with merge = True"))
				}
			}
			c.LocateText(f, "expected", eval.Span{Line: m.Index})
			return offerRewrite(c, actual.blame(f), scope, actual.text, options)
		} else if m != nil {
			c.World().Asked("match_lines: " + actual.name() + " " + m.Message)
			return starlark.None, nil
		}
	}
	c.World().Checked(held(subjects[0], options.Mode, outcome.Lines))
	return value.Texts("captures", outcome.Captures), holdLiteral(c)
}

// checkToEnd checks a subject. If the script would go on because something is missing, the
// subject is first completed with what the command's children are still writing.
func checkToEnd(
	c *eval.Call, scope match.Scope, actual *subject, want match.Expectation, o match.Options, must bool,
) (match.Outcome, error) {
	outcome, err := scope.Check(c.Context(), actual.text, want, o)
	missing := o.Mode == match.Absent || outcome.Lines == 0
	if outcome.Mismatch != nil {
		missing = !must && o.Mode != match.Absent
	}
	if err != nil || !missing {
		return outcome, err
	}
	whole, err := c.World().AwaitStream(actual.text)
	if err != nil || len(whole) == len(actual.text) {
		return outcome, err
	}
	actual.text = whole
	return scope.Check(c.Context(), whole, want, o)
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

func expectation(c *eval.Call) match.Expectation {
	if _, isList := eval.Items(c.Value("expected")); isList {
		return match.Expectation{Lines: c.Texts("expected"), IsList: true}
	}
	return match.Expectation{Text: c.Text("expected")}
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
	entries := c.Entries("vars")
	if len(entries) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, entry := range entries {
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
