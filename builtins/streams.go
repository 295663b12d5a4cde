package builtins

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// streamChecks gives the parameters that hold the output under test, for each check that can pass on none.
var streamChecks = map[string][]string{
	"assert_eq": {"got", "want"}, "assert_ne": {"got", "other"}, "assert_true": {"value"},
	"check_lines": {"actual"}, "match_lines": {"actual"}, "golden": {"value"}, "checked": {},
}

// guardStreams keeps checks from passing because of output that they could not have seen.
func guardStreams(checks []eval.Builtin) []eval.Builtin {
	for i, b := range checks {
		params, guarded := streamChecks[b.Name]
		if !guarded {
			continue
		}
		checks[i].Fn = func(c *eval.Call) (starlark.Value, error) {
			merged := mergedStderr(c, params)
			open := openStreams(c, b.Name, params)
			v, err := b.Fn(c)
			err = cmp.Or(err, merged)
			for _, text := range open {
				if err == nil {
					err = wantNoMore(c, text)
				}
			}
			return v, err
		}
	}
	return checks
}

// mergedStderr returns an error if the check is of a stderr that was merged into stdout, and so is always empty.
func mergedStderr(c *eval.Call, params []string) error {
	read := c.World().ReadOnlyMergedStderr()
	given := slices.ContainsFunc(params, func(param string) bool {
		text, ok := c.Value(param).(starlark.String)
		return ok && world.IsMergedAway(string(text))
	})
	// It may have been read only for the check's message.
	hasMessage := len(params) > 0 && params[0] != "value" && c.Given("msg")
	if !given && (read == nil || hasMessage) {
		return nil
	}
	f := eval.Mistake(
		"this stderr is always empty, so the check cannot fail: under tty or merge, all output goes to stdout",
		`check the result's .stdout, or keep stderr apart: drop merge, or pass pipe = ["stderr"]`)
	f.Command = read
	return f
}

// openStreams returns the streams, possibly still open, that the named check claims to be empty or to lack something.
func openStreams(c *eval.Call, check string, params []string) (texts []string) {
	isEmpty := func(param string) bool {
		if r, ok := c.Value(param).(*result); ok {
			return r.command.Stdout == ""
		}
		return !bool(c.Value(param).Truth())
	}
	read, isOpen := c.World().ReadOpenStream()
	if check == "assert_true" && isOpen && c.Negates("value") {
		return []string{read}
	}
	if check != "assert_eq" && check != "golden" || !slices.ContainsFunc(params, isEmpty) {
		return nil
	}
	if isOpen {
		texts = append(texts, read)
	}
	for _, param := range params {
		switch c.Value(param).(type) {
		case starlark.String, *result:
			texts = append(texts, subjectOf(c, param).text)
		}
	}
	return texts
}

// wantNoMore waits for the end of a stream, and fails if more has come than text.
func wantNoMore(c *eval.Call, text string) error {
	whole, err := c.World().AwaitStream(text)
	if err != nil || len(whole) == len(text) {
		return err
	}
	return &event.Failure{
		Kind:    event.KindError,
		Message: "the check came too early: a child wrote more after the command had ended",
		Notes: []event.Note{
			{Label: "late output", Text: whole[len(text):]},
			phrase.Hint(`wait for the child, or use check_lines() with mode = "absent", which does`),
		},
	}
}
