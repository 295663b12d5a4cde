package report_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/report"
)

// play stands for suite.Run, with the reporter in its Config.
func play(reporter event.Reporter) {
	c := event.Case{ID: "tests/sum.star::test_adds", File: "tests/sum.star", Name: "test_adds"}
	for _, e := range []event.Event{
		event.RunStart{Root: "/src/sum", Jobs: 1, Plan: []event.Case{c}},
		event.CaseEnd{Case: c, Verdict: event.Pass},
		event.RunEnd{Counts: event.Counts{Pass: 1}},
	} {
		if err := reporter.Report(e); err != nil {
			fmt.Println(err)
		}
	}
}

func ExampleNewJSON() {
	play(report.NewJSON(os.Stdout))
	// Output:
	// {"event":"run_start","version":1,"time":"0001-01-01T00:00:00Z","root":"/src/sum","jobs":1,"plan":[{"id":"tests/sum.star::test_adds","file":"tests/sum.star","name":"test_adds"}]}
	// {"event":"case_end","id":"tests/sum.star::test_adds","verdict":"pass","duration":0,"file":"tests/sum.star","name":"test_adds"}
	// {"event":"run_end","pass":1,"fail":0,"skip":0,"unclassified":0,"flaky":0,"not_run":0,"duration":0}
}

func ExampleNewTAP() {
	play(report.NewTAP(os.Stdout, report.TextOptions{}))
	// Output:
	// TAP version 13
	// ok 1 - tests/sum.star::test_adds
	// # SUMMARY pass=1 fail=0
	// 1..1
}

func ExampleNewJUnit() {
	play(report.NewJUnit(os.Stdout, report.TextOptions{}))
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <testsuites name="starcheck" tests="1" failures="0" errors="0" time="0.000">
	//   <testsuite name="tests/sum.star" tests="1" failures="0" errors="0" skipped="0" time="0.000" timestamp="0001-01-01T00:00:00">
	//     <testcase classname="tests.sum" name="test_adds" file="tests/sum.star" time="0.000"/>
	//   </testsuite>
	// </testsuites>
}

func ExampleNewHTML() {
	var page strings.Builder // or a file
	play(report.NewHTML(&page, report.TextOptions{}))
	fmt.Println(regexp.MustCompile(`<title>.*</title>`).FindString(page.String()))
	// Output: <title>1 of 1 passed · sum · starcheck</title>
}

func ExampleNewGitHub() {
	play(report.NewGitHub(os.Stdout, report.TextOptions{Quiet: true}, "/src"))
	// Output: SUMMARY pass=1 fail=0
}
