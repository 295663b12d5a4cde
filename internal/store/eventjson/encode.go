// Package eventjson writes events as JSON, one object a line, and reads them back.
//
// A text is a string, or {"base64":...} if it is not UTF-8, or
// {"head":...,"cut":N,"tail":...} if N bytes of its middle are left out. Durations
// are in seconds. Empty members are left out.
package eventjson

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/digest"
)

// version changes when a member is removed or gets another meaning.
const version = 1

// Append adds e to buf as one line. Texts are cut to about limit bytes; ids and paths never are.
func Append(buf []byte, e event.Event, limit int) []byte {
	w := writer{buf: append(buf, '{'), limit: limit}
	switch e := e.(type) {
	case event.RunStart:
		w.name("event", "run_start")
		w.number("version", version)
		w.name("time", e.Time.UTC().Format(time.RFC3339Nano))
		w.name("root", e.Root)
		w.number("jobs", e.Jobs)
		if e.Seed != nil {
			w.name("seed", strconv.FormatUint(*e.Seed, 10)) // as a number, many readers would round it
		}
		objects(&w, "plan", e.Plan, w.caseName)
	case event.BuildStart:
		w.name("event", "build_start")
		w.text("script", e.Script)
	case event.BuildEnd:
		w.name("event", "build_end")
		w.command(&e.Command)
		if e.Failure != nil {
			w.object("failure", func() { w.failure(*e.Failure) })
		}
	case event.Table:
		w.name("event", "table")
		w.name("id", e.ID)
		objects(&w, "rows", e.Rows, w.caseName)
	case event.CaseStart:
		w.name("event", "case_start")
		w.caseName(e.Case)
	case event.Step:
		w.name("event", "step")
		w.name("id", e.ID)
		w.position(e.Pos)
		w.command(e.Command)
		w.text("check", e.Check)
		w.text("print", e.Print)
	case event.CaseEnd:
		w.caseEnd(e)
	case event.Notice:
		w.name("event", "notice")
		w.text("text", e.Text)
		w.flag("warning", e.Warning)
	case event.RunEnd:
		w.runEnd(e)
	}
	return append(w.buf, '}', '\n')
}

// Digest is the SHA-256 of a value, in hexadecimal. It stands for golden values, which are not written.
func Digest(value string) string {
	sum := digest.Of(value)
	return hex.EncodeToString(sum[:])
}

// A Golden is an event.Golden with digests in place of its texts.
type Golden struct {
	File string
	Old  string // empty if the file did not exist
	New  string
}

// Digests returns the values as Append writes them.
func Digests(values []event.Golden) []Golden {
	return convert(values, func(v event.Golden) Golden {
		g := Golden{File: v.File, New: Digest(v.New)}
		if v.Exists && v.Old == v.New {
			g.Old = g.New
		} else if v.Exists {
			g.Old = Digest(v.Old)
		}
		return g
	})
}

func (w *writer) caseName(c event.Case) {
	w.name("id", c.ID)
	w.caseParts(c)
}

func (w *writer) caseParts(c event.Case) {
	w.name("file", c.File)
	w.name("name", c.Name)
	w.name("row", c.Row)
}

func (w *writer) caseEnd(e event.CaseEnd) {
	w.name("event", "case_end")
	w.name("id", e.ID)
	w.name("verdict", string(e.Verdict))
	w.duration(e.Duration)
	w.caseParts(e.Case)
	w.text("reason", e.Reason)
	objects(w, "failures", e.Failures, w.failure)
	w.flag("flaky", e.Flaky)
	objects(w, "retried", e.Retried, w.failure)
	objects(w, "golden", Digests(e.Golden), func(g Golden) {
		w.name("file", g.File)
		w.name("old", g.Old)
		w.name("new", g.New)
	})
	w.name("kept", e.Kept)
}

func (w *writer) runEnd(e event.RunEnd) {
	w.name("event", "run_end")
	w.number("pass", e.Counts.Pass)
	w.number("fail", e.Counts.Fail)
	w.number("skip", e.Counts.Skip)
	w.number("unclassified", e.Counts.Unclassified)
	w.number("flaky", e.Counts.Flaky)
	w.number("not_run", e.Counts.NotRun)
	w.duration(e.Duration)
	w.text("stopped", e.Stopped)
	list(w, "updated", e.Updated, func(file string) { w.whole("", file) })
}

func (w *writer) position(p event.Position) {
	if p != (event.Position{}) {
		w.object("pos", func() {
			w.name("file", p.File)
			w.nonZero("line", p.Line)
			w.nonZero("col", p.Col)
		})
	}
}

func (w *writer) command(c *event.Command) {
	if c != nil {
		w.object("command", func() {
			w.text("text", c.Text)
			w.text("stdout", c.Stdout)
			w.text("stderr", c.Stderr)
			w.number("status", c.Status)
			w.name("signal", c.Signal)
			w.text("stopped", c.Stopped)
			w.duration(c.Duration)
		})
	}
}

func (w *writer) failure(f event.Failure) {
	w.name("kind", string(f.Kind))
	w.text("message", f.Message)
	w.position(f.Pos)
	w.text("source", f.Source)
	w.nonZero("width", f.Width)
	objects(w, "trace", f.Trace, func(frame event.Frame) {
		w.text("label", frame.Label)
		w.position(frame.Pos)
	})
	objects(w, "diff", f.Diff, func(l event.DiffLine) {
		w.name("op", string(l.Op))
		w.text("text", l.Text)
		w.nonZero("line", l.Line)
		w.nonZero("count", l.Count)
		w.nonZero("differing", l.Differing)
		w.flag("no_newline", l.NoNewline)
	})
	w.command(f.Command)
	w.name("stream", f.Stream)
	objects(w, "notes", f.Notes, func(n event.Note) {
		w.text("label", n.Label)
		w.text("text", n.Text)
		w.flag("is_file", n.IsFile)
	})
	w.name("golden", f.Golden)
	w.flag("acceptable", f.Acceptable)
}
