package littlecheck

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match/pyre"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A kind is what a directive does.
type kind int

const (
	kindRun kind = iota
	kindRequires
	kindCheck
	kindCheckErr
	kinds
)

func (k kind) String() string { return [kinds]string{"RUN", "REQUIRES", "CHECK", "CHECKERR"}[k] }

// A directive is the text after a name such as "CHECK:", and its place.
type directive struct {
	text    string // the end of source
	source  string
	line    int
	pattern *pattern // of a CHECK or CHECKERR; nil if the text is all literal
}

// A file is what a littlecheck file says.
type file struct {
	name       string
	directives [kinds][]directive
	shebang    bool // its one RUN is the first line, which lacks the %s
	misses     []nearMiss
}

const noRunLine = "the file has no RUN line and no #! line"

// parse finds a file's directives. With anyComments they may follow another
// language's comment marker, if the RUN line does.
func parse(name, text string, anyComments bool) (*file, error) {
	text = strings.TrimPrefix(text, format.BOM)
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	f := &file{name: name}
	f.directives[kindCheck] = make([]directive, 0, strings.Count(text, "CHECK:"))
	markers := []string{"#"}
	if anyComments {
		markers = commentMarkers(text)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return nil, f.failure(event.KindError, directive{source: strings.TrimSuffix(line, "\n"), line: number},
				"the line is not valid UTF-8")
		}
		f.read(line, number, markers)
	}
	if len(f.directives[kindRun]) == 0 {
		first, _, _ := strings.Cut(text, "\n")
		interpreter, ok := strings.CutPrefix(first, "#!")
		if !ok {
			failure := f.failure(event.KindError, directive{}, noRunLine)
			failure.Notes = append(f.missNotes(), phrase.Hint("say how to run it, as in: # RUN: sh %s"))
			return nil, failure
		}
		f.directives[kindRun], f.shebang = []directive{{text: interpreter, source: first, line: 1}}, true
	}
	for _, d := range slices.Concat(f.directives[kindRun], f.directives[kindRequires]) {
		if _, err := words(d.text); err != nil {
			return nil, f.failure(event.KindError, d, "%v", err)
		}
	}
	return f, nil
}

// commentMarkers returns "#", and another marker if only that one has a RUN line.
func commentMarkers(text string) []string {
	for _, marker := range []string{"#", "//", "--", ";;", ";"} {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "RUN:") {
				continue
			}
			for comment := range comments(line, marker) {
				if _, ok := argument(comment, kindRun); ok {
					return slices.Compact([]string{"#", marker})
				}
			}
		}
	}
	return []string{"#"}
}

// read takes the directives of one line: the last of each kind.
func (f *file) read(line string, number int, markers []string) {
	source, complete := strings.CutSuffix(line, "\n")
	var found [kinds]bool
	for _, marker := range markers {
		for comment := range comments(source, marker) {
			for k := range kinds {
				if text, ok := argument(comment, k); ok && complete && !found[k] {
					f.directives[k], found[k] = append(f.directives[k], directive{text, source, number, nil}), true
				}
			}
		}
	}
	if found == [kinds]bool{} {
		f.noteNearMiss(source, number, markers)
	}
}

// comments yields what follows each marker in line, less leading space, from the
// last to the first. In a line that starts with the marker only that one counts,
// so that a directive can be commented out.
func comments(line, marker string) iter.Seq[string] {
	return func(yield func(string) bool) {
		end := len(line)
		if strings.HasPrefix(line, marker) {
			end = len(marker)
		}
		for {
			if end = strings.LastIndex(line[:end], marker); end < 0 || !yield(trimStart(line[end+len(marker):])) {
				return
			}
		}
	}
}

// argument returns the text of a comment that is a directive of kind k.
func argument(comment string, k kind) (string, bool) {
	rest, named := strings.CutPrefix(comment, k.String())
	if !named || !strings.HasPrefix(rest, ":") {
		return "", false
	}
	text := trimStart(rest[1:])
	return text, len(text) < len(rest[1:])
}

func trimStart(text string) string { return strings.TrimLeftFunc(text, pyre.IsSpace) }
func isBlank(text string) bool     { return trimStart(text) == "" }

func (f *file) position(d directive) event.Position {
	pos := event.Position{File: f.name, Line: d.line}
	if d.text != "" {
		pos.Col = 1 + utf8.RuneCountInString(d.source[:len(d.source)-len(d.text)])
	}
	return pos
}

// failure underlines the text of d.
func (f *file) failure(of event.Kind, d directive, format string, args ...any) *event.Failure {
	return &event.Failure{
		Kind: of, Message: fmt.Sprintf(format, args...),
		Pos: f.position(d), Source: d.source, Width: utf8.RuneCountInString(d.text),
	}
}
