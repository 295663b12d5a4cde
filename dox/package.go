package dox

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// A packageRun is a package that has no result yet.
type packageRun struct {
	name      string
	tests     []*testRun
	byName    map[string]*testRun // by quoted name
	benchmark *testRun            // the latest, until it is known to have ended
	own       quoted              // output that is no test's
	spare     quoted              // the buffer of a test that ended, for the next
	noneRan   bool                // go printed "no tests to run", so passes with no subtest left by -run do not count

	starts      int      // runs of tests so far
	conclusion  Status   // the test binary's closing PASS or FAIL
	closed      bool     // the latest output was go's "ok" line
	attributed  *testRun // the test that go named for the latest output
	realPrinter *testRun // the test that is really printing, if go missed a change of test
	shared      sharedLog

	benchmarks       quoted // all output while benchmarks ran
	measured, listed int    // lines of Package.Results
}

// A testRun is a test's runs so far.
type testRun struct {
	Test
	output   quoted // of the current run
	open     bool   // it has started and has no result
	reported bool   // it has printed that it passed or was skipped
	parallelRun
	printed struct { // a result line that go took for plain output
		status  Status
		seconds float64
		starts  int // of the package, by then
	}
}

// failedIn reports whether the run with this index is the latest to have failed.
func (t *testRun) failedIn(run int) bool {
	return len(t.Failures) > 0 && t.Failures[len(t.Failures)-1].Run == run+1
}

func failed(t Test) bool { return t.Status == Fail }

func isBenchmark(t *testRun) bool { return strings.HasPrefix(t.Name, "Benchmark") }

func (p *packageRun) test(name quoted) *testRun {
	t := p.byName[string(name)]
	if t == nil {
		t = &testRun{Test: Test{Name: name.decode()}}
		p.byName[string(name)], p.tests = t, append(p.tests, t)
	}
	return t
}

func (p *packageRun) start(name quoted) {
	t := p.test(name)
	p.starts++
	p.conclusion, p.realPrinter = "", nil
	if isBenchmark(t) {
		p.benchmark = t
	} else if t.open {
		p.abandon(t)
	}
	t.open, t.reported, t.since = true, false, p.shared.position()
	t.output, p.spare = p.spare[:0], nil
}

func (p *packageRun) output(e *event) {
	t := p.byName[string(e.Test)]
	if t == nil && len(e.Test) > 0 { // a stream with no "run" events
		p.start(e.Test)
		t = p.test(e.Test)
	}
	kind := framing(e.Output, e.Test)
	if (t == nil || t.reported || !t.open) && string(e.Output) == `testing: warning: no tests to run\n` {
		p.noneRan = true
	}
	if t != p.attributed || kind != "" {
		p.attributed, p.realPrinter = t, nil
	}
	if p.realPrinter != nil && p.realPrinter.open {
		t = p.realPrinter
	}
	p.closed = bytes.HasPrefix(e.Output, []byte(`ok  \t`)) && strings.HasPrefix(e.Output.decode(), "ok  \t"+p.name+"\t")
	switch {
	case t == nil && (string(e.Output) == `PASS\n` || string(e.Output) == `FAIL\n`):
		p.benchmark, p.conclusion = nil, Status(strings.ToLower(string(e.Output[:4])))
	case t == nil || kind == "":
		p.text(t, p.recoverFraming(e.Output))
	case kind == "--- PASS: " || kind == "--- SKIP: ":
		t.reported = true
		fallthrough
	case kind == "--- FAIL: ":
		if p.parentHasPrintedResult(e.Test) {
			p.recoverFraming(e.Output)
		}
	case kind == artifactsLine:
		_, dir, _ := bytes.Cut(e.Output, e.Test)
		t.output = append(append(t.output, "    artifacts:"...), dir...)
	}
}

// text keeps output that is no framing line. t may be nil.
func (p *packageRun) text(t *testRun, output quoted) {
	if p.benchmark != nil && !p.closed {
		p.benchmarks = append(p.benchmarks, output...)
	}
	if t == nil || t.reported || !t.open {
		// go attributes to a test all that is printed until the next one starts,
		// which may be the trace of a time-out.
		p.own = append(p.own, output...)
		return
	}
	t.output = append(t.output, output...)
	p.shared.add(t, output)
}

// exitedEarly reports whether e, which names a test, is really the package's result. When
// the test binary exits with status 0, go attributes that to the test that was running.
func (p *packageRun) exitedEarly(e *event) bool {
	if !p.closed || len(e.Test) == 0 || string(e.Action) != "pass" {
		return false
	}
	t := p.test(e.Test)
	if end := bytes.LastIndex(t.output, []byte(`ok  \t`)); end >= 0 {
		t.output = t.output[:end]
	}
	return true
}

func (p *packageRun) end(t *testRun, status Status, seconds float64) {
	t.Runs++
	t.Elapsed += time.Duration(math.Round(seconds * float64(time.Second)))
	if status == Fail {
		output := t.output.decode()
		if shared := p.shared.claim(t); shared != "" {
			if output != "" && !strings.HasSuffix(output, "\n") {
				output += "\n"
			}
			output += "printed meanwhile, by this test or a parallel one:\n" + shared
		}
		t.Failures = append(t.Failures, Failure{Run: t.Runs, Output: output})
	}
	if t.Status != Fail && (t.Status != Pass || status == Fail) {
		t.Status = status
	}
	p.shared.leave(t)
	t.open, t.output, p.spare, t.printed.status = false, nil, t.output, ""
}

// abandon ends a run for which go will give no result. The run counts as finished if it printed a result and the test
// binary went on.
func (p *packageRun) abandon(t *testRun) {
	if t.printed.status != "" && (p.starts > t.printed.starts || p.conclusion != "") {
		p.end(t, t.printed.status, t.printed.seconds)
		return
	}
	t.Unfinished = true
	p.end(t, Fail, 0)
}

// finish sums the package up, given the status that go gave it.
func (p *packageRun) finish(status Status) Package {
	done := Package{Name: p.name, Status: status, Tests: make([]Test, 0, len(p.tests))}
	for _, t := range p.tests {
		if t.open && !isBenchmark(t) && t.printed.status == "" && status == Pass && p.conclusion == Pass {
			p.end(t, Pass, 0) // go missed its result line, and so did recoverFraming
		}
		// A benchmark that succeeds has no result, so only the last can have crashed.
		if t.open && (!isBenchmark(t) || t == p.benchmark && status == Fail) {
			p.abandon(t)
		}
		if t.Runs > 0 {
			t.Sentence = Sentence(t.Name)
		}
	}
	slices.SortFunc(p.tests, func(a, b *testRun) int {
		return cmp.Or(strings.Compare(a.Sentence, b.Sentence), strings.Compare(a.Name, b.Name))
	})
	for _, t := range p.tests {
		if t.Runs > 0 && (t.Status != Pass || !p.noneRan) {
			done.Tests = append(done.Tests, t.Test)
		}
	}
	testFailed := slices.ContainsFunc(done.Tests, failed)
	own := p.takeResults(&done)
	if !testFailed && status != Fail {
		return done
	}
	done.Status, done.Output = Fail, p.ownOutput(own, testFailed)
	if !testFailed {
		done.Problem = "the package failed outside its tests"
	} else if done.Output != "" {
		done.Problem = "the package also printed"
	}
	return done
}

// ownOutput is the package's own output, less the lines that only repeat its verdict.
func (p *packageRun) ownOutput(own string, testFailed bool) string {
	var kept strings.Builder
	for line := range strings.Lines(own) {
		verdict := strings.HasPrefix(line, "FAIL\t"+p.name) || strings.HasPrefix(line, "ok  \t"+p.name)
		if !verdict && (!testFailed || line != "exit status 1\n") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
