package repeat

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/event"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func failing(stdout, stderr string) Round {
	return Round{Verdict: event.Fail, Failures: []event.Failure{{
		Kind: event.KindStatus, Message: "exit status 1", Command: &event.Command{Stdout: stdout, Stderr: stderr},
	}}}
}

func everyTenthFails(_ context.Context, n int) Round {
	if n%10 == 0 {
		return failing("", "boom")
	}
	return Round{Verdict: event.Pass}
}

func TestRoundsStopAtTheFirstFailureBeyondThoseAllowed(t *testing.T) {
	for _, c := range []struct {
		options        Options
		passed, failed int
	}{
		{Options{N: 9}, 9, 0},
		{Options{}, 9, 1},
		{Options{AllowFailures: 2}, 27, 3},
		{Options{N: 100, KeepGoing: true, Parallel: 8}, 90, 10},
	} {
		s, _ := Run(t.Context(), c.options, everyTenthFails)
		if s.Passed != c.passed || s.Failed != c.failed || c.failed > 0 && s.Groups[0].First != 10 {
			t.Errorf("%+v gave %+v", c.options, s)
		}
	}
}

func TestRoundsCutOffCountAsNeither(t *testing.T) {
	s, _ := Run(t.Context(), Options{Duration: 20 * time.Millisecond, Parallel: 3},
		func(ctx context.Context, _ int) Round {
			<-ctx.Done()
			return Round{Verdict: event.NotRun}
		})
	if s.Runs() != 0 || s.CutOff > 3 || !strings.HasPrefix(s.Rate(), "unknown") {
		t.Errorf("got %+v", s)
	}
}

func TestAnObserversErrorEndsTheRounds(t *testing.T) {
	full := errors.New("disk full")
	s, err := Run(t.Context(), Options{Observe: func(Round, *Group) error { return full }}, everyTenthFails)
	if !errors.Is(err, full) || s.Runs() != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestManyRoundsHoldLittleMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	s, _ := Run(t.Context(), Options{N: 300_000}, func(_ context.Context, n int) Round {
		return Round{Verdict: event.Pass, Duration: time.Duration(n)}
	})
	if grown := heap() - before; grown > 256<<10 || s.Passed != 300_000 {
		t.Errorf("%d rounds hold %d bytes", s.Passed, grown)
	}
}

func TestEndlessCausesShareALastGroup(t *testing.T) {
	s, _ := Run(t.Context(), Options{N: 300, KeepGoing: true}, func(_ context.Context, n int) Round {
		return failing("", fmt.Sprint("error code ", n))
	})
	if len(s.Groups) != maxGroups+1 || s.Groups[0].Count != 300-maxGroups {
		t.Errorf("%d groups, the largest of %d", len(s.Groups), s.Groups[0].Count)
	}
}

func TestPercentilesAreWithinOnePercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var d Durations
		all := make([]time.Duration, 1+random.IntN(500))
		for i := range all {
			all[i] = time.Duration(1000 + random.ExpFloat64()*1e7)
			d.add(all[i])
		}
		slices.Sort(all)
		for _, p := range []int{50, 95, 100} {
			want := all[(len(all)*p+99)/100-1]
			if got := d.Percentile(p); math.Abs(float64(got-want)) > 0.01*float64(want) {
				t.Fatalf("p%d of %d is %v, want %v", p, len(all), got, want)
			}
		}
	}
}

func TestTheRateComesWithItsInterval(t *testing.T) {
	for want, s := range map[string]Summary{
		"10% (95% interval 5.5% to 17%)":         {Passed: 90, Failed: 10},
		"100% (95% interval 21% to 100%)":        {Failed: 1},
		"below 0.3% (95% confidence)":            {Passed: 1000},
		"below 0.0003% (95% confidence)":         {Passed: 1_000_000},
		"99.9% (95% interval 99.44% to 99.982%)": {Passed: 1, Failed: 999},
	} {
		if got := s.Rate(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestChanceDoesNotSplitAGroupButSubstanceDoes(t *testing.T) {
	trace := func(goroutine int, address, place string) string {
		return fmt.Sprintf("--- FAIL: TestA (0.00s)\npanic: bad %s\n\ngoroutine %d [running]:\npanic({%[1]s})\n"+
			"\t/go/src/runtime/panic.go:7 +0x1\nm.f(%[1]s)\n\t/m/%[3]s +0x2\n", address, goroutine, place)
	}
	race := func(first, second string) string {
		return "WARNING: DATA RACE\nWrite at 0xc0 by goroutine 8:\n  m.f()\n      /m/" + first + " +0x1\n\n" +
			"Previous read at 0xc0 by goroutine 9:\n  m.g()\n      /m/" + second + " +0x1\n"
	}
	groups := [][]string{
		{"12:00:01 cannot open /tmp/x8Fq/a: after 12ms", "13:59:40 cannot open /tmp/Zz01/a: after 1.5s"},
		{"2026-01-02T03:04:05Z pid 12 lost 127.0.0.1:40123", "2026-01-03T00:00:00Z pid 977 lost 127.0.0.1:5000"},
		{"step 1\nerror: status 500", "step 1\nstep 2\nerror: status 500"},
		{"error: status 404"},
		{"ERROR 1045"}, {"ERROR 2002"},
		{"cannot open /tmp/a1/db.lock", "cannot open /tmp/b2/db.lock"}, {"cannot open /tmp/a1/config"},
		{"--- FAIL: TestC (0s)\n  c_test.go:1: got \"xq\"\n  c_test.go:2: done",
			"--- FAIL: TestC (0s)\n  c_test.go:1: got \"zw\"\n  c_test.go:2: done"},
		{"--- FAIL: TestC (0s)\n  c_test.go:1: no reply\n  c_test.go:2: done"},
		{"--- FAIL: TestA (0.01s)\n    a_test.go:9: got 3\nFAIL",
			"=== RUN   TestB\n    a_test.go:20: fine\n--- PASS: TestB (0s)\n=== RUN   TestA\n" +
				"    a_test.go:9: got 17\n--- FAIL: TestA (2.00s)"},
		{"--- FAIL: TestA (0.01s)\n    a_test.go:12: got 3"},
		{"--- FAIL: TestA (0.01s)\n    a_test.go:12: no reply"},
		{trace(7, "0xc000", "a.go:3"), trace(19, "0xc1f8", "a.go:3")},
		{trace(7, "0xc000", "a.go:4")},
		{race("a.go:1", "b.go:2"), race("b.go:2", "a.go:1")},
		{race("a.go:1", "b.go:3")},
	}
	seen := map[string]int{}
	for i, outputs := range groups {
		for j, output := range outputs {
			key := causeOf(failing(output, "").Failures[0]).Key
			if group, known := seen[key]; known != (j > 0) || known && group != i {
				t.Errorf("%q is not in its group: its key is %q", output, key)
			}
			seen[key] = i
		}
	}
}

func TestOnlyADirectoryOfOursIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	dir, err := MakeDir(path, false)
	if err = errors.Join(err, dir.Save(Round{Number: 3})); err != nil {
		t.Fatal(err)
	}
	if _, err := MakeDir(path, false); err == nil {
		t.Error("replaced without being asked to")
	}
	notes := filepath.Join(path, "round-3", "notes")
	if err := errors.Join(os.WriteFile(notes, nil, 0o600), os.Symlink(path, path+"link")); err != nil {
		t.Fatal(err)
	}
	for _, foreign := range []string{path, filepath.Dir(path), notes, path + "link/"} {
		if _, err := MakeDir(foreign, true); err == nil {
			t.Errorf("replaced %s", foreign)
		}
	}
	if err := os.Remove(notes); err != nil {
		t.Fatal(err)
	}
	_, err = MakeDir(path, true)
	if left, _ := os.ReadDir(path); err != nil || len(left) != 1 {
		t.Errorf("got %v, %v", left, err)
	}
}
