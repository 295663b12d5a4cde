package builtins

import (
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/script/value"
)

// maxRewritten keeps a rewritten script within the limit on a script's size.
const maxRewritten = 4 << 20

// expectedLiteral returns the call's expectation as a value that an update could replace.
func (k lineCheck) expectedLiteral() (world.Value, bool) {
	c := k.call
	source, start, end, ok := c.Literal(k.param)
	return world.Value{
		Path: filepath.Join(c.Root(), c.World().Case().File), Exists: true,
		Old: source, New: source[start:end], Part: &world.Part{Start: start, End: end},
	}, ok
}

// holdLiteral records that a check is content with its literal, so that another
// run of the same check cannot have it rewritten.
func (k lineCheck) holdLiteral() error {
	c := k.call
	if !c.World().Updating() {
		return nil
	}
	if v, ok := k.expectedLiteral(); ok {
		return c.World().Compare(v)
	}
	return nil
}

// offerRewrite handles the failure f of a check_lines. In an update it proposes
// a new literal, and the case goes on with what that captures.
func (k lineCheck) offerRewrite(f *event.Failure, actual string) (starlark.Value, error) {
	c, scope, o := k.call, k.scope, k.options
	w := c.World()
	v, isLiteral := k.expectedLiteral()
	why := ""
	switch {
	case w.ExpectsFailure():
		return nil, f
	case o.Mode != match.Exact:
		why = `only mode "exact" is rewritten`
	case !isLiteral:
		why = "the expectation is not a literal written in this call of check_lines, in the case file"
	case w.Updating() && w.LeavesOutCases() && !c.InOwnTest():
		why = "cases that this run leaves out may share the expectation; run the whole file"
	case !w.Updating():
		f.Acceptable = true
		return nil, f
	default:
		site := literal.Site{Source: v.Old, Start: v.Part.Start, End: v.Part.End}
		rewritten, err := literal.Rewrite(c.Context(), site, scope, actual, o.Strict)
		if why = rewriteRefusal(w, rewritten, err); why == "" {
			v.New, v.Mismatch, f.Acceptable = rewritten.Text, f, true
			return value.Texts("captures", rewritten.Outcome.Captures), w.Compare(v)
		}
	}
	if w.Updating() {
		f.Notes = append(f.Notes, event.Note{Label: "not updated", Text: why})
	}
	return nil, f
}

func rewriteRefusal(w *world.World, r literal.Rewritten, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case len(r.Text) > maxRewritten:
		return "the output is past the limit of 4 MiB for a script; use golden()"
	}
	return secretRefusal(w, strings.Join(r.Taken, "\n"))
}

// secretRefusal says why text must not be stored, or returns "".
func secretRefusal(w *world.World, text string) string {
	if name := w.SecretIn(text); name != "" {
		return "it holds the value of $" + name + ", which is never stored"
	}
	return ""
}
