package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/store/verdict"
)

// Results reports a run again, judging its values against today's golden files
// and rejections. The stream is whole even if the recording is not: a case
// without an end is not run.
func (s *Store) Results(r Run, to event.Reporter) (event.Counts, error) {
	end := event.RunEnd{Stopped: "the recording stops here: the run was killed, or the disk was full"}
	if r.Live {
		end.Stopped = "the run is still under way"
	}
	t, started := newTableBuilder(r.Number), false
	report := func(e event.Event, golden []eventjson.Golden) error {
		if _, isStart := e.(event.RunStart); isStart == started {
			return nil // a second RunStart, or an event before the first
		}
		switch e := e.(type) {
		case event.RunStart:
			e.Root, started = s.root, true // the project may have moved
			return to.Report(e)
		case event.CaseEnd:
			s.judge(r, &e, golden)
			verdict.Count(&end.Counts, &e)
			return to.Report(e)
		case event.RunEnd:
			end.Duration, end.Stopped, end.Updated = e.Duration, e.Stopped, e.Updated
			return nil
		}
		return to.Report(e)
	}
	err := s.replay(r, t, report)
	if !started {
		const why = "it was killed at once, or the disk was full"
		return end.Counts, cmp.Or(err, fmt.Errorf("nothing can be read of run %d: %s", r.Number, why))
	}
	for _, c := range t.unfinished() {
		if err == nil {
			err = report(event.CaseEnd{Case: c, Verdict: event.NotRun}, nil)
		}
	}
	return end.Counts, cmp.Or(err, to.Report(end))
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
	others := slices.DeleteFunc(end.Failures, func(f event.Failure) bool { return judged[f.Golden] })
	end.Failures = slices.Concat(failures, others)
	end.Verdict = verdict.Of(event.Pass, end.Failures)
}

// judgeValue returns today's failure for a value, given the one recorded, if any.
func (s *Store) judgeValue(r Run, id string, v Value, f event.Failure) (event.Failure, bool) {
	current, digest, err := s.readGolden(v.File)
	switch {
	case err != nil:
		return event.Failure{Kind: event.KindError, Message: fmt.Sprintf("cannot use %s: %v", v.File, err)}, true
	case digest == v.New:
		return f, false
	case digest != v.Old:
		f = event.Failure{
			Kind: event.KindCheck, Message: "the value differs from its golden file, which has changed since this run",
			Pos: f.Pos, Source: f.Source, Width: f.Width, Golden: v.File,
			Notes: []event.Note{{Label: "golden", Text: v.File, IsFile: true}},
		}
		if digest == "" {
			f.Kind, f.Message = event.KindNew, "the value's golden file has been removed since this run"
		}
		if text, err := s.load([]Run{r}, r.Number, v.New); err == nil {
			f.Diff = explain.Lines(current.Old, text).Diff
		}
	default:
		unmarkRejected(&f, v)
	}
	if s.rejected(id, v.Golden) {
		markRejected(&f, id)
	}
	return f, true
}

func unmarkRejected(f *event.Failure, v Value) {
	if message, marked := strings.CutPrefix(f.Message, rejectedPrefix); marked {
		f.Message = message
		f.Notes = slices.DeleteFunc(f.Notes, func(n event.Note) bool { return n.Label == rejectedLabel })
		if v.Old == "" {
			f.Kind = event.KindNew
		}
	}
}
