package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/diff"
	"github.com/starcheck/starcheck/internal/store/eventjson"
)

// Results reports a run again, judging its values against today's golden files
// and rejections. The stream is whole even if the recording is not: a case
// without an end is not run.
func (s *Store) Results(r Run, to event.Reporter) (event.Counts, error) {
	var end event.RunEnd
	end.Stopped = "the recording stops here: the run was killed, or the disk was full"
	if r.Live {
		end.Stopped = "the run is still under way"
	}
	t, started := newTally(r.Number), false
	report := func(e event.Event, golden []eventjson.Golden) error {
		switch e := e.(type) {
		case event.RunStart:
			e.Root, started = s.root, true // the project may have moved
			return to.Report(e)
		case event.CaseEnd:
			s.judge(r, &e, golden)
			e.Flaky = e.Verdict == event.Pass && len(e.Retried) > 0
			if end.Counts.Add(e.Verdict); e.Flaky {
				end.Counts.Flaky++
			}
			return to.Report(e)
		case event.RunEnd:
			end.Duration, end.Stopped, end.Updated = e.Duration, e.Stopped, e.Updated
			return nil
		}
		return to.Report(e)
	}
	err := s.replay(r, t, func(e event.Event, golden []eventjson.Golden) error {
		if _, first := e.(event.RunStart); first == started {
			return nil
		}
		return report(e, golden)
	})
	if !started && err == nil {
		err = fmt.Errorf("nothing can be read of run %d: it was killed at once, or the disk was full", r.Number)
	}
	if !started {
		return end.Counts, err
	}
	for _, c := range t.unfinished() {
		if err == nil {
			err = report(event.CaseEnd{Case: c, Verdict: event.NotRun}, nil)
		}
	}
	if endErr := to.Report(end); err == nil {
		err = endErr
	}
	return end.Counts, err
}

// judge gives a recorded case the verdict that its values would get today.
func (s *Store) judge(r Run, end *event.CaseEnd, golden []eventjson.Golden) {
	if !isVerdict(end.Verdict) {
		end.Verdict = event.NotRun
	}
	values := newEntry(r.Number, *end, golden).values
	if len(values) == 0 || end.Verdict == event.NotRun || end.Verdict == event.Skip {
		return
	}
	recorded, judged := map[string]event.Failure{}, map[string]bool{}
	for _, f := range slices.Backward(end.Failures) {
		recorded[f.Golden] = f
	}
	var failures []event.Failure
	for _, v := range values {
		judged[v.File] = true
		if f, differs := s.judgeValue(r, end.ID, v, recorded[v.File]); differs {
			failures = append(failures, f)
		}
	}
	end.Failures = slices.Concat(failures, slices.DeleteFunc(end.Failures, func(f event.Failure) bool { return judged[f.Golden] }))
	switch {
	case slices.ContainsFunc(end.Failures, func(f event.Failure) bool { return f.Kind != event.KindNew }):
		end.Verdict = event.Fail
	case len(end.Failures) > 0:
		end.Verdict = event.Unclassified
	default:
		end.Verdict = event.Pass
	}
}

// judgeValue returns today's failure for a value, given the one recorded, if any.
func (s *Store) judgeValue(r Run, id string, v value, f event.Failure) (event.Failure, bool) {
	today, err := s.golden(v.File)
	switch {
	case err != nil:
		return event.Failure{Kind: event.KindError, Message: fmt.Sprintf("cannot use %s: %v", v.File, err)}, true
	case today.digest == v.New:
		return f, false
	case today.digest != v.Old:
		f = event.Failure{
			Kind: event.KindCheck, Message: "the value differs from its golden file, which has changed since this run",
			Pos: f.Pos, Source: f.Source, Width: f.Width, Golden: v.File,
			Notes: []event.Note{{Label: "golden", Text: v.File, IsFile: true}},
		}
		if today.digest == "" {
			f.Kind, f.Message = event.KindNew, "the value's golden file has been removed since this run"
		}
		if text, err := s.load([]Run{r}, r.Number, v.New); err == nil {
			f.Diff = diff.Lines(today.text, text).Diff
		}
	default:
		unmarkRejected(&f, v)
	}
	if s.rejected(id, v.Golden) {
		markRejected(&f, id)
	}
	return f, true
}

func unmarkRejected(f *event.Failure, v value) {
	if message, marked := strings.CutPrefix(f.Message, rejectedPrefix); marked {
		f.Message, f.Notes = message, slices.DeleteFunc(f.Notes, func(n event.Note) bool { return n.Label == rejectedLabel })
		if v.Old == "" {
			f.Kind = event.KindNew
		}
	}
}
