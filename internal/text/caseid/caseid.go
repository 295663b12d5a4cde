// Package caseid builds and parses the ids of cases: FILE, FILE::name and FILE::name/row.
package caseid

import (
	"strings"

	"github.com/starcheck/starcheck/event"
)

const separator = "::"

// An ID names a file, a test in it, or a row of that test.
type ID struct {
	File string
	Name string // "" for the whole file
	Row  string // "" for the whole test
}

// Of returns the id of a case.
func Of(c event.Case) ID { return ID{c.File, c.Name, c.Row} }

// Readings returns the ways to read text as an id, since a path may hold "::" too.
// The first is text as a plain path.
func Readings(text string) []ID {
	readings := []ID{{File: text}}
	for at := range len(text) {
		if rest, ok := strings.CutPrefix(text[at:], separator); ok {
			name, row, _ := strings.Cut(rest, "/")
			readings = append(readings, ID{text[:at], name, row})
		}
	}
	return readings
}

func (id ID) String() string {
	if id.Name == "" {
		return id.File
	}
	return id.File + separator + id.InFile()
}

// InFile is the part of the id after its file.
func (id ID) InFile() string {
	if id.Row == "" {
		return id.Name
	}
	return id.Name + "/" + id.Row
}

// Test is id without its row.
func (id ID) Test() ID { return ID{File: id.File, Name: id.Name} }

// Case is id as events hold it.
func (id ID) Case() event.Case {
	return event.Case{ID: id.String(), File: id.File, Name: id.Name, Row: id.Row}
}

// IsUnder reports whether text names id, its test, its file or a directory above that.
func (id ID) IsUnder(text string) bool {
	return text == "." || text == id.String() || text == id.Test().String() || text == id.File ||
		strings.HasPrefix(id.File, text+"/")
}
