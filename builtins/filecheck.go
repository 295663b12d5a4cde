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
	"github.com/starcheck/starcheck/internal/match/filecheck"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/wide"
)

// filecheckMode is the mode of check_lines that has an engine of its own.
const filecheckMode match.Mode = "filecheck"

// directives is lines for filecheckMode.
func (k lineCheck) directives(actual subject) (starlark.Value, error) {
	c, want, scope, strict := k.call, k.want, k.scope, k.options.Strict
	if strings.Contains(want.Text+strings.Join(want.Lines, ""), "-NOT") {
		var err error
		if actual.text, err = c.World().AwaitStream(actual.text); err != nil {
			return nil, err
		}
	}
	if want.IsList {
		if i := slices.IndexFunc(want.Lines, func(line string) bool { return strings.Contains(line, "\n") }); i >= 0 {
			return nil, patternFailure(c, "expected", &match.PatternError{
				Index: i, Message: "an item of the list holds more than one line",
			})
		}
		want.Text = strings.Join(want.Lines, "\n")
	}
	options := filecheck.Options{StrictWhitespace: strict, Fallbacks: scope.Dirs, Pedantic: true, NotSeesHidden: true}
	for _, name := range slices.Sorted(maps.Keys(scope.Vars)) {
		options.Defines = append(options.Defines, name+"="+scope.Vars[name])
	}
	file, err := filecheck.Parse(want.Text, options)
	if err != nil {
		return nil, directiveError(c, err)
	}
	if err := wide.Refuse(actual.text, want.Text); err != nil {
		return nil, err
	}
	outcome, err := file.Check(c.Context(), actual.text)
	if err != nil {
		return nil, directiveError(c, err)
	}
	if actual.text == "" {
		outcome.Failures = []*filecheck.Problem{{Kind: event.KindCheck, Message: "it is empty"}}
	}
	if len(outcome.Failures) == 0 {
		c.World().Checked(held(actual, filecheckMode, file.Directives()))
		return value.Texts("captures", outcome.Captures), k.holdLiteral("", match.Outcome{})
	}

	p := outcome.Failures[0]
	if p.Kind != event.KindCheck { // such as an undefined variable, which match_lines must not take for a mismatch
		return nil, directiveError(c, p)
	}
	message := fmt.Sprintf("%s does not match: %s", actual.name(), p.Message)
	if !k.must {
		c.World().Asked("match_lines: " + message)
		return starlark.None, nil
	}
	return k.offerRewrite(actual.blame(atDirective(c, failed(c, message), p)), actual.text)
}

func directiveError(c *eval.Call, err error) error {
	if p, ok := errors.AsType[*filecheck.Problem](err); ok {
		return atDirective(c, &event.Failure{Kind: p.Kind, Message: p.Message}, p)
	}
	return err
}

// atDirective gives f the place and the evidence of p.
func atDirective(c *eval.Call, f *event.Failure, p *filecheck.Problem) *event.Failure {
	f.Diff, f.Notes = p.Diff, p.Notes
	c.LocateText(f, "expected", eval.Span{Line: p.Line - 1, Offset: p.Offset, Length: p.Length})
	// The script does not show a directive that was read from a file, or computed.
	if p.Line > 0 && !strings.Contains(f.Source, p.Source[p.Offset:][:p.Length]) {
		f.Notes = append(f.Notes, event.Note{
			Label: fmt.Sprintf("expected line %d", p.Line), Text: strings.TrimSpace(p.Source),
		})
	}
	return f
}
