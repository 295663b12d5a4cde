package dox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

// stream makes the events of package p from steps such as "output TestA text".
// A "-" stands for no test.
func stream(steps ...string) string {
	var all strings.Builder
	for _, step := range steps {
		parts := append(strings.SplitN(step, " ", 3), "", "")
		line, _ := json.Marshal(struct {
			Time, Action, Package string
			Test, Output          string `json:",omitempty"`
		}{"2026-01-02T15:04:05Z", parts[0], "p", strings.TrimPrefix(parts[1], "-"), parts[2]})
		fmt.Fprintf(&all, "%s\n", line)
	}
	return all.String()
}

type found struct {
	Summary
	packages []Package
	text     []string
}

func (f *found) handler() Handler {
	return Handler{
		Package: func(p Package) error { f.packages = append(f.packages, p); return nil },
		Text:    func(line string) error { f.text = append(f.text, line); return nil },
	}
}

func read(t *testing.T, events string) (f found) {
	t.Helper()
	var err error
	if f.Summary, err = Read(strings.NewReader(events), f.handler()); err != nil {
		t.Fatal(err)
	}
	return f
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func passing() string {
	return stream("start", "run TestA", "output TestA log\n", "pass TestA", "pass")
}

func TestOnlyAWholeRunWithAPassedTestIsOK(t *testing.T) {
	for events, want := range map[string]string{
		passing(): "",
		passing() + `{"Action":"novel","Package":"q"}`:    "",
		stream("run BenchmarkA", "pass ExampleA", "pass"): "",
		"PASS\nok p\n":                                          "there were no events from go test -json",
		stream("start", "skip"):                                 "no test ran",
		stream("skip TestA", "pass"):                            "every test was skipped",
		stream("pass TestA", "fail"):                            "1 package failed",
		stream("pass TestA", "run TestB", "pass"):               "1 test failed",
		stream("start") + passing():                             "the events of 1 package were cut short",
		passing() + "FAIL\tq [build failed]\n":                  "1 package failed",
		passing() + `{"ImportPath":"q","Action":"build-fail"}`:  "1 package failed",
		`{"Time":"2026","Action":"fail","Pa` + "\n" + passing(): "line 1 is not a whole event",
	} {
		if got := read(t, events).Problem(); got != want {
			t.Errorf("%s\ngot %q, want %q", events, got, want)
		}
	}
	same(t, Summary{Passed: 1, ExitStatus: 2}.Problem(), "go exited with status 2")
}

func TestAStreamCutInsideAPackageIsNeverOK(t *testing.T) {
	events := passing()
	for end := 1; end < len(events)-1; end++ {
		if read(t, events+events[:end]).OK() {
			t.Fatalf("OK after %q", events[:end])
		}
	}
}

func TestTheFormOfAStreamChangesNothing(t *testing.T) {
	const name, output = `TestA/<é\x00>`, "say \"é\" \\\n--- want\n"
	events := stream("run "+name, "output "+name+" === RUN   "+name+"\n", "output "+name+" "+output, "fail "+name,
		"fail")
	want := read(t, events)
	same(t, want.packages[0].Tests[0].Name, name)
	same(t, want.packages[0].Tests[0].Output(), output)

	same(t, read(t, "\uFEFF"+strings.ReplaceAll(strings.TrimSpace(events), "\n", "\r\n\r\n")), want)
	same(t, read(t, strings.NewReplacer(`":"`, `": "`, "é", `\u00e9`).Replace(events)), want)
	var bytewise found
	bytewise.Summary, _ = Read(iotest.OneByteReader(strings.NewReader(events)), bytewise.handler())
	same(t, bytewise, want)
}

func TestPlainTextIsKeptAndHidesNoEvent(t *testing.T) {
	f := read(t, "go: downloading x\n{\"level\":1}\nno line end"+passing())
	same(t, f.text, []string{"go: downloading x", `{"level":1}`, "no line end"})
	same(t, f.OK(), true)
}

func TestLinesHaveNoLimit(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	f := read(t, stream("output TestA "+long, "fail TestA", "fail"))
	same(t, len(f.packages[0].Tests[0].Output()), len(long))
}

func TestAPackageIsReportedAsSoonAsItEnds(t *testing.T) {
	var f found
	r := NewReader(f.handler())
	fmt.Fprint(r, passing())
	same(t, f.packages, []Package{{Name: "p", Status: Pass,
		Tests: []Test{{Name: "TestA", Sentence: "A", Status: Pass, Runs: 1}}}})
	same(t, len(r.running), 0)
}

func TestRunsOfATestAreOneResultWithTheFailedOutput(t *testing.T) {
	var steps []string
	for i, action := range []string{"pass", "fail", "skip", "fail", "pass"} {
		steps = append(steps, "run TestA", fmt.Sprint("output TestA ", i+1), action+" TestA")
	}
	same(t, read(t, stream(append(steps, "fail")...)).packages[0].Tests,
		[]Test{{Name: "TestA", Sentence: "A", Status: Fail, Runs: 5, Failures: []Failure{{2, "2"}, {4, "4"}}}})
}

func TestATraceCreditedToAPassedTestIsThePackages(t *testing.T) {
	f := read(t, stream("run TestA", "output TestA log\n", "output TestA --- PASS: TestA (0.00s)\n",
		"output TestA panic: test timed out\n", "pass TestA", "output - FAIL\tp\t1.0s\n", "fail"))
	same(t, f.packages[0].Output, "panic: test timed out\n")
}

func TestOnlyTheBenchmarkThatWasRunningIsBlamedForACrash(t *testing.T) {
	crash := read(t, stream("run BenchmarkA", "run BenchmarkB", "output BenchmarkB panic", "fail"))
	same(t, crash.Failed, 1)
	same(t, crash.packages[0].Tests[0].Output(), "panic")
	same(t, read(t, stream("run BenchmarkA", "output - PASS\n", "fail")).Failed, 0)
}

func TestABuildErrorIsShownOnceAndWarningsAreText(t *testing.T) {
	f := read(t, `{"ImportPath":"c","Action":"build-output","Output":"warning\n"}
{"ImportPath":"lib","Action":"build-output","Output":"undefined: x\n"}
{"ImportPath":"lib","Action":"build-fail"}
{"Action":"fail","Package":"a","FailedBuild":"lib"}
{"Action":"fail","Package":"b","FailedBuild":"lib"}`)
	same(t, f.packages[0].Output, "undefined: x\n")
	same(t, f.packages[1].Problem, "the package needs lib, which failed to build")
	same(t, f.Problem(), "2 packages failed")
	same(t, f.text, []string{"warning"})
}

func TestErrorsAreNotTheEndOfInput(t *testing.T) {
	broken := errors.New("broken")
	_, err := Read(io.MultiReader(strings.NewReader(passing()), iotest.ErrReader(broken)), Handler{})
	same(t, err, broken)
	calls := 0
	_, err = Read(strings.NewReader(passing()+passing()),
		Handler{Package: func(Package) error { calls++; return broken }})
	same(t, err, broken)
	same(t, calls, 1)
}

// outcomes gives each test as "name status output".
func outcomes(p Package) (all []string) {
	for _, t := range p.Tests {
		all = append(all, strings.TrimSpace(fmt.Sprint(t.Name, " ", t.Status, " ", t.Output())))
	}
	return all
}

func TestResultsThatGoMissedAfterAnUnendedLineCount(t *testing.T) {
	f := read(t, stream("run TestA", "run TestA/b", "output TestA/b x=== RUN   TestA/c\n", "output TestA/b why\n",
		"output TestA/b y--- FAIL: TestA (0.00s)\n", "output TestA/b     --- PASS: TestA/b (0.00s)\n",
		"output TestA/b     --- FAIL: TestA/c (0.00s)\n", "run TestB", "output TestB panic\n", "fail"))
	same(t, outcomes(f.packages[0]), []string{"TestA fail", "TestA/b pass", "TestA/c fail why\ny", "TestB fail panic"})
}

func TestAResultThatATestPrintsItselfIsNotBelieved(t *testing.T) {
	for _, line := range []string{"child: --- PASS: TestA (0.00s)\n", "--- PASS: TestA (0.00s)\n"} {
		same(t, read(t, stream("run TestA", "output TestA "+line, "pass")).Problem(), "1 test failed")
		same(t, read(t, stream("run TestA", "output TestA "+line, "fail TestA", "output - FAIL\n", "fail")).Passed, 0)
	}
	const logged = "        --- PASS: TestA (0.00s)\n"
	f := read(t, stream("run TestA", "output TestA "+logged,
		"output TestA --- PASS: TestAB (0.00s)\n", "fail TestA", "fail"))
	same(t, f.packages[0].Tests[0].Output(), logged+"--- PASS: TestAB (0.00s)\n")
}

func TestAParallelFailureKeepsWhatGoCreditedToOthers(t *testing.T) {
	f := read(t, stream("run TestA", "pause TestA", "run TestB", "pause TestB", "run TestC", "pause TestC",
		"cont TestB", "output TestB earlier\n", "cont TestA", "cont TestC",
		"output TestB     b_test.go:1: log\n", "output TestB         goes on\n", "output TestB clue\n", "pass TestB",
		"output TestA own\n", "fail TestA", "fail TestC", "fail"))
	same(t, outcomes(f.packages[0]), []string{
		"TestA fail own\nprinted meanwhile, by this test or a parallel one:\nclue", "TestB pass", "TestC fail",
	})
}

func TestSharedOutputIsDroppedWhenNoParallelTestRuns(t *testing.T) {
	r := NewReader(Handler{})
	fmt.Fprint(r, stream("run TestA", "pause TestA", "cont TestA", "output TestA text\n", "pass TestA"))
	same(t, len(r.running["p"].shared.pieces), 0)
}

func TestOnlyAListOrAMeasurementStandsInForAPassedTest(t *testing.T) {
	same(t, read(t, stream("output - TestA\n", "pass")).Listed, 1)
	same(t, read(t, stream("output - Testing\n", "pass")).Problem(), "no test ran")
	same(t, read(t, stream("output - TestA\n", "output - PASS\n", "pass")).Problem(), "no test ran")
	same(t, read(t, stream("run BenchmarkA", "output BenchmarkA BenchmarkA\n", "pass")).Problem(), "no test ran")

	const result = "BenchmarkA-2 \t 10\t 1.5 ns/op\n"
	f := read(t, stream("run BenchmarkA", "output BenchmarkA "+result, "output - "+result,
		"run BenchmarkB", "output BenchmarkB panic\n", "fail"))
	same(t, f.packages[0].Results, result+result)
	same(t, f.packages[0].Output, "")
}

func BenchmarkRead(b *testing.B) {
	events := strings.Repeat(passing(), 1000)
	b.SetBytes(int64(len(events)))
	for b.Loop() {
		if summary, err := Read(strings.NewReader(events), Handler{}); err != nil || !summary.OK() {
			b.Fatal(summary, err)
		}
	}
}
