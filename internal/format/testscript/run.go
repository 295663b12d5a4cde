package testscript

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A state is the state of one script as it runs.
type state struct {
	suite
	archive *archive
	file    format.File
	w       *world.World

	at     format.Span // the words of the current line
	output output      // of the latest program, wait or custom command
	ttyout string
	input  input // for the next program
	jobs   []job

	expected map[string]*expectation // by absolute path; made at first use
}

// errStop ends a script early, without a failure of its own.
var errStop = errors.New("stop")

// run runs the script up to its first failure.
func (s *state) run() error {
	empty := true
	for line := range strings.Lines(s.archive.script) {
		line = format.TrimLineEnd(line)
		words, end, err := splitWords(line, s.expand)
		indent := len(line) - len(strings.TrimLeft(line, blanks))
		s.at = format.Span{File: s.file.Name, Line: s.at.Line + 1, Source: line, From: indent, To: end}
		if err == nil && len(words) == 0 {
			continue
		}
		if empty = false; err == nil {
			err = s.runLine(words)
		}
		if errors.Is(err, errStop) {
			return nil
		} else if err != nil {
			return s.locate(err)
		}
	}
	if empty {
		return format.FileError(s.file.Name, "the script has no command, so it checks nothing",
			`commands go above the first "-- name --" line`)
	}
	return nil
}

func (s *state) runLine(words []string) error {
	if err := world.Cause(s.w.Context()); err != nil {
		return err
	}
	s.w.At(s.at.Position())
	for ; isCondition(words[0]); words = words[1:] {
		if len(words) == 1 {
			return fmt.Errorf("%s needs a command after it", words[0])
		}
		holds, err := s.holds(words[0])
		if s.w.At(s.at.Position()); err != nil {
			return err
		} else if !holds {
			s.w.Checked(words[0] + " is false")
			return nil
		}
	}
	var c call
	if c.negated = words[0] == "!"; c.negated {
		if words = words[1:]; len(words) == 0 {
			return errors.New("! needs a command after it")
		}
	}
	c.name, c.args = words[0], words[1:]
	if s.w.Updating() {
		s.noteArguments(c)
	}
	return s.dispatch(c)
}

// text is the current line, without its indentation and comment.
func (s *state) text() string { return s.at.Source[s.at.From:s.at.To] }

// locate makes err a failure of the current line, unless it is a skip or the run's own end.
func (s *state) locate(err error) error {
	f, ok := errors.AsType[*event.Failure](err)
	if !ok {
		if _, skips := errors.AsType[world.Skip](err); skips || errors.Is(err, world.Cause(s.w.Context())) {
			return err
		}
		f = &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	if f.Pos.Line > 0 { // in one of the project's functions
		f.Trace = slices.Insert(slices.Clone(f.Trace), 0, event.Frame{Label: "failed at", Pos: f.Pos})
	}
	if line := s.archive.nearMiss; line > 0 {
		hint := phrase.Hintf("line %d starts no file, as it has blanks after its --", line)
		f.Notes = append(slices.Clip(f.Notes), hint)
	}
	return s.at.Locate(f)
}

// failed is the failure of a check that did not hold.
func failed(format string, args ...any) *event.Failure {
	return &event.Failure{Kind: event.KindCheck, Message: fmt.Sprintf(format, args...)}
}
