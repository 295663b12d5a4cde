package builtins

import (
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxRewritten keeps a rewritten script within the limit on a script's size.
const maxRewritten = 4 << 20

// maxTried is the largest output for which a run without --update tries the rewrite, to see if it can suggest it.
const maxTried = 256 << 10

// literalValue returns a literal as a value that an update could replace.
func literalValue(w *world.World, o *eval.Origin) world.Value {
	return world.Value{
		Path: filepath.Join(w.Root(), o.File), Exists: true,
		Old: o.Source, New: o.Source[o.Start:o.End], Part: &world.Part{Start: o.Start, End: o.End},
	}
}

// holdLiteral records that the check passed with its literal, so that no other check has that rewritten.
func (k lineCheck) holdLiteral(actual string, outcome match.Outcome) error {
	w := k.call.World()
	if k.call.NoteHeld(k.param); !w.Updating() {
		return nil
	}
	if o := k.call.Origin(k.param); o != nil && o.InProject() {
		v := literalValue(w, o)
		if k.options.Mode == match.Exact {
			v.Draft = k.draft(o, v.New, actual, outcome)
		}
		return w.Compare(v)
	}
	return nil
}

// draft describes a source for the literal o that holds for actual, so that a second run can add patterns to it.
func (k lineCheck) draft(o *eval.Origin, source, actual string, outcome match.Outcome) *learn.Draft {
	return literal.Describe(learn.Draft{
		Scope: k.scope, Strict: k.options.Strict, HasModes: true, Actual: actual, Captures: outcome.Captures,
		Script: o.Source,
	}, o.Source[o.Start:o.End], source)
}

// offerRewrite handles the check's failure f. In an update it proposes a new literal,
// and the case goes on with what that captures.
func (k lineCheck) offerRewrite(f *event.Failure, actual string) (starlark.Value, error) {
	w := k.call.World()
	if w.ExpectsFailure() {
		return nil, f
	}
	o := k.call.Origin(k.param)
	why := k.originRefusal(o)
	var rewritten literal.Rewritten
	if why == "" && (w.Updating() || len(actual) <= maxTried) {
		var err error
		rewritten, err = literal.Rewrite(k.call.Context(), o.Site, k.scope, actual, k.options.Strict)
		why = rewriteRefusal(w, rewritten, err)
	}
	switch {
	case why != "" && w.Updating():
		f.Notes = append(f.Notes, event.Note{Label: "not updated", Text: why})
	case why != "":
	case w.Updating():
		v := literalValue(w, o)
		v.Draft = k.draft(o, rewritten.Text, actual, rewritten.Outcome)
		v.New, v.Mismatch, f.Acceptable = rewritten.Text, f, true
		w.KeepCaptures(rewritten.Outcome.Captures)
		return value.Texts("captures", rewritten.Outcome.Captures), w.Compare(v)
	case o.HasHeld(): // an update would be refused, as the checks disagree
	case o.SharedInFile(): // an update of this case alone would be refused
		f.Notes = append(f.Notes,
			phrase.Hint("other cases share this expectation; if they agree, --update on the whole file rewrites it"))
	default:
		f.Acceptable = true
	}
	return nil, f
}

// originRefusal says why the expectation, which came from o, must not be rewritten, or returns "".
func (k lineCheck) originRefusal(o *eval.Origin) string {
	w := k.call.World()
	switch {
	case k.options.Mode != match.Exact:
		return `only mode "exact" is rewritten`
	case o == nil:
		return "the expectation is not a literal: it is computed, or written outside the project"
	case !o.InProject():
		return "the expectation is in " + o.File + ", outside the project"
	case k.call.InSetUp() || o.HeldBySetUp():
		return "the expectation belongs to a fixture or to the suite's set-up"
	}
	if use := o.OtherUse(); use != "" {
		return "the literal also " + use + "; give the expectation a literal of its own"
	}
	if file := o.SharedWithFile(); file != "" {
		return "the cases of " + file + " share the literal in " + o.File + "; change it by hand"
	}
	if w.Updating() && w.LeavesOutCases() && o.SharedInFile() {
		return "cases that this run leaves out may share the expectation; run the whole file"
	}
	return ""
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
