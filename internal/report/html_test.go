package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// pageOf returns the page of a run of events.
func pageOf(tb testing.TB, past Past, end event.RunEnd, events ...event.Event) string {
	tb.Helper()
	var out strings.Builder
	reporter := NewHTML(&out, TextOptions{}, past)
	start := event.RunStart{Root: "/src/shop", Jobs: 2, Time: time.Unix(1e9, 0)}
	for _, e := range append(append([]event.Event{start}, events...), end) {
		if err := reporter.Report(e); err != nil {
			tb.Fatal(err)
		}
	}
	return out.String()
}

// ranAt returns the events of a case that prints, and runs for a second from the given second of the run.
func ranAt(second int, name, printed string, end event.CaseEnd) []event.Event {
	end.Case = event.Case{ID: "t.star::" + name, File: "t.star", Name: name}
	start := time.Unix(1e9+int64(second), 0)
	end.Time, end.Duration = start.Add(time.Second), time.Second
	step := event.Step{ID: end.ID, Print: printed + "\n"}
	return []event.Event{event.CaseStart{Case: end.Case, Time: start}, step, end}
}

func failedWith(f event.Failure) event.CaseEnd {
	return event.CaseEnd{Verdict: event.Fail, Failures: []event.Failure{f}}
}

func TestThePageIsGreenOnlyIfTheRunIs(t *testing.T) {
	pass, broken := event.CaseEnd{Verdict: event.Pass}, event.Failure{Kind: event.KindError, Message: "no"}
	for want, c := range map[string]struct {
		event   event.Event
		stopped string
	}{
		"good 2 of 2 passed":                        {event: event.CaseEnd{Verdict: event.Pass, Reason: "bug 7"}},
		"good 1 of 2 passed":                        {event: event.CaseEnd{Verdict: event.Skip}},
		"good 1 of 1 passed":                        {event: event.Notice{Text: "w", Warning: true}},
		"bad 1 of 2 failed":                         {event: failedWith(broken)},
		"bad The run failed":                        {event: event.Notice{Text: "cannot update"}},
		"bad The build failed":                      {event: event.BuildEnd{Failure: &broken}},
		"doubtful The run did not finish":           {event: pass, stopped: "interrupted"},
		"doubtful 1 of 2 not run":                   {event: event.CaseEnd{Verdict: event.NotRun}},
		"doubtful 1 of 2 unclassified":              {event: event.CaseEnd{Verdict: event.Unclassified}},
		"doubtful 2 of 2 passed, 1 only on a retry": {event: event.CaseEnd{Verdict: event.Pass, Flaky: true}},
	} {
		if got := headlineOf(pageOf(t, nil, event.RunEnd{Stopped: c.stopped}, pass, c.event)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	got := headlineOf(pageOf(t, nil, event.RunEnd{}, event.CaseEnd{Verdict: event.Skip}))
	if got != "doubtful Nothing was checked" {
		t.Errorf("a run that only skips is %q", got)
	}
}

func headlineOf(page string) string {
	found := regexp.MustCompile(`(?s)<header class="(\w+)">.*<h1>(.*)</h1>`).FindStringSubmatch(page)
	return found[1] + " " + found[2]
}

func TestThePageIsBoundedAndSaysWhatItCut(t *testing.T) {
	long := "first\n" + strings.Repeat(strings.Repeat("x", 99)+"\n", 900) + "last"
	var events []event.Event
	for i := range 700 {
		events = append(events, ranAt(i, fmt.Sprint("test_", i), long, event.CaseEnd{Verdict: event.Pass})...)
	}
	notes := make([]event.Note, 40)
	for i := range notes {
		notes[i] = event.Note{Label: "value", Text: long}
	}
	for i := range 40 {
		f := event.Failure{Message: fmt.Sprint("headline ", i), Notes: notes}
		events = append(events, ranAt(i, fmt.Sprint("test_bad_", i), "a step of a failure", failedWith(f))...)
	}
	page := pageOf(t, nil, event.RunEnd{}, events...)
	for _, part := range []string{
		"leaves out the steps of 1", "the middle of the steps of 5", "all but the headline of ", "lines not shown]",
		"[... steps not shown]", "[... details not shown]", "headline 39", "first", "last",
	} {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
	if n := strings.Count(page, "print:</span> a step of a failure"); n != 40 {
		t.Errorf("%d failures have their steps, want 40", n)
	}
	if len(page) > 14<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func mixedPage(t *testing.T) string {
	t.Helper()
	wrong := event.Failure{
		Message: "the total is wrong", Pos: event.Position{File: "t.star", Line: 3, Col: 1}, Source: "check(total)",
		Diff:  event.Diff{{Op: event.Want, Text: "7 pears"}, {Op: event.Got, Text: "8 pears", Line: 1}},
		Notes: []event.Note{{Label: "screen", Text: "menu\n", Colored: "\x1b[38;2;1;2;3mmenu\x1b[m\n"}},
	}
	busy := []event.Failure{{Message: "busy"}}
	events := slices.Concat(
		ranAt(0, "test_adds", "Apples", event.CaseEnd{Verdict: event.Pass}),
		ranAt(0, "test_waits", "", event.CaseEnd{Verdict: event.Pass, Flaky: true, Retried: busy}),
		ranAt(1, "test_skips", "", event.CaseEnd{Verdict: event.Skip, Reason: "no apples"}),
		ranAt(2, "test_totals", "", failedWith(wrong)),
	)
	past := func(cases []event.Case) ([]history.Trend, error) {
		trends := make([]history.Trend, len(cases))
		trends[3].Points = []history.Point{{Verdict: event.Pass}, {Verdict: event.Pass}, {Verdict: event.Fail}}
		return trends, nil
	}
	return pageOf(t, past, event.RunEnd{Duration: 4 * time.Second}, events...)
}

const (
	casesInSight = `[...document.querySelectorAll(".case")].filter(c => c.checkVisibility()).map(c => c.id)`
	focusedCase  = `document.activeElement.closest(".case").id`
)

func TestThePageInChromium(t *testing.T) {
	b := openBrowser(t)
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t // its failures are this subtest's
			test(t)
			if len(b.requests) != 1 || !strings.HasPrefix(b.requests[0], "file:") || len(b.troubles) > 0 {
				t.Errorf("the page asked for %q, and the browser logged %q", b.requests, b.troubles)
			}
		})
	}
	run("failures come first, with screens, strips and a timeline", func(t *testing.T) {
		b.load(mixedPage(t))
		b.want(casesInSight, "c3,c1,c0,c2")
		b.want(`getComputedStyle(document.querySelector(".screen span")).color`, "rgb(1, 2, 3)")
		b.want(`document.querySelector("#c3 .past").title`, "Earlier runs: 2 passed, then 1 failed")
		b.want(`[...document.querySelectorAll("rect")].map(r => [r.dataset.case, r.x.baseVal.value, r.y.baseVal.value])
			.sort().join(" ")`, "c0,0,0 c1,0,1 c2,250,0 c3,500,0")
		b.eval(`document.querySelector("rect.pass").dispatchEvent(new MouseEvent("click", {bubbles: true}))`)
		b.want(focusedCase+" + c0.open", "c0true")
	})
	run("keys search, filter and move", func(t *testing.T) {
		b.load(mixedPage(t))
		b.press("Tab", " ")
		b.want(casesInSight, "c3")
		b.press("Tab", "Tab", "Enter")
		b.want(casesInSight, "c3,c2")
		b.press("/", "a", "P", "p", "l")
		b.want(casesInSight+" + shown.textContent", "c21 of 4 shown")
		b.press("Escape", "a", "p", "p", "l")
		b.want(casesInSight, "c0,c2")
		b.press("Enter", "Enter")
		b.want(focusedCase+" + c0.open", "c0true")
		b.press("j", "j")
		b.want(focusedCase, "c2")
		b.press("Escape", "k", "k")
		b.want(focusedCase, "c1")
		b.press("/", "j", "k")
		b.want(casesInSight+" + shown.textContent", "0 of 4 shown")
	})
	run("programs' text stays text", func(t *testing.T) {
		const odd = `</script></pre></title><script>ran=1</script><img src=x onerror="ran=2">'"{{.}}<!--` +
			"\x00\x07\x1b[31m\xff\u202e&lt;"
		f := event.Failure{
			Message: odd, Pos: event.Position{File: odd, Line: 1}, Source: odd,
			Diff:    event.Diff{{Op: event.Got, Text: odd}},
			Command: &event.Command{Text: odd, Stdout: odd}, Notes: []event.Note{{Label: odd, Text: odd, Colored: odd}},
		}
		events := append(ranAt(0, odd, odd, failedWith(f)), event.Notice{Text: odd},
			event.CaseEnd{Case: event.Case{ID: odd, File: odd, Row: odd}, Verdict: event.Skip, Reason: odd, Kept: odd})
		page := pageOf(t, nil, event.RunEnd{Stopped: odd, Updated: []string{odd}}, events...)
		if flat := strings.ReplaceAll(page, "\n", ""); visible.Escape(flat) != flat {
			t.Error("the page holds a control character, an invalid byte or a bidirectional mark")
		}
		// The escaping must hold without the policy.
		b.load(regexp.MustCompile(`<meta http-equiv.*`).ReplaceAllString(page, ""))
		b.want(`[typeof ran, document.scripts.length, document.images.length]`, "undefined,1,0")
		for _, selector := range []string{"#c0 .name", "#c0 .evidence", "#c0 figcaption", "#c0 .steps", "#c1 .name",
			"#c1 pre", "h3", ".notice", "rect title"} {
			got := b.eval(`document.querySelector("` + selector + `").textContent`)
			if !strings.Contains(got, visible.Escape(odd)) {
				t.Errorf("%s holds %q", selector, got)
			}
		}
	})
	run("the policy stops any other script", func(t *testing.T) {
		b.load(strings.Replace(mixedPage(t), "<main>", "<main><script>ran=1</script>", 1))
		b.want(`[typeof ran, search.hidden]`, "undefined,false")
		if len(b.troubles) != 1 || !strings.Contains(b.troubles[0], "Content Security Policy") {
			t.Errorf("the browser logged %q", b.troubles)
		}
		b.troubles = nil
	})
	run("failures show without scripts", func(t *testing.T) {
		b.call("Emulation.setScriptExecutionDisabled", params{"value": true})
		b.load(mixedPage(t))
		b.want("search.hidden", "true")
		text := b.eval("document.body.innerText")
		for _, part := range []string{"1 of 4 failed", "is wrong", "check(total)", "8 pears", "menu", "busy"} {
			if !strings.Contains(text, part) {
				t.Errorf("%q is not in sight in:\n%s", part, text)
			}
		}
	})
}
