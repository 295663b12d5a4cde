// Package htmlpage lays a run out as one HTML page that needs no other file.
package htmlpage

import (
	"bufio"
	"cmp"
	_ "embed" // for the page's assets
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/text/digest"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styleSheet string
	//go:embed page.js
	script string
)

// IsPage reports whether text starts as a page from Write does.
func IsPage(text string) bool {
	head, _, _ := strings.Cut(text, "<title>")
	return strings.HasPrefix(head, "<!DOCTYPE html>") &&
		strings.Contains(head, `<meta name="generator" content="starcheck">`)
}

// A Status is a case's verdict, with the kinds of pass told apart. It is also a class in the style sheet.
type Status string

// The statuses.
const (
	Fail         Status = "fail"
	Unclassified Status = "unclassified"
	Flaky        Status = "flaky"
	NotRun       Status = "not_run"
	Skip         Status = "skip"
	XFail        Status = "xfail"
	Pass         Status = "pass"
)

// statuses is in the order of the page: the most pressing first.
var statuses = [...]Status{Fail, Unclassified, Flaky, NotRun, Skip, XFail, Pass}

var labels = map[Status]string{
	Fail: "failed", NotRun: "not run", Skip: "skipped", XFail: "failed as expected", Pass: "passed",
}

// Label is the status in words.
func (s Status) Label() string { return cmp.Or(labels[s], string(s)) }

// rank is the place of s in statuses.
func (s Status) rank() int { return slices.Index(statuses[:], s) }

// HasEvidence reports whether such a case has a failure to show.
func (s Status) HasEvidence() bool { return s == Fail || s == Unclassified || s == Flaky }

// A Run is what a page shows. Its strings are shown as they are, so they must have been made visible.
type Run struct {
	Project  string
	Began    time.Time
	Duration time.Duration
	Facts    []string // such as the number of jobs
	RunError string   // the headline of an error that belongs to no case, or ""
	Stopped  bool     // it ended early
	Notices  []Notice
	Cut      []string // sentences on what the page leaves out
	Builds   []Interval
	Cases    []Case // in the plan's order
}

// A Notice is an error or a warning that belongs to no case.
type Notice struct {
	Text    Colored
	Warning bool
}

// An Interval is a stretch of the run, from its start.
type Interval struct{ From, To time.Duration }

// A Case is one case's part of the page.
type Case struct {
	ID, File, Title string
	Status          Status
	Remark          string // such as the reason for a skip
	Duration        time.Duration
	Ran             *Interval // nil if it never started, or the times are unknown
	Past            []Status  // oldest first
	Evidence        Colored
	Screens         []Screen
	Advice, Steps   Colored
}

// A Screen is what a terminal showed.
type Screen struct {
	Caption string
	Text    Colored
}

// A view is the template's data.
type view struct {
	*Run
	Headline, Tone string
	Counts         []count
	Problems       []entry
	Groups         []group
	Timeline       *timeline
	Style          template.CSS
	Script         template.JS
	ScriptHash     string
}

type count struct {
	Status Status
	N      int
}

// An entry is a case with its place in Run.Cases, which names its anchor.
type entry struct {
	*Case
	N    int
	Open bool
}

// A group is consecutive cases of a file. The browser lays out only the groups in view.
type group struct {
	File      string
	Continued bool // the group before it has the same file
	Cases     []entry
}

const (
	groupSize = 100
	// openProblems is how many failures start unfolded.
	openProblems = 50
)

// Write writes the page.
func Write(w io.Writer, run *Run) error {
	page, err := template.New("page").Funcs(template.FuncMap{"took": took, "strip": strip}).Parse(layout)
	if err != nil {
		return err
	}
	hash := digest.Of(script)
	v := view{
		Run: run, Timeline: newTimeline(run), Style: template.CSS(styleSheet), Script: template.JS(script),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	v.arrange()
	v.summarize()
	out := bufio.NewWriterSize(w, 64<<10)
	if err := page.Execute(out, v); err != nil {
		return err
	}
	return out.Flush()
}

func (v *view) arrange() {
	for i := range v.Cases {
		e := entry{Case: &v.Cases[i], N: i}
		if e.Status.HasEvidence() {
			v.Problems = append(v.Problems, e)
			continue
		}
		last := len(v.Groups) - 1
		if same := last >= 0 && v.Groups[last].File == e.File; !same || len(v.Groups[last].Cases) == groupSize {
			v.Groups, last = append(v.Groups, group{File: e.File, Continued: same}), last+1
		}
		v.Groups[last].Cases = append(v.Groups[last].Cases, e)
	}
	slices.SortStableFunc(v.Problems, func(a, b entry) int { return a.Status.rank() - b.Status.rank() })
	for i := range min(len(v.Problems), openProblems) {
		v.Problems[i].Open = true
	}
}

// summarize counts the cases and sets the headline. Only a whole run in which something passed is good.
func (v *view) summarize() {
	n := map[Status]int{}
	for i := range v.Cases {
		n[v.Cases[i].Status]++
	}
	for _, s := range statuses {
		if n[s] > 0 {
			v.Counts = append(v.Counts, count{s, n[s]})
		}
	}
	some := func(n int, s Status) string { return fmt.Sprintf("%d of %d %s", n, len(v.Cases), s.Label()) }
	switch passed := n[Pass] + n[XFail] + n[Flaky]; {
	case v.RunError != "":
		v.Tone, v.Headline = "bad", v.RunError
	case n[Fail] > 0:
		v.Tone, v.Headline = "bad", some(n[Fail], Fail)
	case v.Stopped:
		v.Tone, v.Headline = "doubtful", "The run did not finish"
	case n[NotRun] > 0:
		v.Tone, v.Headline = "doubtful", some(n[NotRun], NotRun)
	case n[Unclassified] > 0:
		v.Tone, v.Headline = "doubtful", some(n[Unclassified], Unclassified)
	case passed == 0:
		v.Tone, v.Headline = "doubtful", "Nothing was checked"
	case n[Flaky] > 0:
		v.Tone, v.Headline = "doubtful", fmt.Sprintf("%s, %d only on a retry", some(passed, Pass), n[Flaky])
	default:
		v.Tone, v.Headline = "good", some(passed, Pass)
	}
}

func took(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// strip draws past verdicts, with one element for each streak.
func strip(past []Status) template.HTML {
	var marks strings.Builder
	var words []string
	for len(past) > 0 {
		n := 1
		for n < len(past) && past[n] == past[0] {
			n++
		}
		fmt.Fprintf(&marks, `<i class="%s" style="--n:%d"></i>`, template.HTMLEscapeString(string(past[0])), n)
		words, past = append(words, fmt.Sprintf("%d %s", n, past[0].Label())), past[n:]
	}
	title := template.HTMLEscapeString("Earlier runs: " + strings.Join(words, ", then "))
	return template.HTML(`<span class="past" role="img" title="` + title + `">` + marks.String() + `</span>`)
}
