package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Bounds on evidence, in bytes before XML's escapes. GitLab refuses a file of 30 MB.
const (
	junitAccountBytes  = 64 << 10 // one failure's account
	junitOutputBytes   = 16 << 10 // one system-out
	junitAccountsBytes = 8 << 20  // all accounts
	junitOutputsBytes  = 4 << 20  // all system-outs
)

// runSuite names the test suite for trouble that belongs to no case.
const runSuite = "(starcheck)"

// NewJUnit returns a reporter that writes one run to w as JUnit XML, when the
// run ends. Of o, only Dir and Rerun matter.
func NewJUnit(w io.Writer, o TextOptions) event.Reporter {
	return &junit{ledger: newLedger(o), w: w, suites: map[string]*junitSuite{}, accountRoom: junitAccountsBytes, outputRoom: junitOutputsBytes}
}

// A junit keeps a case's file in its slot's heading, and its element in the entry.
type junit struct {
	warnings []string
	ledger
	w                       io.Writer
	began                   time.Time
	seed                    *uint64
	suites                  map[string]*junitSuite // by file
	order                   []*junitSuite
	total                   junitCounts
	troubles                int
	accountRoom, outputRoom int
}

type junitSuite struct {
	junitCounts
	file  string
	cases []string
}

type junitCounts struct {
	tests, failures, errors, skipped int
	time                             time.Duration
}

// add counts a test case by the element that gives its outcome, if any.
func (c *junitCounts) add(element string, took time.Duration) {
	c.tests++
	c.time += took
	switch element {
	case "failure":
		c.failures++
	case "error":
		c.errors++
	case "skipped":
		c.skipped++
	}
}

// attributes leaves out skipped, which the junit-10 schema allows on a testsuite but not on the root.
func (c junitCounts) attributes() string {
	return fmt.Sprintf(` tests="%d" failures="%d" errors="%d"`, c.tests, c.failures, c.errors)
}

func (j *junit) Report(e event.Event) error {
	j.follow(e)
	switch e := e.(type) {
	case event.RunStart:
		j.began, j.seed = e.Time, e.Seed
	case event.BuildEnd:
		if e.Failure != nil {
			j.addTrouble("build", "the build failed: "+e.Failure.Message, j.build(e))
		}
	case event.Step:
		if a := j.running[e.ID]; a != nil && j.outputRoom > 0 {
			a.steps.add(j.step(e, a.File))
		}
	case event.CaseEnd:
		j.endCase(e)
	case event.Notice:
		if !e.Warning {
			j.addTrouble("run", e.Text, j.notice(e))
		} else if len(j.warnings) < maxJUnitWarnings {
			j.warnings = append(j.warnings, short(e.Text))
		}
	case event.RunEnd:
		if e.Stopped != "" && e.Counts.NotRun == 0 { // no case shows it
			j.addTrouble("run", e.Stopped, "")
		}
		return j.write(e)
	}
	return nil
}

func (j *junit) endCase(e event.CaseEnd) {
	s, a := j.finish(e.Case)
	attributes := attribute("classname", className(e.Case)) + attribute("name", caseName(e.Case)) + attribute("file", visible.Escape(j.file(e.File)))
	output := a.prints.text(func(n int) string { return notShown(n, "print") + "\n" })
	var element, body string
	switch e.Verdict {
	case event.Pass:
		if e.Reason != "" {
			output = "expected failure: " + short(e.Reason) + "\n" + output
		}
	case event.Skip:
		element, body = "skipped", "      <skipped"+attribute("message", short(e.Reason))+"/>\n"
	case event.NotRun:
		element, body = "error", j.problem("error", "not_run", whyNotRun(e), "")
	default:
		f := chiefFailure(e)
		if f.Pos.File == e.File && f.Pos.Line > 0 {
			attributes += attribute("line", strconv.Itoa(f.Pos.Line))
		}
		kind := string(f.Kind)
		if e.Verdict == event.Unclassified {
			kind = string(e.Verdict)
		}
		element = elementFor(f.Kind)
		body = j.problem(element, kind, f.Message, j.recap(e, a))
		output = a.steps.text(func(n int) string { return notShown(n, "step") + "\n" })
	}
	body += j.attempts(e)
	if output != "" {
		body += "      <system-out>" + spend(&j.outputRoom, output, junitOutputBytes) + "</system-out>\n"
	}
	j.count(e.File, element, e.Duration)
	s.heading, s.entry = e.File, testCase(attributes+junitTime(e.Duration), body)
	j.drain(false, j.place)
}

// attempts gives the earlier failures of a case that was retried, in the way of Maven's Surefire.
func (j *junit) attempts(e event.CaseEnd) string {
	element := "rerunFailure"
	if e.Flaky {
		element = "flakyFailure"
	}
	var b strings.Builder
	for _, f := range e.Retried {
		fmt.Fprintf(&b, "      <%s%s%s><stackTrace>%s</stackTrace></%[1]s>\n", element,
			attribute("type", short(string(f.Kind))), attribute("message", short(f.Message)), spend(&j.accountRoom, j.account(f), junitAccountBytes))
	}
	return b.String()
}

// elementFor tells an expectation that was not met from a case that could not get that far.
func elementFor(kind event.Kind) string {
	if kind == event.KindCheck || kind == event.KindStatus || kind == event.KindCrash || kind == event.KindNew {
		return "failure"
	}
	return "error"
}

// problem gives a failure or error element. GitLab shows its text, not its message.
func (j *junit) problem(element, kind, message, account string) string {
	text := xmlText(short(message))
	if account != "" {
		text = spend(&j.accountRoom, account, junitAccountBytes)
	}
	return "      <" + element + attribute("type", short(kind)) + attribute("message", short(message)) + ">" + text + "</" + element + ">\n"
}

// addTrouble adds a test case with an error, so that the report cannot be green.
func (j *junit) addTrouble(name, message, account string) {
	if j.troubles++; j.troubles > 1 {
		name += " " + strconv.Itoa(j.troubles) // GitLab drops a name that it has seen
	}
	j.count(runSuite, "error", 0)
	attributes := attribute("classname", runSuite) + attribute("name", name) + junitTime(0)
	j.place(&slot{heading: runSuite, entry: testCase(attributes, j.problem("error", "error", message, account))})
}

func (j *junit) count(file, element string, took time.Duration) {
	if j.suites[file] == nil {
		j.suites[file] = &junitSuite{file: file}
	}
	j.suites[file].add(element, took)
	j.total.add(element, 0)
}

func (j *junit) place(s *slot) {
	suite := j.suites[s.heading]
	if len(suite.cases) == 0 {
		j.order = append(j.order, suite)
	}
	suite.cases = append(suite.cases, s.entry)
}

func (j *junit) write(e event.RunEnd) error {
	j.drain(true, j.place)
	out := bufio.NewWriter(j.w)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush returns the error
	put(xml.Header + `<testsuites name="starcheck"` + j.total.attributes() + junitTime(e.Duration) + ">\n")
	stamp := attribute("timestamp", j.began.UTC().Format("2006-01-02T15:04:05"))
	for _, suite := range j.order {
		counts := suite.attributes() + attribute("skipped", strconv.Itoa(suite.skipped)) + junitTime(suite.time)
		put("  <testsuite" + attribute("name", distinct(suite.file)) + counts + stamp + ">\n")
		put(j.properties())
		for _, element := range suite.cases {
			put(element)
		}
		put("  </testsuite>\n")
		suite.cases = nil
	}
	put("</testsuites>\n")
	return out.Flush()
}

// maxJUnitWarnings bounds the warnings, which every suite repeats.
const maxJUnitWarnings = 5

// properties holds what a reader of any suite should know of the run, such as that a filter left cases out.
func (j *junit) properties() (elements string) {
	if j.seed != nil {
		elements = fmt.Sprintf(`<property name="seed" value="%d"/>`, *j.seed)
	}
	for _, warning := range j.warnings {
		elements += `<property name="warning"` + attribute("value", warning) + "/>"
	}
	if elements == "" {
		return ""
	}
	return "    <properties>" + elements + "</properties>\n"
}

func testCase(attributes, body string) string {
	if body == "" {
		return "    <testcase" + attributes + "/>\n"
	}
	return "    <testcase" + attributes + ">\n" + body + "    </testcase>\n"
}

// className spells a case's file as a Java class, since Jenkins groups by the dots.
func className(c event.Case) string {
	name := strings.TrimSuffix(c.File, path.Ext(c.File))
	name = strings.ReplaceAll(strings.ReplaceAll(cmp.Or(name, c.File), "%", "%25"), ".", "%2E")
	return distinct(strings.ReplaceAll(name, "/", "."))
}

func caseName(c event.Case) string {
	if c.Name == "" {
		return distinct(c.ID)
	}
	return distinct(caseid.Of(c).InFile())
}

// distinct escapes a name so that no other comes out the same.
func distinct(name string) string {
	if portable(visible.Escape(name)) != name || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// spend gives as many of the lines as limit and room allow, as XML.
func spend(room *int, lines string, limit int) string {
	lines = firstLines(lines, min(limit, *room))
	*room -= len(lines)
	return xmlText(lines)
}

func junitTime(d time.Duration) string {
	return ` time="` + strconv.FormatFloat(d.Seconds(), 'f', 3, 64) + `"`
}

func attribute(name, value string) string { return " " + name + `="` + xmlText(value) + `"` }

// xmlText turns escaped text into XML, leaving its line ends readable.
func xmlText(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(portable(s))) // a Builder does not fail
	return strings.ReplaceAll(b.String(), "&#xA;", "\n")
}
