package eventjson

import (
	"encoding/json"
	"math"
	"time"

	"github.com/starcheck/starcheck/event"
)

// Decode reads a line that Append wrote. The event is nil if its kind is unknown.
// A CaseEnd has no Golden: the digests are returned beside it.
func Decode(data []byte) (event.Event, []Golden, error) {
	var l line
	if err := json.Unmarshal(data, &l); err != nil {
		return nil, nil, err
	}
	return l.decode(), convert(l.Golden, golden.decode), nil
}

// A line has the members of every kind of event.
type line struct {
	caseName
	Event                                       string
	Time                                        time.Time
	Jobs                                        int
	Plan, Rows                                  []caseName
	Root, Kept                                  exact
	Script, Check, Print, Reason, Text, Stopped text
	Pos                                         position
	Command                                     *command
	Verdict                                     event.Verdict
	Duration                                    seconds
	Failure                                     *failure
	Seed                                        *uint64 `json:"seed,string"`
	Flaky                                       count
	Failures, Retried                           []failure
	Golden                                      []golden
	Warning                                     bool
	Pass, Fail, Skip, Unclassified              int
	NotRun                                      int `json:"not_run"`
	Updated                                     []exact
}

func (l *line) decode() event.Event {
	switch l.Event {
	case "run_start":
		return event.RunStart{Time: l.Time, Root: string(l.Root), Jobs: l.Jobs, Seed: l.Seed, Plan: convert(l.Plan, caseName.decode)}
	case "build_start":
		return event.BuildStart{Script: string(l.Script)}
	case "build_end":
		var e event.BuildEnd
		if l.Command != nil {
			e.Command = *l.Command.decode()
		}
		if l.Failure != nil {
			e.Failure = new(l.Failure.decode())
		}
		return e
	case "table":
		return event.Table{ID: string(l.ID), Rows: convert(l.Rows, caseName.decode)}
	case "case_start":
		return event.CaseStart{Case: l.caseName.decode()}
	case "step":
		return event.Step{ID: string(l.ID), Pos: l.Pos.decode(), Command: l.Command.decode(), Check: string(l.Check), Print: string(l.Print)}
	case "case_end":
		return event.CaseEnd{
			Case: l.caseName.decode(), Verdict: l.Verdict, Duration: l.Duration.decode(),
			Reason: string(l.Reason), Failures: convert(l.Failures, failure.decode), Kept: string(l.Kept),
			Flaky: l.Flaky > 0, Retried: convert(l.Retried, failure.decode),
		}
	case "notice":
		return event.Notice{Text: string(l.Text), Warning: l.Warning}
	case "run_end":
		return event.RunEnd{
			Counts:   event.Counts{Pass: l.Pass, Fail: l.Fail, Skip: l.Skip, Unclassified: l.Unclassified, Flaky: int(l.Flaky), NotRun: l.NotRun},
			Duration: l.Duration.decode(), Stopped: string(l.Stopped),
			Updated: convert(l.Updated, func(file exact) string { return string(file) }),
		}
	}
	return nil
}

func convert[From, To any](items []From, f func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, f(item))
	}
	return converted
}

// A count is a number, or true for one.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if string(data) == "true" {
		*c = 1
		return nil
	}
	return json.Unmarshal(data, (*int)(c))
}

type seconds float64

func (s seconds) decode() time.Duration {
	return time.Duration(math.Round(float64(s)*1e6)) * time.Microsecond
}

type caseName struct{ ID, File, Name, Row exact }

func (c caseName) decode() event.Case {
	return event.Case{ID: string(c.ID), File: string(c.File), Name: string(c.Name), Row: string(c.Row)}
}

type golden struct {
	File     exact
	Old, New string
}

func (g golden) decode() Golden { return Golden{File: string(g.File), Old: g.Old, New: g.New} }

type position struct {
	File      exact
	Line, Col int
}

func (p position) decode() event.Position {
	return event.Position{File: string(p.File), Line: p.Line, Col: p.Col}
}

type command struct {
	Text, Stdout, Stderr, Stopped text
	Status                        int
	Signal                        string
	Duration                      seconds
}

func (c *command) decode() *event.Command {
	if c == nil {
		return nil
	}
	return &event.Command{
		Text: string(c.Text), Stdout: string(c.Stdout), Stderr: string(c.Stderr),
		Status: c.Status, Signal: c.Signal, Stopped: string(c.Stopped), Duration: c.Duration.decode(),
	}
}

type failure struct {
	Kind            event.Kind
	Message, Source text
	Pos             position
	Width           int
	Trace           []frame
	Diff            []diffLine
	Command         *command
	Stream          string
	Notes           []note
	Golden          exact
	Acceptable      bool
}

func (f failure) decode() event.Failure {
	return event.Failure{
		Kind: f.Kind, Message: string(f.Message), Pos: f.Pos.decode(), Source: string(f.Source), Width: f.Width,
		Trace: convert(f.Trace, frame.decode), Diff: convert(f.Diff, diffLine.decode), Command: f.Command.decode(),
		Stream: f.Stream, Notes: convert(f.Notes, note.decode), Golden: string(f.Golden), Acceptable: f.Acceptable,
	}
}

type frame struct {
	Label text
	Pos   position
}

func (f frame) decode() event.Frame { return event.Frame{Label: string(f.Label), Pos: f.Pos.decode()} }

type diffLine struct {
	Op                     event.Op
	Text                   text
	Line, Count, Differing int
	NoNewline              bool `json:"no_newline"`
}

func (l diffLine) decode() event.DiffLine {
	return event.DiffLine{Op: l.Op, Text: string(l.Text), Line: l.Line, Count: l.Count, Differing: l.Differing, NoNewline: l.NoNewline}
}

type note struct {
	Label, Text text
	IsFile      bool `json:"is_file"`
}

func (n note) decode() event.Note {
	return event.Note{Label: string(n.Label), Text: string(n.Text), IsFile: n.IsFile}
}
