package builtins

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxInline is the longest value that a headline shows.
const maxInline = 48

func (s *set) assertions() []eval.Builtin {
	return []eval.Builtin{{
		Name: "assert_eq", Deep: true, Params: "got, want, msg=None", Fn: assertEq,
		Doc: "Fails the case unless got equals want. Text and bytes compare by their bytes. " +
			"Long values are shown as a diff, and nested ones and JSON with the path that differs.",
	}, {
		Name: "assert_ne", Deep: true, Params: "got, other, msg=None", Fn: assertNe,
		Doc: "Fails the case if got equals other. " +
			"Values that differ only by type, as text and a number do, are an error.",
	}, {
		Name: "assert_true", Params: "value, msg=None", Condition: "value", Fn: assertTrue,
		Doc: "Fails the case unless value is true.",
	}, {
		Name: "assert_contains", Deep: true, Params: "whole, part, msg=None", Fn: assertContains,
		Doc: "Fails the case unless part is in whole: " +
			"a piece of a text, an element of a list or set, or a key of a dict.",
	}, {
		Name: "assert_fails", Params: "fn, pattern, msg=None", Pattern: "pattern", Fn: s.assertFails,
		Doc: `Calls fn and fails the case unless a check or a status fails in it, with a message that contains pattern.

The pattern is as in check_lines(). A time-out, a limit or a mistake in the script is
never absorbed, nor is a crash unless pattern names its signal or says "crashed". It returns the message.`,
	}, {
		Name: "fail", Deep: true, Params: `msg="", *more, sep=" "`, Pure: true,
		Doc: "Fails the case with a message, as a failed check.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			message := joined(append(starlark.Tuple{c.Value("msg")}, c.Rest()...), c.Text("sep"))
			return nil, &event.Failure{Kind: event.KindCheck, Message: cmp.Or(message, "fail() was called")}
		},
	}, {
		Name: "checked", Params: "what",
		Doc: "Is for helpers: it counts a check that one has made by itself, and says what held for -v.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			what := cmp.Or(c.Text("what"), "checked")
			return act(c, func(w *world.World) error { w.Checked(what); return nil })
		},
	}, {
		Name: "misuse", Params: "message", Pure: true,
		Doc: "Is for helpers: it fails the case as a mistake in the script, " +
			"such as a wrong argument, which xfail() does not absorb.",
		Fn: func(c *eval.Call) (starlark.Value, error) { return nil, eval.Mistake(c.Text("message"), "") },
	}}
}

// joined returns values as texts, with separator between them.
func joined(values starlark.Tuple, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = value.Text(v)
	}
	return strings.Join(texts, separator)
}

// plain returns an argument that can be compared. It refuses a result, a program and the like, and gives a
// tree as its text.
func plain(c *eval.Call, param string) starlark.Value {
	v := c.Value(param)
	if _, ok := v.(interface{ Misuse() string }); ok {
		c.WrongType(param, "a plain value", v)
	}
	if t, ok := v.(*tree); ok {
		return starlark.String(t.text)
	}
	return v
}

func equalArguments(c *eval.Call, first, second string) (x, y starlark.Value, equal bool, err error) {
	x, y = plain(c, first), plain(c, second)
	equal, err = value.Equal(x, y, value.MaxDepth)
	return x, y, equal, cmp.Or(c.Err(), err)
}

// brief is v's repr, cut to fit a headline.
func brief(v starlark.Value) string { return clipped(reprPrefix(v)) }

func clipped(shown string) string {
	if len(shown) > maxInline {
		return strings.ToValidUTF8(shown[:maxInline], "") + "..."
	}
	return shown
}

func isBrief(v starlark.Value) bool { return len(reprPrefix(v)) <= maxInline }

// reprPrefix is v's repr. For a long string it is only a prefix, longer than maxInline.
func reprPrefix(v starlark.Value) string {
	if text, ok := v.(starlark.String); ok && len(text) > maxInline+utf8.UTFMax {
		v = text[:maxInline+utf8.UTFMax]
	}
	return value.Repr(v)
}

func assertEq(c *eval.Call) (starlark.Value, error) {
	got, want, equal, err := equalArguments(c, "got", "want")
	if err != nil {
		return nil, err
	}
	if equal {
		c.World().Checked("equals " + brief(want))
		return nil, nil
	}
	if value.IsText(got) && value.IsText(want) && got.Type() != want.Type() {
		got, want = starlark.String(value.Text(got)), starlark.String(value.Text(want))
	}
	gotText, gotIsText := got.(starlark.String)
	wantText, wantIsText := want.(starlark.String)
	if gotIsText && wantIsText && (gotText != "" && wantText != "" || !isBrief(got) || !isBrief(want)) {
		return nil, textMismatch(c, string(gotText), string(wantText))
	}
	return nil, valueMismatch(c, got, want)
}

func valueMismatch(c *eval.Call, got, want starlark.Value) (f *event.Failure) {
	d := value.FirstDifference(got, want)
	words, whole := describe(d, brief)
	switch {
	case d.Depth < 2 && isBrief(got) && isBrief(want):
		f, whole = failed(c, fmt.Sprintf("got %s, want %s", brief(got), brief(want))), true
	case d.Depth == 0:
		f = failed(c, "the "+got.Type()+" is not as wanted")
	default:
		f = failed(c, "the "+got.Type()+" differs at "+words)
	}
	if !whole {
		f.Actual = value.Pretty(got)
		f.Diff = explain.Lines(value.Pretty(want), f.Actual).Diff
	}
	if got.Type() != want.Type() {
		f.Notes = append(f.Notes, event.Note{Label: "types", Text: "got " + got.Type() + ", want " + want.Type()})
	}
	return f
}

func textMismatch(c *eval.Call, got, want string) *event.Failure {
	actual := textSubject(c, got)
	d := explain.Lines(want, got)
	message := fmt.Sprintf("%s differs at line %d", actual.name(), d.Line)
	if d.Only != "" {
		message = actual.name() + " differs only in " + d.Only
	} else if where := jsonDifference(got, want); where != "" {
		message = actual.name() + " differs " + where
	} else if g, w := starlark.String(got), starlark.String(want); isBrief(g) && isBrief(w) {
		message = fmt.Sprintf("got %s, want %s", brief(g), brief(w))
	}
	f := failed(c, message)
	f.Diff = d.Diff
	if strings.Contains(strings.TrimSuffix(want, "\n"), "\n") {
		c.LocateText(f, "want", eval.Span{Line: d.Line - 1})
	}
	return actual.blame(f)
}

func assertNe(c *eval.Call) (starlark.Value, error) {
	got, other, equal, err := equalArguments(c, "got", "other")
	if err != nil {
		return nil, err
	}
	if equal {
		return nil, failed(c, "got "+brief(got)+", want anything else")
	}
	if m := value.FindMismatch(got, other); m != nil {
		message := fmt.Sprintf("assert_ne: comparing %s with %s: %v", brief(m.X), brief(m.Y), m)
		return nil, eval.Mistake(message, m.Advice())
	}
	c.World().Checked("differs from " + brief(other))
	return nil, nil
}

func assertTrue(c *eval.Call) (starlark.Value, error) {
	v := plain(c, "value")
	if value.IsFunction(v) {
		return nil, c.Invalid("value", "is a function, which is always true; call it")
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	if !v.Truth() {
		return nil, failed(c, "got "+brief(v)+", want a true value")
	}
	c.World().Checked("is true")
	return nil, nil
}

func assertContains(c *eval.Call) (starlark.Value, error) {
	whole, part := plain(c, "whole"), plain(c, "part")
	found, shown := false, subject{}
	switch whole := whole.(type) {
	case starlark.String, starlark.Bytes:
		piece := c.TextOf("part", part)
		if piece == "" {
			_ = c.Invalid("part", "is empty, so the check could not fail")
		}
		shown.text = value.Text(whole)
		found = strings.Contains(shown.text, piece)
	case starlark.Iterable:
		for item := range starlark.Elements(whole) {
			equal, err := value.Equal(item, part, value.MaxDepth)
			if err != nil {
				return nil, err
			}
			if found = equal; found {
				break
			}
		}
	default:
		c.WrongType("whole", "a string, a list, a dict or a set", whole)
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	if found {
		c.World().Checked("contains " + brief(part))
		return nil, nil
	}
	hint := nearMiss(shown.text, value.Text(part))
	if shown = textSubject(c, shown.text); shown.command != nil {
		f := failed(c, shown.name()+" does not contain "+brief(part))
		f.Notes = hint
		return nil, shown.blame(f)
	}
	f := failed(c, brief(whole)+" does not contain "+brief(part))
	if !isBrief(whole) && shown.text != "" {
		f.Notes = []event.Note{{Label: "whole", Text: shown.text}}
	} else if !isBrief(whole) {
		f.Notes = []event.Note{{Label: "whole", Text: value.Pretty(whole)}}
	}
	f.Notes = append(f.Notes, hint...)
	return nil, f
}

func (s *set) assertFails(c *eval.Call) (starlark.Value, error) {
	fn, wanted := c.Func("fn", 0), c.Text("pattern")
	if err := c.Err(); err != nil {
		return nil, err
	}
	contains := func(string) bool { return true }
	if wanted != "" {
		pattern, err := s.scope(c).Compile(wanted)
		if err != nil {
			return nil, patternFailure(c, "pattern", err)
		}
		contains = func(message string) bool {
			_, _, _, found := pattern.Find(message)
			return found
		}
	}
	err := c.World().Attempt(func() error {
		_, err := c.Invoke(fn)
		return err
	})
	got, expectable := world.Expectable(err)
	if got != nil && got.Kind == event.KindCrash { // only a pattern that speaks of it expects one
		expectable = contains(got.Message) && (strings.Contains(wanted, "SIG") || strings.Contains(wanted, "crashed"))
	}
	switch {
	case err == nil:
		return nil, failed(c, "the function did not fail")
	case !expectable:
		return nil, err
	case !contains(got.Message):
		f := failed(c, "the function failed, but in other words")
		f.Diff = event.Diff{{Op: event.Want, Text: wanted}, {Op: event.Got, Text: got.Message, Line: 1}}
		f.Trace, f.Command = []event.Frame{{Label: "it failed at", Pos: got.Pos}}, got.Command
		if strings.ContainsAny(wanted, `\.*+[|^$`) && !strings.Contains(wanted, "{{") {
			f.Notes = []event.Note{phrase.Hint("a pattern is plain text; a regular expression goes inside {{ }}")}
		}
		return nil, f
	}
	c.World().Checked("fails: " + got.Message)
	return starlark.String(got.Message), nil
}
