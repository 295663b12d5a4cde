package format

import (
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// BOM is the byte order mark with which some editors start a file.
const BOM = "\ufeff"

// Read returns the text of a test file of at most limit bytes. Its error is a FileError.
func Read(path, name string, limit int64) (string, error) {
	text, err := fsutil.ReadFile(path, limit)
	if err != nil {
		return "", FileError(name, err.Error())
	}
	return text, nil
}

// FileError is the failure for a mistake in the file with the given name.
func FileError(name, message string, hints ...string) *event.Failure {
	f := &event.Failure{Kind: event.KindError, Message: message, Pos: event.Position{File: name}}
	for _, hint := range hints {
		f.Notes = append(f.Notes, phrase.Hint(hint))
	}
	return f
}

// A Span is the bytes [From, To) of a line of a test file.
type Span struct {
	File     string
	Line     int
	Source   string // the whole line, without its line end
	From, To int
}

// Position is where s starts.
func (s Span) Position() event.Position {
	return event.Position{File: s.File, Line: s.Line, Col: 1 + utf8.RuneCountInString(s.Source[:s.From])}
}

// Locate makes f underline s, and returns f.
func (s Span) Locate(f *event.Failure) *event.Failure {
	f.Pos, f.Source, f.Width = s.Position(), s.Source, utf8.RuneCountInString(s.Source[s.From:s.To])
	return f
}

// IsUTF16 reports whether text starts with a byte order mark of UTF-16.
func IsUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}

// TrimLineEnd returns line without its LF or CRLF.
func TrimLineEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }
