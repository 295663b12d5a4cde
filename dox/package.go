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
	noneRan   bool                // by go's own word: a test of which -run left no subtest passes, and does not count
}

// A testRun is a test's runs so far.
type testRun struct {
	Test
	output quoted // of the current run
	open   bool   // it has started and has no result
	over   bool   // it has printed that it passed or was skipped
}

func failed(t Test) bool { return t.Status == Fail }

func isBenchmark(t *testRun) bool { return strings.HasPrefix(t.Name, "Benchmark") }

func (p *packageRun) test(name quoted) *testRun {
	t := p.byName[string(name)]
	if t == nil {
		t = &testRun{Test: Test{Name: name.decode()}}
		key := t.Name
		if key != string(name) {
			key = string(name)
		}
		p.byName[key], p.tests = t, append(p.tests, t)
	}
	return t
}

func (p *packageRun) start(name quoted) {
	t := p.test(name)
	if isBenchmark(t) {
		p.benchmark = t
	} else if t.open {
		p.abandon(t)
	}
	t.open, t.over = true, false
	t.output, p.spare = p.spare[:0], nil
}

func (p *packageRun) output(e *event) {
	t := p.byName[string(e.Test)]
	if t == nil && len(e.Test) > 0 { // a stream with no "run" events
		p.start(e.Test)
		t = p.test(e.Test)
	}
	kind := framing(e.Output, e.Test)
	if (t == nil || t.over || !t.open) && string(e.Output) == `testing: warning: no tests to run\n` {
		p.noneRan = true
	}
	switch {
	case t == nil:
		if line := string(e.Output); line == `PASS\n` || line == `FAIL\n` {
			p.benchmark = nil
		} else {
			p.own = append(p.own, e.Output...)
		}
	case kind == "--- PASS: " || kind == "--- SKIP: ":
		t.over = true
	case kind != "":
	case t.over || !t.open:
		// go credits a test with all that is printed until the next one starts,
		// which may be the trace of a time-out.
		p.own = append(p.own, e.Output...)
	default:
		t.output = append(t.output, e.Output...)
	}
}

// framing returns how output starts if it is one of the lines with which the
// testing package marks the progress of this test, and otherwise "".
func framing(output, test quoted) string {
	line := bytes.TrimLeft(output, " ")
	if len(line) == 0 || line[0] != '=' && line[0] != '-' {
		return ""
	}
	for _, kind := range [...]string{
		"=== RUN   ", "--- PASS: ", "=== PAUSE ", "=== CONT  ", "--- FAIL: ", "--- SKIP: ",
		"=== NAME  ", "=== ATTR  ", "--- BENCH: ",
	} {
		if len(line) > len(kind) && string(line[:len(kind)]) == kind && bytes.HasPrefix(line[len(kind):], test) {
			return kind
		}
	}
	return ""
}

func (p *packageRun) end(t *testRun, status Status, seconds float64) {
	t.Runs++
	t.Elapsed += time.Duration(math.Round(seconds * float64(time.Second)))
	if status == Fail {
		t.Failures = append(t.Failures, Failure{Run: t.Runs, Output: t.output.decode()})
	}
	if t.Status != Fail && (t.Status != Pass || status == Fail) {
		t.Status = status
	}
	t.open, t.output, p.spare = false, nil, t.output
}

// abandon ends a run that will have no result.
func (p *packageRun) abandon(t *testRun) {
	t.Unfinished = true
	p.end(t, Fail, 0)
}

// finish sums the package up, given the status that go gave it.
func (p *packageRun) finish(status Status) Package {
	done := Package{Name: p.name, Status: status, Tests: make([]Test, 0, len(p.tests))}
	for _, t := range p.tests {
		// A benchmark that succeeds has no result, so only the last can have crashed.
		if t.open && (!isBenchmark(t) || t == p.benchmark && status == Fail) {
			p.abandon(t)
		}
		if t.Runs > 0 {
			t.Sentence = Sentence(t.Name)
		}
	}
	slices.SortFunc(p.tests, func(a, b *testRun) int {
		if order := cmp.Compare(a.Sentence, b.Sentence); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	for _, t := range p.tests {
		if t.Runs > 0 && (t.Status != Pass || !p.noneRan) {
			done.Tests = append(done.Tests, t.Test)
		}
	}
	blamed := slices.ContainsFunc(done.Tests, failed)
	if !blamed && status != Fail {
		return done
	}
	done.Status, done.Output = Fail, p.evidence(blamed)
	if !blamed {
		done.Problem = "the package failed outside its tests"
	} else if done.Output != "" {
		done.Problem = "the package also printed"
	}
	return done
}

// evidence is the package's own output, less the lines that only repeat its verdict.
func (p *packageRun) evidence(blamed bool) string {
	var kept strings.Builder
	for line := range strings.Lines(p.own.decode()) {
		verdict := strings.HasPrefix(line, "FAIL\t"+p.name) || strings.HasPrefix(line, "ok  \t"+p.name)
		if !verdict && (!blamed || line != "exit status 1\n") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
