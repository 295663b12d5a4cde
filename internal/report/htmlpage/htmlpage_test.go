package htmlpage

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestSGRBecomesSpansAndAllElseText(t *testing.T) {
	for text, want := range map[Colored]string{
		"a\x1b[1;31mb\x1b[22mc\x1b[md": `a<span class="b" style="color:var(--c1);">b</span>` +
			`<span style="color:var(--c1);">c</span>d`,
		"\x1b[97;104mx":            `<span style="color:var(--c15);background:var(--c12)">x</span>`,
		"\x1b[38;5;208;48;5;232mx": `<span style="color:#ff8700;background:#080808">x</span>`,
		"\x1b[38;2;1;2;999;4:3mx":  `<span class="u" style="color:#0102ff;">x</span>`,
		"\x1b[58;5;1;3mx":          `<span class="i">x</span>`,
		"\x1b[7;32mx":              `<span class="r" style="color:var(--paper);background:var(--c2)">x</span>`,
		"\x1b[1mx\ny":              "<span class=\"b\">x</span>\ny",
		"\x1b[2J<b>\xff\x1b[3":     `\x1b[2J&lt;b&gt;\xff\x1b[3`,
	} {
		if got := string(text.HTML()); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzColoredMakesOnlySpans(f *testing.F) {
	f.Add("\x1b[38;5m\x1b[48;2;1m<\x1b[99999999999999999999m\"\x1b[38;5;99999999999999999999m&")
	span := regexp.MustCompile(`<span( class="[a-z ]+")?( style="[-a-z0-9:;#()]+")?>|</span>`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := string(Colored(text).HTML()); strings.ContainsAny(span.ReplaceAllString(got, ""), "<>\"\x1b\x00") {
			t.Errorf("%q gives %q", text, got)
		}
	})
}

func TestATimelineOfManyCasesHasFewBarsAndKeepsAFailureOnTop(t *testing.T) {
	run := &Run{Cases: make([]Case, 10_000)}
	for i := range run.Cases {
		from := time.Duration(i/2) * time.Millisecond
		run.Cases[i] = Case{Status: Pass, Ran: &Interval{from, from + time.Millisecond}}
	}
	run.Cases[5000].Status = Fail
	line := newTimeline(run)
	cases := 0
	for _, b := range line.Bars {
		cases += b.cases
	}
	top := line.Bars[len(line.Bars)-1]
	if line.Lanes != 2 || len(line.Bars) > 600 || cases != 10_000 || top.Case != 5000 {
		t.Errorf("got %d lanes and %d bars of %d cases, ending with %+v", line.Lanes, len(line.Bars), cases, top)
	}
}
