package eventjson

import (
	"time"

	"github.com/starcheck/starcheck/event"
)

// version changes when a member is removed or gets another meaning.
const version = 1

// kinds gives the "event" member of each type of event.
var kinds = []struct {
	name string
	zero event.Event
}{
	{"step", event.Step{}}, {"case_start", event.CaseStart{}}, {"case_end", event.CaseEnd{}},
	{"run_start", event.RunStart{}}, {"run_end", event.RunEnd{}}, {"table", event.Table{}},
	{"build_start", event.BuildStart{}}, {"build_end", event.BuildEnd{}}, {"notice", event.Notice{}},
}

// event is the schema: it lists the members of e in the order in which they are written.
// When decoding, it returns e with those members filled in.
func (c *codec) event(e event.Event) event.Event {
	switch e := e.(type) {
	case event.RunStart:
		c.number("version", new(version))
		c.time("time", &e.Time)
		c.exact("root", &e.Root)
		c.number("jobs", &e.Jobs)
		c.uint64("seed", &e.Seed)
		objects(c, "plan", &e.Plan, c.caseName)
		return decoded(c, e)
	case event.BuildStart:
		c.text("script", &e.Script)
		return decoded(c, e)
	case event.BuildEnd:
		c.object("command", func() { c.command(&e.Command) })
		optional(c, "failure", &e.Failure, c.failure)
		return decoded(c, e)
	case event.Table:
		c.exact("id", &e.ID)
		objects(c, "rows", &e.Rows, c.caseName)
		return decoded(c, e)
	case event.CaseStart:
		c.caseName(&e.Case)
		c.optionalTime(&e.Time)
		return decoded(c, e)
	case event.Step:
		c.exact("id", &e.ID)
		c.position(&e.Pos)
		optional(c, "command", &e.Command, c.command)
		c.text("check", &e.Check)
		c.text("print", &e.Print)
		return decoded(c, e)
	case event.CaseEnd:
		c.exact("id", &e.ID)
		c.exact("verdict", (*string)(&e.Verdict))
		c.seconds("duration", &e.Duration)
		c.caseParts(&e.Case)
		c.text("reason", &e.Reason)
		objects(c, "failures", &e.Failures, c.failure)
		c.flag("flaky", &e.Flaky)
		objects(c, "retried", &e.Retried, c.failure)
		c.digests = Digests(e.Golden)
		objects(c, "golden", &c.digests, func(g *Golden) {
			c.exact("file", &g.File)
			c.exact("old", &g.Old)
			c.exact("new", &g.New)
		})
		c.exact("kept", &e.Kept)
		c.optionalTime(&e.Time)
		list(c, "tags", &e.Tags, func(tag *string) { c.string("", tag) })
		return decoded(c, e)
	case event.Notice:
		c.text("text", &e.Text)
		c.flag("warning", &e.Warning)
		return decoded(c, e)
	case event.RunEnd:
		c.number("pass", &e.Counts.Pass)
		c.number("fail", &e.Counts.Fail)
		c.number("skip", &e.Counts.Skip)
		c.number("unclassified", &e.Counts.Unclassified)
		c.number("flaky", &e.Counts.Flaky)
		c.number("not_run", &e.Counts.NotRun)
		c.seconds("duration", &e.Duration)
		c.text("stopped", &e.Stopped)
		list(c, "updated", &e.Updated, func(file *string) { c.string("", file) })
		return decoded(c, e)
	}
	return nil
}

// decoded returns e, or nil when encoding, which saves an allocation for each event.
func decoded[E event.Event](c *codec, e E) event.Event {
	if c.decoding {
		return e
	}
	return nil
}

func (c *codec) caseName(name *event.Case) {
	c.exact("id", &name.ID)
	c.caseParts(name)
}

func (c *codec) caseParts(name *event.Case) {
	c.exact("file", &name.File)
	c.exact("name", &name.Name)
	c.exact("row", &name.Row)
}

func (c *codec) position(p *event.Position) {
	if c.has("pos", *p != event.Position{}) {
		c.object("pos", func() {
			c.exact("file", &p.File)
			c.nonZero("line", &p.Line)
			c.nonZero("col", &p.Col)
		})
	}
}

func (c *codec) optionalTime(t *time.Time) {
	if c.has("time", !t.IsZero()) {
		c.time("time", t)
	}
}

func (c *codec) command(cmd *event.Command) {
	c.text("text", &cmd.Text)
	c.text("stdout", &cmd.Stdout)
	c.text("stderr", &cmd.Stderr)
	c.number("status", &cmd.Status)
	c.exact("signal", &cmd.Signal)
	c.text("stopped", &cmd.Stopped)
	c.seconds("duration", &cmd.Duration)
}

func (c *codec) failure(f *event.Failure) {
	c.exact("kind", (*string)(&f.Kind))
	c.text("message", &f.Message)
	c.position(&f.Pos)
	c.text("source", &f.Source)
	c.nonZero("width", &f.Width)
	objects(c, "trace", &f.Trace, func(frame *event.Frame) {
		c.text("label", &frame.Label)
		c.position(&frame.Pos)
	})
	objects(c, "diff", (*[]event.DiffLine)(&f.Diff), func(l *event.DiffLine) {
		c.exact("op", (*string)(&l.Op))
		c.text("text", &l.Text)
		c.nonZero("line", &l.Line)
		c.nonZero("count", &l.Count)
		c.nonZero("differing", &l.Differing)
		c.flag("no_newline", &l.NoNewline)
	})
	optional(c, "command", &f.Command, c.command)
	c.exact("stream", &f.Stream)
	c.exact("from", (*string)(&f.From))
	objects(c, "notes", &f.Notes, func(n *event.Note) {
		c.text("label", &n.Label)
		c.text("text", &n.Text)
		c.flag("is_file", &n.IsFile)
		c.text("colored", &n.Colored)
	})
	c.exact("golden", &f.Golden)
	c.flag("acceptable", &f.Acceptable)
}
