package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/text/lazy"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A findingKey is what the findings that are shown as one have in common, such as those of a table's rows.
type findingKey struct {
	pos     event.Position
	message string
}

type finding struct {
	report.Finding
	first, last int // the lines of its statement
}

// newFinding returns a finding's text. command and tried may be empty.
func newFinding(message, command, tried, hint string) event.Failure {
	notes := []event.Note{{Label: "command", Text: command}, {Label: "tried", Text: tried}, phrase.Hint(hint)}
	notes = slices.DeleteFunc(notes, func(n event.Note) bool { return n.Text == "" })
	return event.Failure{Message: message, Notes: notes}
}

func unreached() event.Failure {
	return newFinding("no case reached this check", "", "",
		"look for a loop over nothing, a branch that is never taken, or a function that nothing calls")
}

func ignoredOutput(p *probe) event.Failure {
	return newFinding("the case reads this command's "+p.name()+", but passes whatever that is", p.command,
		"lines of nonsense in its place, and then nothing",
		"check for something that it must hold, and not only for what it must lack")
}

func matchesAnyText(p *probe) event.Failure {
	return newFinding("the case checks this command's "+p.name()+", but passes whatever its lines say", p.command,
		"nonsense in place of each line",
		"spell out the text that stays the same, and match or scrub only what varies")
}

func checksNothing() event.Failure {
	return newFinding("the case accepts any status and checks nothing else", "", "",
		"give the status that you expect, or check what the program prints or changes")
}

func ignoredPrograms(names []string) event.Failure {
	return newFinding("the case passes when the programs in $BIN do nothing", "",
		"a script that only exits with 0 in place of "+strings.Join(names, ", "),
		"check what the program prints or changes")
}

// addAtCall adds a finding at the call whose "(" is at pos. s may be nil.
func (a *audit) addAtCall(pos event.Position, s *subject, f event.Failure) {
	first, last := pos.Line, pos.Line
	if script := a.baseline.scripts[pos.File]; script != nil && pos.Col > 0 {
		first, last = script.PointAtCall(&f, pos)
	} else {
		f.Pos = pos
	}
	a.add(f, s, first, last)
}

func (a *audit) addAtProbe(p *probe, f event.Failure) {
	for _, s := range p.subjects {
		a.addAtCall(p.place, s, f)
	}
}

// addAtCase adds a finding at a case's name or, if it has none, at its first command that names one of the programs.
func (a *audit) addAtCase(s *subject, programs []string, f event.Failure) {
	if locate := s.entry.Code.Locate; locate != nil {
		locate(&f)
		a.add(f, s, f.Pos.Line, f.Pos.Line)
		return
	}
	steps := slices.DeleteFunc(slices.Clone(s.trace.steps), func(step event.Step) bool {
		return step.Pos.File != s.File || step.Pos.Line == 0
	})
	namesProgram := func(step event.Step) bool {
		return slices.ContainsFunc(programs, func(p string) bool { return strings.Contains(step.Command.Text, p) })
	}
	pos := event.Position{File: s.File, Line: 1}
	if len(steps) > 0 {
		pos = steps[max(0, slices.IndexFunc(steps, namesProgram))].Pos
	}
	a.addAtCall(pos, s, f)
}

func (a *audit) add(f event.Failure, s *subject, first, last int) {
	key := findingKey{f.Pos, f.Message}
	known := a.findings[key]
	if known == nil {
		known = &finding{first: first, last: last}
		a.findings[key] = known
	}
	// The evidence is that of the first case, in whatever order they end.
	if s == nil || len(known.Cases) == 0 || s.ID < known.Cases[0].ID {
		known.Failure = f
	}
	if s != nil {
		byID := func(x, y event.Case) int { return cmp.Compare(x.ID, y.ID) }
		at, _ := slices.BinarySearchFunc(known.Cases, s.Case, byID)
		known.Cases = slices.Insert(known.Cases, at, s.Case)
	}
}

// listFindings puts the findings that are not accepted in the result, in the order of their places.
func (a *audit) listFindings() {
	for _, f := range a.findings {
		lines := strings.Split(a.source(f.Pos.File), "\n")
		line := func(n int) string {
			if n < 1 || n > len(lines) {
				return ""
			}
			return lines[n-1]
		}
		above := strings.TrimSpace(line(f.first - 1))
		if at := acceptance().FindStringIndex(above); at != nil && at[0] == 0 ||
			slices.ContainsFunc([]string{line(f.first), line(f.Pos.Line), line(f.last)}, acceptance().MatchString) {
			a.result.Accepted++
			continue
		}
		f.Source = cmp.Or(f.Source, line(f.Pos.Line))
		f.Failure = a.session.Host().Secrets.MaskFailure(f.Failure)
		a.result.Findings = append(a.result.Findings, f.Finding)
	}
	slices.SortFunc(a.result.Findings, func(x, y report.Finding) int {
		return cmp.Or(cmp.Compare(x.Pos.File, y.Pos.File), x.Pos.Line-y.Pos.Line, x.Pos.Col-y.Pos.Col,
			cmp.Compare(x.Message, y.Message))
	})
}

var acceptance = lazy.Regexp(`(#|//|<!--)\s*audit:\s*ok\b`)

// source returns the text of a file of the project, with "\n" for its line ends, or "" if it cannot be read.
func (a *audit) source(file string) string {
	text, known := a.sources[file]
	if !known {
		raw, _ := os.ReadFile(filepath.Join(a.result.Root, file))
		text = strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(string(raw))
		a.sources[file] = text
	}
	return text
}
