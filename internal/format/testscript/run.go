package testscript

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A state is one script on its way through one world.
type state struct {
	suite
	archive *archive
	file    format.File
	w       *world.World

	at     place
	output output // of the latest program, wait or custom command
	ttyout string
	input  input // for the next program
	jobs   []job

	expected map[string]*expectation // by absolute path; made at first use
}

// A place is the part of a line that a failure points at.
type place struct {
	line   int
	source string
	end    int // the offset at which its words end
}

func (p place) text() string { return strings.TrimLeft(p.source[:p.end], blanks) }

// errStop ends a script early, without a failure of its own.
var errStop = errors.New("stop")

// run runs the script up to its first failure.
func (s *state) run() error {
	empty := true
	for line := range strings.Lines(s.archive.script) {
		s.at = place{line: s.at.line + 1, source: trimLineEnd(line)}
		words, end, err := splitWords(s.at.source, s.expand)
		if s.at.end = end; err == nil && len(words) == 0 {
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
		return &event.Failure{
			Kind: event.KindError, Message: "the script has no command, so it checks nothing",
			Pos:   event.Position{File: s.file.Name},
			Notes: []event.Note{phrase.Hint("commands go above the first \"-- name --\" line")},
		}
	}
	return nil
}

func (s *state) runLine(words []string) error {
	if err := world.Cause(s.w.Context()); err != nil {
		return err
	}
	s.w.At(s.position())
	for ; isCondition(words[0]); words = words[1:] {
		if len(words) == 1 {
			return fmt.Errorf("%s needs a command after it", words[0])
		}
		holds, err := s.holds(words[0])
		if s.w.At(s.position()); err != nil {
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

func (s *state) position() event.Position {
	indent := len(s.at.source) - len(strings.TrimLeft(s.at.source, blanks))
	return event.Position{File: s.file.Name, Line: s.at.line, Col: indent + 1}
}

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
	f.Pos, f.Source, f.Width = s.position(), s.at.source, utf8.RuneCountInString(s.at.text())
	return f
}

// failed is the failure of a check that did not hold.
func failed(format string, args ...any) *event.Failure {
	return &event.Failure{Kind: event.KindCheck, Message: fmt.Sprintf(format, args...)}
}
