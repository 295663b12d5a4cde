package testscript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// An expectation is a file from the archive, which an update may rewrite.
type expectation struct {
	*section
	text   string // what the file holds, unless the script has changed it
	quoted bool   // text is the section after unquote
	usedAt int    // in an update, the latest line that may have used the file as input
}

// expectation returns the archive's file at a path, or nil.
func (s *state) expectation(name string) *expectation {
	if s.expected == nil {
		s.expected = map[string]*expectation{}
		for i := range s.archive.sections {
			section := &s.archive.sections[i]
			s.expected[s.pathOf(section)] = &expectation{section: section, text: s.archive.content(section)}
		}
	}
	return s.expected[s.abs(name)]
}

// noteArguments records which of the archive's files a line may take as input.
func (s *state) noteArguments(c call) {
	for i, arg := range c.args {
		expects := c.name == "cmp" && i == 1 && !c.negated
		if e := s.expectation(arg); e != nil && !expects && c.name != "unquote" && c.name != "exists" {
			e.usedAt = s.at.Line
		}
	}
}

// cmp is cmp and cmpenv.
func (s *state) cmp(c call) error {
	actual, expected := c.args[0], c.args[1]
	if actual == expected {
		return fmt.Errorf("%s is compared with itself, which checks nothing", actual)
	}
	e := s.expectation(expected)
	unread := e != nil && e.usedAt > 0 && !fsutil.WasRead(s.abs(expected))
	got, gotErr := s.read(actual)
	want, wantErr := s.readFile(expected)
	// If this read leaves no trace either, the file system keeps no access times, and the file still counts as input.
	if unread && fsutil.WasRead(s.abs(expected)) {
		e.usedAt = 0 // an argument named the file, but nothing read it
	}
	if wantErr != nil && isStream(expected) {
		return fmt.Errorf("only the first argument can be a stream; write: %s %s %s", c.name, expected, actual)
	} else if err := cmp.Or(gotErr, wantErr); err != nil {
		return err
	}
	if c.name == "cmpenv" {
		want = s.expand(want)
	}
	switch {
	case c.negated && got == want:
		return s.attachCommand(failed("%s and %s are the same, but ! wants them to differ", actual, expected), actual)
	case c.negated:
		return nil
	case got == want && e != nil && e.text == want && c.name == "cmp":
		return s.w.Compare(s.value(e, s.archive.source[e.start:e.end])) // so that no other line's update changes it
	case got == want:
		return nil
	}
	d := explain.Lines(want, got)
	f := failed("%s differs from %s at line %d", actual, expected, d.Line)
	if d.Only != "" {
		f.Message = fmt.Sprintf("%s differs from %s only in %s", actual, expected, d.Only)
	}
	f.Diff = d.Diff
	if f = s.attachCommand(f, actual); e != nil {
		f.Notes = []event.Note{{Label: "expected", Text: fmt.Sprintf("%s:%d", s.file.Name, e.line+d.Line)}}
	}
	if hint := s.wrongStreamHint(c, want, got, f.Diff); hint != nil {
		f.Notes = append(f.Notes, hint...)
		return f
	}
	if why := s.whyNotUpdated(c, e, want, got); why != "" {
		if e != nil || s.w.Updating() {
			f.Notes = append(f.Notes, event.Note{Label: "no update", Text: why})
		}
		return f
	}
	return s.propose(e, got, f)
}

// wrongStreamHint returns a hint if c compares one stream, and want is on the other.
func (s *state) wrongStreamHint(c call, want, got string, diff event.Diff) []event.Note {
	if c.args[0] != "stdout" && c.args[0] != "stderr" || want == "" {
		return nil
	}
	matches := func(text string, partly bool) bool { return text == want || partly && strings.Contains(text, want) }
	check := world.StreamCheck{Name: c.args[0], Actual: got, Diff: diff, Matches: matches, HasLine: world.HasLine}
	other, finding := check.OnOtherStream(s.output.stdout, s.output.stderr)
	if other == "" {
		return nil
	} else if !matches(s.output.stdout, true) && !matches(s.output.stderr, true) {
		return phrase.Hints("%s", finding)
	}
	return phrase.Hints("%s; write: %s %s %s", finding, c.name, other, c.args[1])
}

// whyNotUpdated says why an update cannot make got the content of e, or returns "".
func (s *state) whyNotUpdated(c call, e *expectation, want, got string) string {
	switch secret := s.w.SecretIn(got); {
	case c.name == "cmpenv":
		return "cmpenv's file holds variables, so it is never rewritten"
	case e == nil:
		return c.args[1] + " is not one of the archive's files"
	case e.text != want:
		return "the script has changed " + c.args[1] + " since it came from the archive"
	case e.usedAt > 0 && !fsutil.WasRead(s.abs(c.args[1])):
		return fmt.Sprintf("line %d names %s, which may be its input; compare with a file of another name",
			e.usedAt, c.args[1])
	case e.usedAt > 0:
		return fmt.Sprintf("%s is also the input of line %d; compare with a file of its own", c.args[1], e.usedAt)
	case secret != "":
		return c.args[0] + " holds the value of $" + secret + ", which is never stored"
	case s.w.MentionsOwnDirs(got) || strings.Contains(got, s.w.Dirs()["BIN"]):
		return c.args[0] + " holds a path that differs from run to run; use cmpenv, and write $WORK in the file"
	case lacksFinalNewline(got):
		return c.args[0] + " lacks a final newline, which every file of an archive has; check it with a pattern"
	case len(s.archive.source)-(e.end-e.start)+len(s.spell(e, got)) > maxFile:
		return fmt.Sprintf("the archive would pass its limit of %d MiB", maxFile>>20)
	}
	for line := range strings.Lines(s.spell(e, got)) {
		if markerName(line) != "" {
			return fmt.Sprintf(
				"the line %q would start another file; empty %s, and put \"unquote %[2]s\" before the cmp",
				format.TrimLineEnd(line), c.args[1])
		}
	}
	return ""
}

// spell returns the bytes of the archive that give e's file the text.
func (s *state) spell(e *expectation, text string) string {
	if e.quoted {
		text = quote(text)
	}
	return s.archive.spell(e.section, text)
}

func (s *state) value(e *expectation, spelt string) world.Value {
	return world.Value{
		Path: s.file.Abs, Exists: true, Old: s.archive.source, New: spelt,
		Part: &world.Part{Start: e.start, End: e.end},
	}
}

// propose records a difference that an update can accept. Under --update the script goes on, with the new content in
// the file; otherwise it stops.
func (s *state) propose(e *expectation, got string, f *event.Failure) error {
	v := s.value(e, s.spell(e, got))
	v.Mismatch, f.Acceptable = f, true
	_ = s.locate(f) // it returns f
	if err := s.w.Compare(v); err != nil || !s.w.Updating() {
		return cmp.Or(err, errStop)
	}
	e.text = got
	return s.writeFile(s.pathOf(e.section), got, 0o666)
}
