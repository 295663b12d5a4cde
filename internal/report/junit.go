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
	junitDetailsBytes    = 64 << 10 // one failure's details
	junitOutputBytes     = 16 << 10 // one system-out
	junitAllDetailsBytes = 8 << 20  // all details
	junitAllOutputBytes  = 4 << 20  // all system-outs
)

// runSuite names the test suite for errors that belong to no case.
const runSuite = "(starcheck)"

// NewJUnit returns a reporter that writes one run to w as JUnit XML, when the
// run ends. Of o, only Dir and Rerun matter.
func NewJUnit(w io.Writer, o TextOptions) event.Reporter {
	return &junit{
		formatter: plainFormatter(o), w: w,
		detailsRoom: junitAllDetailsBytes, outputRoom: junitAllOutputBytes,
	}
}

type junit struct {
	*formatter
	cases                   queue[junitCase]
	warnings                []string
	w                       io.Writer
	began                   time.Time
	seed                    *uint64
	ended                   []junitCase // in the order of the report
	runErrors               int
	detailsRoom, outputRoom int
}

type junitCase struct {
	file    string
	outcome string // the name of its failure, error or skipped element, if it has one
	took    time.Duration
	xml     string
}

func (j *junit) Report(e event.Event) error {
	log := j.cases.Track(e)
	switch e := e.(type) {
	case event.RunStart:
		j.root, j.began, j.seed = e.Root, e.Time, e.Seed
	case event.BuildEnd:
		if e.Failure != nil {
			j.addRunError("build", "the build failed: "+e.Failure.Message, j.build(e))
		}
	case event.Step:
		if log != nil && j.outputRoom > 0 {
			log.steps.add(j.step(e, log.File))
		}
	case event.CaseEnd:
		j.endCase(e, log)
	case event.Notice:
		if !e.Warning {
			j.addRunError("run", e.Text, j.notice(e))
		} else if len(j.warnings) < maxJUnitWarnings {
			j.warnings = append(j.warnings, short(e.Text))
		}
	case event.RunEnd:
		if e.Stopped != "" && e.Counts.NotRun == 0 { // no case shows it
			j.addRunError("run", e.Stopped, "")
		}
		return j.write(e)
	}
	return nil
}

func (j *junit) endCase(e event.CaseEnd, log *CaseLog) {
	attributes := attribute("classname", className(e.Case)) + attribute("name", caseName(e.Case)) +
		attribute("file", visible.Escape(j.file(e.File)))
	output := log.prints.join(0, "print")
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
		f := primaryFailure(e)
		if f.Pos.File == e.File && f.Pos.Line > 0 {
			attributes += attribute("line", strconv.Itoa(f.Pos.Line))
		}
		kind := string(f.Kind)
		if e.Verdict == event.Unclassified {
			kind = string(e.Verdict)
		}
		element = elementFor(f.Kind)
		body = j.problem(element, kind, f.Message, j.recap(e, log))
		output = log.steps.join(0, "step")
	}
	body += j.attempts(e)
	if output = tagList("tags: ", e.Tags, "\n") + output; output != "" {
		body += "      <system-out>" + xmlWithin(&j.outputRoom, output, junitOutputBytes) + "</system-out>\n"
	}
	j.cases.put(e.ID, junitCase{e.File, element, e.Duration, testCase(attributes+junitTime(e.Duration), body)})
	j.cases.drain(false, j.add)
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
			attribute("type", short(string(f.Kind))), attribute("message", short(f.Message)),
			xmlWithin(&j.detailsRoom, j.details(f), junitDetailsBytes))
	}
	return b.String()
}

// elementFor returns "failure" for an unmet expectation, and "error" for anything else.
func elementFor(kind event.Kind) string {
	if kind == event.KindCheck || kind == event.KindStatus || kind == event.KindCrash || kind == event.KindNew {
		return "failure"
	}
	return "error"
}

// problem gives a failure or error element. GitLab shows its text, not its message.
func (j *junit) problem(element, kind, message, details string) string {
	text := xmlText(short(message))
	if details != "" {
		text = xmlWithin(&j.detailsRoom, details, junitDetailsBytes)
	}
	attributes := attribute("type", short(kind)) + attribute("message", short(message))
	return "      <" + element + attributes + ">" + text + "</" + element + ">\n"
}

// addRunError adds a test case with an error, so that the report cannot be green.
func (j *junit) addRunError(name, message, details string) {
	if j.runErrors++; j.runErrors > 1 {
		name += " " + strconv.Itoa(j.runErrors) // GitLab drops a name that it has seen
	}
	attributes := attribute("classname", runSuite) + attribute("name", name) + junitTime(0)
	j.add(junitCase{runSuite, "error", 0, testCase(attributes, j.problem("error", "error", message, details))})
}

func (j *junit) add(test junitCase) { j.ended = append(j.ended, test) }

func (j *junit) write(e event.RunEnd) error {
	j.cases.drain(true, j.add)
	var files []string
	suites := map[string][]junitCase{}
	for _, test := range j.ended {
		if suites[test.file] == nil {
			files = append(files, test.file)
		}
		suites[test.file] = append(suites[test.file], test)
	}
	out := bufio.NewWriter(j.w)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush returns the error
	counts, _, _ := tally(j.ended)
	put(xml.Header + `<testsuites name="starcheck"` + counts + junitTime(e.Duration) + ">\n")
	stamp := attribute("timestamp", j.began.UTC().Format("2006-01-02T15:04:05"))
	for _, file := range files {
		counts, skipped, took := tally(suites[file])
		put("  <testsuite" + attribute("name", uniqueName(file)) + counts + skipped + junitTime(took) + stamp + ">\n")
		put(j.properties())
		for _, test := range suites[file] {
			put(test.xml)
		}
		put("  </testsuite>\n")
	}
	put("</testsuites>\n")
	return out.Flush()
}

// tally gives the attributes that count tests, and their total time. skipped is apart from the others, as the
// junit-10 schema allows it on a testsuite but not on the root.
func tally(tests []junitCase) (counts, skipped string, took time.Duration) {
	n := map[string]int{}
	for _, test := range tests {
		n[test.outcome]++
		took += test.took
	}
	counts = fmt.Sprintf(` tests="%d" failures="%d" errors="%d"`, len(tests), n["failure"], n["error"])
	return counts, attribute("skipped", strconv.Itoa(n["skipped"])), took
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
	return uniqueName(strings.ReplaceAll(name, "/", "."))
}

func caseName(c event.Case) string {
	if c.Name == "" {
		return uniqueName(c.ID)
	}
	return uniqueName(caseid.Of(c).InFile())
}

// uniqueName escapes a name so that no other comes out the same.
func uniqueName(name string) string {
	if escapeForXMLAndYAML(visible.Escape(name)) != name || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// xmlWithin returns as XML the first lines that fit both limit and room, and takes their size from room.
func xmlWithin(room *int, lines string, limit int) string {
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
	_ = xml.EscapeText(&b, []byte(escapeForXMLAndYAML(s))) // a Builder does not fail
	return strings.ReplaceAll(b.String(), "&#xA;", "\n")
}
