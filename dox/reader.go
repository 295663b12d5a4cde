package dox

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Handler receives what a Reader finds, as it is found. Either function may
// be nil. After one returns an error, neither is called again.
type Handler struct {
	Package func(Package) error     // a package has ended
	Text    func(line string) error // a line that is no event, without its line end
}

// Read reads a whole stream of events. The error is from in or from h; the
// summary covers what came before it.
func Read(in io.Reader, h Handler) (Summary, error) {
	r := NewReader(h)
	_, readErr := io.Copy(r, in)
	summary, err := r.Finish()
	return summary, cmp.Or(readErr, err)
}

// A Reader takes in the stream that is written to it, in pieces of any size. It
// holds only the packages that are running, and the output of their tests that
// have not passed. It is not safe for concurrent use.
type Reader struct {
	handler        Handler
	events, stderr lineWriter
	running        map[string]*packageRun // by quoted name
	builds         map[string]*build      // by quoted import path
	event          event                  // reused for each line
	line           int
	summary        Summary
	err            error
}

// A build is what the compiler or vet said of one package.
type build struct {
	output        quoted
	failed, shown bool
}

// NewReader returns a Reader that reports to h.
func NewReader(h Handler) *Reader {
	r := &Reader{handler: h, running: map[string]*packageRun{}, builds: map[string]*build{}}
	r.events.take = r.takeLine
	r.stderr.take = func(line []byte) { r.text(string(line)) }
	return r
}

// Write takes more of the stream. Its error is the handler's.
func (r *Reader) Write(p []byte) (int, error) {
	n, _ := r.events.Write(p) // it cannot fail
	return n, r.err
}

// Stderr returns a writer for go's standard error, whose lines go to Handler.Text.
func (r *Reader) Stderr() io.Writer { return &r.stderr }

// Finish ends the stream. Packages that had no result are reported as failed.
func (r *Reader) Finish() (Summary, error) {
	r.stderr.flush()
	if last := r.events.partial; bytes.HasPrefix(last, []byte("{")) && !r.event.parse(last) {
		r.line++
		r.damaged()
	}
	r.events.flush()
	for _, name := range slices.Sorted(maps.Keys(r.running)) {
		r.cutShort(name)
	}
	for _, path := range slices.Sorted(maps.Keys(r.builds)) {
		switch b := r.builds[path]; {
		case b.shown:
		case b.failed:
			r.summary.Broken++
			name := quoted(path).decode()
			r.report(Package{Name: name, Status: Fail, Problem: buildProblem, Output: b.output.decode()})
		default: // warnings, as from a C compiler
			for line := range strings.Lines(b.output.decode()) {
				r.text(strings.TrimSuffix(line, "\n"))
			}
		}
	}
	clear(r.builds)
	return r.summary, r.err
}

func (r *Reader) takeLine(line []byte) {
	r.line++
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	if r.event.parse(line) {
		r.takeEvent(&r.event)
		return
	}
	// Text with no line end of its own can come just before an event.
	start := eventStart(line)
	if start > 0 && r.event.parse(line[start:]) {
		r.text(string(line[:start]))
		r.takeEvent(&r.event)
		return
	}
	switch {
	case start == 0: // the damaged event may have been a failure
		r.damaged()
	case bytes.HasPrefix(line, []byte("FAIL\t")): // a failed build, before Go 1.24
		r.summary.Broken++
	}
	r.text(string(line))
}

func (r *Reader) damaged() { r.summary.DamagedLine = cmp.Or(r.summary.DamagedLine, r.line) }

func (r *Reader) takeEvent(e *event) {
	switch string(e.Action) {
	case "output":
		r.packageOf(e).output(e)
	case "run":
		r.packageOf(e).start(e.Test)
	case "pause":
		p := r.packageOf(e)
		p.shared.pause(p.test(e.Test))
	case "cont":
		p := r.packageOf(e)
		p.shared.resume(p.test(e.Test))
	case "pass", "fail", "skip":
		r.result(e, Status(e.Action))
	case "start":
		if r.running[string(e.Package)] != nil {
			r.cutShort(string(e.Package))
		}
		r.packageOf(e)
	case "build-output":
		b := r.buildOf(e.ImportPath)
		b.output = append(b.output, e.Output...)
	case "build-fail":
		r.buildOf(e.ImportPath).failed = true
	}
}

func (r *Reader) packageOf(e *event) *packageRun {
	p := r.running[string(e.Package)]
	if p == nil {
		p = &packageRun{name: e.Package.decode(), byName: map[string]*testRun{}}
		r.running[string(e.Package)] = p
	}
	return p
}

func (r *Reader) buildOf(path quoted) *build {
	b := r.builds[string(path)]
	if b == nil {
		b = &build{}
		r.builds[string(path)] = b
	}
	return b
}

const buildProblem = "the package failed to build, or go vet refused it"

func (r *Reader) result(e *event, status Status) {
	p := r.packageOf(e)
	early := p.exitedEarly(e)
	if len(e.Test) > 0 && !early {
		p.end(p.test(e.Test), status, e.Elapsed)
		return
	}
	delete(r.running, string(e.Package))
	done := p.finish(status)
	r.summary.Measured += p.measured
	r.summary.Listed += p.listed
	if early {
		done.Status, done.Problem = Fail, "the test binary exited with status 0 before its tests had ended"
	}
	if len(e.FailedBuild) > 0 {
		b := r.buildOf(e.FailedBuild)
		done.Problem, done.Output = buildProblem, b.output.decode()
		if b.shown && len(b.output) == 0 {
			done.Problem = "the package needs " + e.FailedBuild.decode() + ", which failed to build"
		}
		b.shown, b.output = true, nil
	}
	if done.Status == Fail && !slices.ContainsFunc(done.Tests, failed) {
		r.summary.Broken++
	}
	r.report(done)
}

func (r *Reader) cutShort(name string) {
	done := r.running[name].finish(Fail)
	delete(r.running, name)
	done.Problem = "the events ended before the package did"
	r.summary.Unfinished++
	r.report(done)
}

func (r *Reader) report(p Package) {
	r.summary.Packages++
	for _, t := range p.Tests {
		switch t.Status {
		case Pass:
			r.summary.Passed++
		case Fail:
			r.summary.Failed++
		case Skip:
			r.summary.Skipped++
		}
	}
	if r.err == nil && r.handler.Package != nil {
		r.err = r.handler.Package(p)
	}
}

func (r *Reader) text(line string) {
	if r.err == nil && r.handler.Text != nil && strings.TrimSpace(line) != "" {
		r.err = r.handler.Text(line)
	}
}

// A lineWriter hands on lines of any length, without their LF or CRLF. A line
// is valid only during the call.
type lineWriter struct {
	take    func(line []byte)
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for rest := p; ; {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			w.partial = append(w.partial, rest...)
			return len(p), nil
		}
		line := rest[:end]
		if len(w.partial) > 0 {
			w.partial = append(w.partial, line...)
			line, w.partial = w.partial, w.partial[:0]
		}
		w.take(bytes.TrimSuffix(line, []byte("\r")))
		rest = rest[end+1:]
	}
}

// flush hands on a last line that has no line end.
func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		_, _ = w.Write([]byte("\n")) // it cannot fail
	}
}
