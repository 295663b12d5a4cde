package eventjson

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAnyTextIsReadBack(f *testing.F) {
	fuzztest.Text(f, 1000, []string{"a\x00\x1b\"\\\n", "é\xff\u2028", `{"base64":"AA=="}`},
		func(t *testing.T, text string) {
			want := event.CaseEnd{Case: event.Case{ID: text, File: text, Row: text}, Verdict: event.Fail, Reason: text}
			for _, limit := range []int{len(text) + 1, len(text)/2 + 1} {
				line := Append(nil, want, limit)
				e, _, err := Decode(line)
				if err != nil || !json.Valid(line) || !utf8.Valid(line) || strings.Count(string(line), "\n") != 1 {
					t.Fatalf("%s: %v", line, err)
				}
				if got := e.(event.CaseEnd); got.Case != want.Case || limit > len(text) && got.Reason != text {
					t.Errorf("%s was read as %+v", line, got)
				}
			}
		})
}

func FuzzWhatIsReadCanBeWrittenAgain(f *testing.F) {
	c := event.Case{ID: "a::b", File: "a", Name: "b"}
	failure := event.Failure{Kind: event.KindCheck, Message: "\xff",
		Diff: event.Diff{{Op: event.Got, Text: "a long text", Line: 1}}, Command: &event.Command{Status: 1}}
	var seeds []string
	for _, e := range []event.Event{
		event.RunStart{Time: time.Unix(1e9, 0).UTC(), Jobs: 2, Plan: []event.Case{c}},
		event.CaseEnd{Case: c, Verdict: event.Fail, Duration: time.Second, Failures: []event.Failure{failure}},
		event.RunEnd{Counts: event.Counts{Pass: 1}, Updated: []string{"a"}},
	} {
		seeds = append(seeds, string(Append(nil, e, 6)))
	}
	fuzztest.Text(f, 2000, seeds, func(t *testing.T, line string) {
		e, _, err := Decode([]byte(line))
		if err != nil || e == nil {
			return
		}
		written := Append(nil, e, math.MaxInt32)
		if again, _, err := Decode(written); err != nil || reflect.TypeOf(again) != reflect.TypeOf(e) {
			t.Errorf("%s was read as %+v, %v", written, again, err)
		}
	})
}
