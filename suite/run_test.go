package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/interp"
)

func TestEachPlannedCaseEndsOnceHoweverTheRunEnds(t *testing.T) {
	for _, ending := range []string{"whole", "update", "fail fast", "build", "cancel", "reporter"} {
		t.Run(ending, func(t *testing.T) {
			for at := 1; at < 50; at += 8 {
				files := map[string]string{
					"a.star": "def row(n):\n lock('db')\n defer(lambda: print(n))\n assert_true(n != 3)\ntest_rows = each(range(8), row)",
					"b.star": "def test_new(): golden('x')\ndef test_skip(): skip('no')",
					"c.star": "(", "d.star": "fail('in set-up')\ntest_rows = each([1], print)",
				}
				ctx, cancel := context.WithCancel(t.Context())
				cfg, seen, broken := Config{Jobs: 3, FailFast: ending == "fail fast", Update: ending == "update"}, 0, errors.New("broken")
				cfg.Reporters = []event.Reporter{event.ReporterFunc(func(event.Event) error {
					if seen++; seen >= at && ending == "reporter" {
						return broken
					} else if seen >= at && ending == "cancel" {
						cancel()
					}
					return nil
				})}
				if ending == "build" {
					files["starcheck.star"] = "suite(build = 'exit 3')"
				}
				result, _, err := runChecked(ctx, t, cfg, files)
				cancel()
				wantErr := map[string]error{"build": ErrReported, "cancel": context.Canceled, "reporter": broken}[ending]
				want, known := map[string]event.Counts{
					"whole": {Pass: 7, Fail: 3, Skip: 1, Unclassified: 1}, "update": {Pass: 8, Fail: 3, Skip: 1}, "build": {NotRun: 5},
				}[ending]
				if seen >= at && !errors.Is(err, wantErr) || known && result.Counts != want || result.OK() {
					t.Errorf("at event %d: got %+v and %v", at, result, err)
				}
			}
		})
	}
}

func TestNoMoreThanJobsRunAndLocksDoNotOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		now, most := map[string]int{}, map[string]int{}
		count := func(names []string, step int) {
			mu.Lock()
			defer mu.Unlock()
			for _, name := range names {
				now[name] += step
				most[name] = max(most[name], now[name])
			}
		}
		work := interp.Builtin{Name: "work", Params: "names", Fn: func(c *interp.Call) (starlark.Value, error) {
			names := append(c.Texts("names"), "all")
			count(names, 1)
			defer count(names, -1)
			c.World().Checked("works")
			return nil, c.World().Sleep(time.Second)
		}}
		cfg := Config{Jobs: 3, Timeout: 2 * time.Second, Builtins: []interp.Builtin{work}}
		result, _, err := runChecked(t.Context(), t, cfg, map[string]string{"a.star": `
def row(n):
    names = [["a"], ["b", "a"], ["a", "b"], ["b"], []][n % 5]
    if names:
        lock(*names)
    work(names)
test_rows = each(range(150), row)`})
		if err != nil || result.Pass != 150 || most["all"] != 3 || most["a"] != 1 || most["b"] != 1 {
			t.Errorf("got %+v and %v, with at most %v at once", result, err, most)
		}
	})
}

func TestACaseThatWaitsForALockStopsWhileOthersCleanUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		result, ends, _ := runChecked(ctx, t, Config{Jobs: 2}, map[string]string{
			"a.star": "lock('db'); defer(lambda: sleep(9)); sleep(50)",
			"b.star": "sleep(1); lock('db')",
			"c.star": "defer(lambda: sleep(9)); sleep(50)",
		})
		if result.NotRun != 3 || ends[0].ID != "b.star" || ends[0].Duration != time.Second {
			t.Errorf("got %+v", ends)
		}
	})
}

func TestParallelRowsShareOnlyFrozenValues(t *testing.T) {
	result, ends, err := runChecked(t.Context(), t, Config{Jobs: 8}, map[string]string{
		"_lib.star": `
def make():
    seen = [1, 2]
    def total(n):
        return len([x for x in seen]) + again[0](n - 1) if n else 0
    again = (total,)
    return [total, seen]
made = make()`,
		"a.star": `
load("_lib.star", "made", "make")
both = {"loaded": made, "own": make()}
test_read = each(range(40), lambda n: [assert_eq(m[0](n), 2 * n) for m in both.values()])
test_write = each(both, lambda m: m[1].append(3))`,
	})
	if err != nil || result.Pass != 40 || result.Fail != 2 {
		t.Fatalf("got %+v and %v", result, err)
	}
	for _, end := range ends {
		if end.Verdict == event.Fail && !strings.Contains(end.Failures[0].Message, "frozen") {
			t.Errorf("got %+v", end)
		}
	}
}

func TestASetUpWithEffectsRunsForEveryCase(t *testing.T) {
	result, ends, err := runChecked(t.Context(), t, Config{Jobs: 2}, map[string]string{
		"a.star": "here = abspath()\ntest_rows = each(range(5), lambda n: assert_eq(here, abspath()))",
		"b.star": "re.sub('a', lambda m: write('f', 'x') or '', 'a')\ntest_rows = each(range(5), lambda n: assert_eq(read('f'), 'x'))",
	})
	if err != nil || result.Pass != 10 {
		t.Errorf("got %+v and %v", ends, err)
	}
}

func TestATestThatReturnsAMatchHasCheckedNothing(t *testing.T) {
	result, ends, err := runChecked(t.Context(), t, Config{}, map[string]string{"a.star": `
test_lambda = each(["a"], lambda row: match_lines(row, "b"))
def test_def():
    return match_lines("a", "b")
def matches(text):
    return match_lines(text, "a")
def test_helper():
    assert_true(matches("a"))`})
	if err != nil || result.Counts != (event.Counts{Pass: 1, Fail: 2}) {
		t.Errorf("got %+v and %v", ends, err)
	}
}

func TestALoadCycleFailsEveryCaseThatEntersIt(t *testing.T) {
	files := map[string]string{}
	for i := range 12 {
		files[fmt.Sprintf("_%d.star", i%3)] = fmt.Sprintf(`load("_%d.star", y = "x"); x = y`, (i+1)%3)
		files[fmt.Sprintf("%d.star", i)] = fmt.Sprintf(`load("_%d.star", "x")`, i%3)
	}
	_, ends, err := runChecked(t.Context(), t, Config{Jobs: 12}, files)
	for _, end := range ends {
		if err != nil || end.Verdict != event.Fail || !strings.Contains(end.Failures[0].Message, "cycle") {
			t.Errorf("got %+v and %v", end, err)
		}
	}
}

func BenchmarkOneCase(b *testing.B) { benchmarkCases(b, 1) }

func BenchmarkThousandCases(b *testing.B) { benchmarkCases(b, 1000) }

func benchmarkCases(b *testing.B, cases int) {
	files := map[string]string{}
	for i := range cases {
		files[fmt.Sprintf("tests/%d.star", i)] = fmt.Sprintf(`check_lines(run("echo case %d"), "case %[1]d")`, i)
	}
	cfg := Config{Dir: testkit.WriteTree(b, files)}
	b.ReportAllocs()
	for b.Loop() {
		if result, err := Run(b.Context(), cfg); err != nil || result.Pass != cases {
			b.Fatalf("got %+v and %v", result, err)
		}
	}
}

func TestARetriedSetUpLosesNoRow(t *testing.T) {
	result, _, err := runChecked(t.Context(), t, Config{Retries: 1}, map[string]string{"t.star": `
sh('test -e "$ROOT/tried" || { touch "$ROOT/tried"; exit 1; }')
test_t = each(["a", "b"], lambda row: skip("no") if row == "a" else run("true"))
`})
	if want := (event.Counts{Pass: 1, Fail: 1}); err != nil || result.Counts != want {
		t.Errorf("got %+v, %v", result.Counts, err)
	}
}
