package eventjson

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
)

func TestEveryEventIsReadBackAsItWas(t *testing.T) {
	c := event.Case{ID: "a.star::test_a/\xff", File: "a.star", Name: "test_a", Row: "\xff"}
	pos := event.Position{File: "a.star", Line: 2, Col: 3}
	command := event.Command{Text: "x", Stdout: "\x00\x1b\"\\\n", Stderr: "é", Status: 137, Signal: "SIGKILL",
		Stopped: "timed out", Duration: time.Second}
	failure := event.Failure{
		Kind: event.KindCheck, Message: "m", Pos: pos, Source: "s", Width: 1,
		Trace:   []event.Frame{{Label: "from", Pos: pos}},
		Diff:    event.Diff{{Op: event.Got, Text: "t", Line: 1, Count: 2, Differing: 3, NoNewline: true}},
		Command: &command, Stream: "stdout", Notes: []event.Note{{Label: "l", Text: "t", IsFile: true}},
		From: event.FromEffects, Golden: "g", Acceptable: true,
	}
	for _, e := range []event.Event{
		event.RunStart{Time: time.Unix(1e9, 5).UTC(), Root: "/p", Jobs: 2, Seed: new(uint64(1<<64 - 1)),
			Plan: []event.Case{c, c}},
		event.BuildStart{Script: "make"},
		event.BuildEnd{Command: command, Failure: &failure},
		event.Table{ID: "t", Rows: []event.Case{c}},
		event.CaseStart{Case: c},
		event.Step{ID: c.ID, Pos: pos, Command: &command, Check: "c", Print: "p"},
		event.CaseEnd{Case: c, Verdict: event.Fail, Duration: 1001 * time.Microsecond, Reason: "r",
			Failures: []event.Failure{failure}, Kept: "/k"},
		event.CaseEnd{Case: c, Verdict: event.Pass, Flaky: true, Retried: []event.Failure{failure}},
		event.Notice{Text: "n", Warning: true},
		event.RunEnd{Counts: event.Counts{Pass: 1, Fail: 2, Skip: 3, Unclassified: 4, NotRun: 5, Flaky: 6},
			Duration: time.Hour, Stopped: "s", Updated: []string{"a", "b"}},
	} {
		line := Append(nil, e, 100)
		if got, _, err := Decode(line); err != nil || !reflect.DeepEqual(got, e) {
			t.Errorf("%s was read as %+v, %v", line, got, err)
		}
	}
}

func TestAnyBytesMakeOneValidLineAndStayDistinct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := make([]byte, random.IntN(4))
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		want := event.Notice{Text: string(text)}
		line := Append(nil, want, 100)
		if got, _, _ := Decode(line); got != want || !json.Valid(line) || !utf8.Valid(line) ||
			strings.Count(string(line), "\n") != 1 {
			t.Fatalf("%q became %s", text, line)
		}
	}
}

func TestALongTextIsCutBetweenCharactersSayingHowMuch(t *testing.T) {
	line := Append(nil, event.Notice{Text: strings.Repeat("é", 50)}, 6)
	if want := `{"event":"notice","text":{"head":"é","cut":94,"tail":"éé"}}` + "\n"; string(line) != want {
		t.Errorf("got %s", line)
	}
	if got, _, _ := Decode(line); got != (event.Notice{Text: "é[... 94 bytes not recorded]éé"}) {
		t.Errorf("got %+v", got)
	}
}

func TestATextJustOverTheLimitIsNotLost(t *testing.T) {
	want := event.Notice{Text: "abéc"}
	if got, _, err := Decode(Append(nil, want, 4)); got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestADamagedMemberIsAnErrorAndAnUnknownOneIsNot(t *testing.T) {
	for line, damaged := range map[string]bool{
		`{"event":"case_end","failures":[{"pos":3}]}`: true,
		`{"event":"run_end","pass":"1"}`:              true,
		`{"event":"run_start","seed":"x"}`:            true,
		`{"event":"notice","text":{"base64":"?"}}`:    true,
		`{"event":"notice","text":"a`:                 true,
		`{"event":"notice","later":[1]}`:              false,
		`{"event":"later"}`:                           false,
	} {
		if e, _, err := Decode([]byte(line)); (err != nil) != damaged || damaged && e != nil {
			t.Errorf("%s was read as %+v, %v", line, e, err)
		}
	}
}
