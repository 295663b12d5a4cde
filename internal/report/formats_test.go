package report

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/starcheck/starcheck/event"
)

// awkwardRun fails 500 rows, with awkward text wherever text can be.
func awkwardRun() []event.Event {
	const n = 500
	pieces := []string{"\x00", "\x1b", `\x1b`, "\a", "\xff", "\ufffe", "\uffff", "\u2028", "\u0085", "\n", "\r",
		"\t", " ", "]]>", "<&", `"`, "'", `\`, "# SKIP", "...", "::", "##[", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	table := named("a.star", "test_a")
	events := []event.Event{start(2, table)}
	for seen := map[string]bool{}; len(seen) < n; {
		c, pos := row(table, text()), event.Position{File: text(), Line: 1}
		if !seen[c.ID] {
			seen[c.ID] = true
			f := event.Failure{Kind: event.KindCheck, Message: text(), Pos: pos, Source: text(),
				Command: &event.Command{Text: text(), Stdout: text()}}
			events = append(events, event.CaseStart{Case: c}, event.Step{ID: c.ID, Print: text()}, failed(c, f))
		}
	}
	return append(events, event.RunEnd{Counts: event.Counts{Fail: n}})
}

func TestAnyBytesMakeLegalXMLAndDistinctNames(t *testing.T) {
	var out strings.Builder
	send(t, NewJUnit(&out, TextOptions{}), awkwardRun()...)
	var parsed struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	err := xml.Unmarshal([]byte(out.String()), &parsed)
	names := map[string]bool{}
	for _, c := range parsed.Cases {
		names[c.Name] = true
	}
	if err != nil || len(names) != 500 || parsed.Failures != 500 {
		t.Errorf("%d names, %d failures, %v", len(names), parsed.Failures, err)
	}
}

func TestAnyBytesMakeLegalYAMLInTAP(t *testing.T) {
	var out strings.Builder
	send(t, NewTAP(&out, TextOptions{}), awkwardRun()...)
	blocks := strings.Split(out.String(), "\n  ---\n")[1:]
	if len(blocks) != 500 {
		t.Errorf("%d blocks", len(blocks))
	}
	for _, block := range blocks {
		block, _, _ = strings.Cut(block, "\n  ...\n")
		var parsed struct{ Verdict, Report string }
		if err := yaml.Unmarshal([]byte(block), &parsed); err != nil || parsed.Verdict != "fail" ||
			!strings.Contains(parsed.Report, "rerun:") {
			t.Fatalf("%v in\n%s", err, block)
		}
	}
}

func TestOnlyAnnotationsAreWorkflowCommands(t *testing.T) {
	var out, stream strings.Builder
	send(t, NewGitHub(&out, TextOptions{Verbose: true}, "/src"), awkwardRun()...)
	send(t, NewTAP(&out, TextOptions{}), awkwardRun()...)
	send(t, NewJSON(io.MultiWriter(&out, &stream)), awkwardRun()...)
	annotations := 0
	for line := range strings.Lines(out.String()) {
		if strings.HasPrefix(line, "::error file=app/") {
			annotations++
		} else if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Fatalf("a command: %q", line)
		}
	}
	if annotations != maxAnnotations {
		t.Errorf("%d annotations", annotations)
	}
	for line := range strings.Lines(stream.String()) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("not JSON: %s", line)
		}
	}
}

// reversedRun passes n cases, the last first.
func reversedRun(n int) []event.Event {
	plan := make([]event.Case, n)
	events := make([]event.Event, n+2)
	for i := range plan {
		plan[i] = named("f"+strconv.Itoa(i/100)+".star", "test_"+strconv.Itoa(i))
		events[n-i] = passed(plan[i])
	}
	events[0], events[n+1] = start(2, plan...), event.RunEnd{Counts: event.Counts{Pass: n}}
	return events
}

func TestTAPAndJUnitKeepThePlansOrder(t *testing.T) {
	for _, reporter := range []func(io.Writer, TextOptions) event.Reporter{NewTAP, NewJUnit} {
		var out strings.Builder
		send(t, reporter(&out, TextOptions{}), reversedRun(250)...)
		rest := out.String()
		for i := range 250 {
			var found bool
			if _, rest, found = strings.Cut(rest, "test_"+strconv.Itoa(i)); !found {
				t.Fatalf("case %d is out of order in\n%s", i, &out)
			}
		}
	}
}

func TestEvidenceIsBoundedForACaseAndForTheReport(t *testing.T) {
	room, lines := 25, strings.Repeat("123456789\n", 5)
	expect(t, xmlWithin(&room, lines, 15), "123456789\n[... 4 lines not shown]\n")
	expect(t, xmlWithin(&room, lines, 15), "[... 5 lines not shown]\n")
}

func BenchmarkFormatsOf100000Cases(b *testing.B) {
	events := reversedRun(100_000)
	for name, reporter := range map[string]func() event.Reporter{
		"json":   func() event.Reporter { return NewJSON(io.Discard) },
		"tap":    func() event.Reporter { return NewTAP(io.Discard, TextOptions{}) },
		"junit":  func() event.Reporter { return NewJUnit(io.Discard, TextOptions{}) },
		"github": func() event.Reporter { return NewGitHub(io.Discard, TextOptions{}, "") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				send(b, reporter(), events...)
			}
		})
	}
}
