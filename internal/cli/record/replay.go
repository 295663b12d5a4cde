package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A case is replayed at least twice, since two runs can agree by chance. More replays
// follow while it gains patterns or its file changes.
const minReplays, maxReplays = 2, 6

// A replayError is the failures of a replay.
type replayError []event.Failure

func (replayError) Error() string { return "the case does not pass when it is replayed" }

// replayAndWrite replays the case until it passes as it stands, and then appends it to the file that it passed in.
func (r *recorder) replayAndWrite(ctx context.Context) error {
	path := filepath.Join(r.project.Root, r.project.File)
	if err := r.project.Session.ResetFixtures(); err != nil { // so that what they make at random differs
		return err
	}
	wanted, passed := r.name, false
	for n := 1; n <= maxReplays; n++ {
		if !passed { // so that what depends on the time differs
			runner.AwaitNextSecond(ctx, r.latest)
		}
		f, err := readFile(path)
		if err != nil {
			return err
		}
		r.name = f.freeName(wanted)
		function := render(r.name, r.entries)
		if name := r.secrets.In(function); name != "" {
			return fmt.Errorf("the case holds the value of $%s, which is never stored", name)
		}
		opening := f.withSeparator()
		source := opening + f.withLineEnds(function)
		if passed, err = r.replay(ctx, source, len(opening)); err != nil {
			return err
		}
		if passed = passed && render(r.name, r.entries) == function; !passed || n < minReplays {
			continue
		}
		batch := update.NewBatch(r.project.Root)
		batch.Propose(r.name, update.Value{Path: path, Exists: f.exists, Old: f.text, New: source})
		if _, refused := batch.Commit(); refused == nil {
			if r.name != wanted {
				notef(os.Stderr, "%s has gained a %s meanwhile", r.Path, wanted)
			}
			return nil
		} else if now, _ := readFile(path); now == f {
			return errors.New(refused[0].Reason)
		}
	}
	return fmt.Errorf("after %d replays, the case's output or its file was still changing", maxReplays)
}

// replay runs the case, which starts at the given offset of source, and makes its expectations fit this run too.
func (r *recorder) replay(ctx context.Context, source string, start int) (passed bool, err error) {
	script, err := r.project.Interpreter.Compile(r.project.File, source)
	if err != nil {
		return false, err
	}
	tests := script.Tests()
	test := tests[slices.IndexFunc(tests, func(t eval.Test) bool { return t.Name == r.name })]
	out := r.project.Session.Try(ctx, r.testCase(), nil, func(w *world.World) error {
		// If the line that captures a name differs in this run, its uses are to differ too, and not be errors.
		for _, name := range regexp.MustCompile(`\{\{(\w+):`).FindAllStringSubmatch(source[start:], -1) {
			w.KeepCaptures(map[string]string{name[1]: "(not captured)"})
		}
		return script.RunTest(w, test, "")
	})
	r.latest = time.Now()
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}

	var checks []world.Value // those of the case's own streams
	for _, v := range out.Values {
		if v.Part != nil && v.Old == source && v.Part.Start >= start {
			checks = append(checks, v)
		} else if v.Mismatch != nil {
			return false, replayError{*v.Mismatch}
		}
	}
	slices.SortFunc(checks, func(a, b world.Value) int { return cmp.Compare(a.Part.Start, b.Part.Start) })
	var streams []*stream
	for _, s := range commands(r.entries) {
		streams = append(streams, s.written()...)
	}
	// A stream that differs is something to learn from, not a failure. Report only the other failures.
	failures := slices.DeleteFunc(slices.Clone(out.Failures), func(f event.Failure) bool {
		return slices.ContainsFunc(checks, func(v world.Value) bool {
			return v.Mismatch != nil && v.Mismatch.Pos == f.Pos && v.Mismatch.Message == f.Message
		})
	})
	switch {
	case len(failures) > 0:
		return false, replayError(failures)
	case len(checks) != len(streams) || out.Reason != "":
		return false, fmt.Errorf("the set-up skips the case, or expects it to fail: %s", out.Reason)
	}

	period := learn.NewPeriod(r.began, r.latest, r.zones...)
	for i, v := range checks {
		if err := streams[i].add(ctx, v.Draft.Scope, v.Draft.Actual, r.setUp+r.backup.text); err != nil {
			return false, err
		}
		if why := streams[i].generalize(ctx, period); why != nil && streams[i].optional {
			streams[i].literal = ""
		} else if why != nil {
			failures = append(failures, r.varies(streams[i], why, source[:v.Part.Start]))
		}
	}
	applyLessons(ctx, commands(r.entries)) // after a failure too, as the user may paste the case
	if len(failures) > 0 {
		return false, replayError(failures)
	}
	return out.Verdict == event.Pass, nil
}

// varies is the failure for a stream that no expectation fits. before is the script up to that expectation.
func (r *recorder) varies(s *stream, why *learn.Variation, before string) event.Failure {
	advice := "filter what varies out of the command's output, or paste the case above and write a pattern for it"
	if why.Reordered {
		advice = "pipe the command through sort"
	}
	all := commands(r.entries)
	command := all[slices.IndexFunc(all, func(c *statement) bool { return slices.Contains(c.checked(), s) })]
	first, _, _ := strings.Cut(command.args, "\n")
	return event.Failure{
		Kind:    event.KindCheck,
		Message: fmt.Sprintf("the %s of %s(%s) varies: %s", s.name, command.function, first, why.Reason),
		Pos:     event.Position{File: r.project.File, Line: strings.Count(before, "\n") + 1},
		Notes:   append(why.Notes(), phrase.Hint(advice)),
	}
}
