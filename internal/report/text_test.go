package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/starcheck/starcheck/event"
)

const took = 20 * time.Millisecond

func whole(file string) event.Case { return event.Case{ID: file, File: file} }

func named(file, name string) event.Case {
	return event.Case{ID: file + "::" + name, File: file, Name: name}
}

func row(c event.Case, name string) event.Case {
	c.ID, c.Row = c.ID+"/"+name, name
	return c
}

func start(jobs int, plan ...event.Case) event.RunStart {
	return event.RunStart{Root: "/src/app", Jobs: jobs, Plan: plan}
}

func ended(c event.Case, v event.Verdict, reason string) event.CaseEnd {
	return event.CaseEnd{Case: c, Verdict: v, Duration: took, Reason: reason}
}

func passed(c event.Case) event.CaseEnd { return ended(c, event.Pass, "") }

func failed(c event.Case, failures ...event.Failure) event.CaseEnd {
	return event.CaseEnd{Case: c, Verdict: event.Fail, Duration: took, Failures: failures}
}

// A recorder is a writer that may be read while a report is writing to it.
type recorder struct {
	mu     sync.Mutex
	writes []string
}

func (r *recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes = append(r.writes, string(p))
	return len(p), nil
}

// after waits, and returns the writes made since it was last called.
func (r *recorder) after(d time.Duration) []string {
	time.Sleep(d)
	r.mu.Lock()
	defer r.mu.Unlock()
	writes := r.writes
	r.writes = nil
	return writes
}

func (r *recorder) text(d time.Duration) string { return strings.Join(r.after(d), "") }

func send(t testing.TB, r event.Reporter, events ...event.Event) {
	t.Helper()
	for _, e := range events {
		if err := r.Report(e); err != nil {
			t.Fatal(err)
		}
	}
}

// play returns the report of events, adding a RunEnd if they lack one.
func play(t *testing.T, o TextOptions, events ...event.Event) string {
	t.Helper()
	if _, ok := events[len(events)-1].(event.RunEnd); !ok {
		var end event.RunEnd
		for _, e := range events {
			if e, ok := e.(event.CaseEnd); ok {
				end.Counts.Add(e.Verdict)
			}
		}
		events = append(events, end)
	}
	var out strings.Builder
	send(t, NewText(&out, o), events...)
	return out.String()
}

func runCase(t *testing.T, o TextOptions, c event.Case, events ...event.Event) string {
	t.Helper()
	return play(t, o, append([]event.Event{start(2, c), event.CaseStart{Case: c}}, events...)...)
}

// expect compares got with want, less the newline that opens a raw string.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCasesAndRecapsKeepThePlansOrder(t *testing.T) {
	add, table, skip := named("n.star", "test_add_prints_the_ID"), named("n.star", "test_sorts"),
		named("n.star", "test_été")
	file, known, cut, never := whole("o.star"), named("p.star", "test_known"), named("p.star", "test_"),
		named("q.star", "test_never")
	up, down := row(table, "up"), row(table, "down_2")
	expect(t, play(t, TextOptions{}, start(4, add, table, skip, file, known, cut, never),
		event.CaseStart{Case: cut},
		ended(known, event.Pass, "bug 7"),
		failed(file, event.Failure{Message: "second"}),
		event.Table{ID: table.ID, Rows: []event.Case{up, down}},
		event.CaseEnd{Case: down, Verdict: event.Unclassified, Failures: []event.Failure{{Message: "first"}}},
		ended(skip, event.Skip, "no git"),
		passed(add), passed(up),
		event.Notice{Text: "history is full", Warning: true},
		event.Notice{Text: "cannot update"},
		ended(never, event.NotRun, "interrupted"), ended(cut, event.NotRun, "interrupted"),
		event.RunEnd{
			Counts:  event.Counts{Pass: 3, Fail: 1, Skip: 1, Unclassified: 1, NotRun: 2},
			Stopped: "interrupted by SIGINT", Updated: []string{"n.star", "testdata/x"},
		}), `
n.star:
 ✔ Add prints the ID (0.02s)
 ✔ Sorts: up (0.02s)
 ? Sorts: down_2 (0.00s)
 - Été (skipped: no git)
 x o.star (0.02s)
p.star:
 ✔ Known (0.02s, expected failure: bug 7)
starcheck: warning: history is full
starcheck: cannot update
 ! test_ (0.02s, cut off: interrupted)

UNCLASSIFIED n.star::test_sorts/down_2 (0.00s)
first
  rerun:  starcheck n.star::test_sorts/down_2 -v

FAIL o.star (0.02s)
second
  rerun:  starcheck o.star -v

stopped: interrupted by SIGINT
updated: n.star
updated: testdata/x
SUMMARY pass=3 fail=1 skip=1 unclassified=1 not_run=2
`)
}

func TestAFailedBuildIsShownWithItsOutput(t *testing.T) {
	c := whole("a.star")
	expect(t, play(t, TextOptions{}, start(1, c),
		event.BuildStart{Script: "make"},
		event.BuildEnd{
			Command: event.Command{Text: "make", Status: 2, Stderr: "no rule\n", Duration: took},
			Failure: &event.Failure{Message: "the build failed"},
		},
		ended(c, event.NotRun, "")), `
FAIL build (0.02s)
the build failed
  $ make   (exit 2)
  stderr: no rule

SUMMARY pass=0 fail=0 not_run=1
`)
}

func TestVerboseListsEachCasesStepsUnderIt(t *testing.T) {
	a, b := named("a.star", "test_a"), named("a.star", "test_b")
	at := func(line int) event.Position { return event.Position{File: "a.star", Line: line, Col: 5} }
	expect(t, play(t, TextOptions{Verbose: true}, start(2, a, b),
		event.BuildStart{Script: "make"},
		event.BuildEnd{Command: event.Command{Text: "make", Stdout: "cc a.c\n", Duration: took}},
		event.CaseStart{Case: a}, event.CaseStart{Case: b},
		event.Step{ID: a.ID, Pos: at(9), Command: &event.Command{Text: "ls", Stdout: "x\ny\n", Stderr: "z",
			Duration: took}},
		event.Step{ID: b.ID, Pos: event.Position{File: "_lib.star", Line: 2}, Print: "hi\n"},
		event.Step{ID: a.ID, Pos: at(10), Check: "stdout matches 2 lines"},
		passed(b), passed(a)), `
build: $ make
   stdout: cc a.c
 ✔ Built (0.02s)
a.star:
 ✔ A (0.02s)
     9  $ ls   (exit 0, 0.02s)
        stdout: x
                y
        stderr: z
    10  ok: stdout matches 2 lines
 ✔ B (0.02s)
   _lib.star:2  print: hi
SUMMARY pass=2 fail=0
`)
}

func TestACaseAppearsSoonAfterThoseBeforeItHaveEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, c := whole("a.star"), whole("b.star"), whole("c.star")
		var out recorder
		r := NewText(&out, TextOptions{})
		send(t, r, start(2, a, b, c), passed(b))
		expect(t, out.text(time.Second), "")
		send(t, r, passed(a))
		expect(t, out.text(time.Second/10), " ✔ a.star (0.02s)\n ✔ b.star (0.02s)\n")
	})
}

func TestTheStepsOfALoneCaseCanBeWatched(t *testing.T) {
	a := named("a.star", "test_hangs")
	for _, run := range []event.RunStart{start(8, a), start(1, a, whole("b.star"))} {
		synctest.Test(t, func(t *testing.T) {
			var out recorder
			r := NewText(&out, TextOptions{Verbose: true})
			send(t, r, run, event.CaseStart{Case: a}, event.Step{ID: a.ID, Pos: event.Position{Line: 3}, Print: "up\n"})
			expect(t, out.text(time.Second/10), "a.star:\n > Hangs\n     3  print: up\n")
			send(t, r, passed(a))
			expect(t, out.text(time.Second/10), " ✔ Hangs (0.02s)\n")
		})
	}
}

func TestACaseWithEndlessStepsKeepsTheFirstAndTheLast(t *testing.T) {
	a, b := whole("a.star"), whole("b.star")
	events := []event.Event{start(2, a, b), event.CaseStart{Case: a}}
	for i := range 10000 {
		events = append(events, event.Step{ID: a.ID, Check: fmt.Sprint(i)})
	}
	got := play(t, TextOptions{Verbose: true}, append(events, passed(a), passed(b))...)
	if want := "ok: 4999\n        [... 3000 steps not shown]\n        ok: 8000\n"; !strings.Contains(got, want) {
		t.Errorf("the report lacks %q", want)
	}
}

func TestTheProgressLineTicksFitsAndIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := whole("a.star"), named("b.star", "test_with_a_long_name")
		var out recorder
		r := NewText(&out, TextOptions{Progress: true, Width: func() int { return 50 }})
		send(t, r, start(2, a, b), event.BuildStart{Script: "go  build\n"})
		expect(t, out.text(time.Second/10), "0/2 done, 0.1s | building: go build")

		send(t, r, event.BuildEnd{}, event.CaseStart{Case: a})
		out.after(time.Second)
		send(t, r, event.CaseStart{Case: b})
		writes := out.after(time.Second)
		if len(writes) < 5 || len(writes) > 15 {
			t.Fatalf("%d redraws in a second", len(writes))
		}
		expect(t, writes[len(writes)-1], eraseLine+"0/2 done, 2.1s | 1s in a.star")

		send(t, r, failed(a))
		expect(t, out.text(time.Second/20), eraseLine+" x a.star (0.02s)\n"+
			"1/2 done, 1 failed, 2.1s | 1s in b.star::test_…")

		send(t, r, event.RunEnd{})
		expect(t, out.text(time.Minute), eraseLine+"\nFAIL a.star (0.02s)\n  rerun:  starcheck a.star -v\n\n"+
			"SUMMARY pass=0 fail=0\n")
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestAWriteErrorIsReturnedByTheNextReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := whole("a.star"), whole("b.star")
		r := NewText(brokenWriter{}, TextOptions{})
		send(t, r, start(1, a, b), passed(a))
		time.Sleep(time.Second)
		for _, err := range []error{r.Report(passed(b)),
			NewText(brokenWriter{}, TextOptions{}).Report(event.RunEnd{})} {
			if !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("got %v", err)
			}
		}
	})
}

// backwards reports n cases that end in the worst order for the queue.
func backwards(t testing.TB, w io.Writer, n int) {
	plan := make([]event.Case, n)
	for i := range plan {
		plan[i] = named("a.star", fmt.Sprint("test_", i))
	}
	r := NewText(w, TextOptions{})
	send(t, r, start(2, plan...))
	for _, c := range slices.Backward(plan) {
		send(t, r, event.CaseStart{Case: c}, passed(c))
	}
	send(t, r, event.RunEnd{})
}

func TestManyQuickCasesTakeFewWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out recorder
		backwards(t, &out, 10000)
		writes := out.after(0)
		if lines := strings.Count(strings.Join(writes, ""), "\n"); lines != 10002 || len(writes) > 10 {
			t.Errorf("%d lines in %d writes", lines, len(writes))
		}
	})
}

func BenchmarkTextOf100000Cases(b *testing.B) {
	for b.Loop() {
		backwards(b, io.Discard, 100000)
	}
}
