package testscript

import (
	"errors"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
)

// An archive is a txtar file. Unlike txtar's own parser, this one keeps each file's place,
// which failures and updates need.
type archive struct {
	source   string // as it is on disk
	crlf     bool   // it was saved with CRLF, which stands for LF throughout
	script   string
	sections []section
	nearMiss int // the first line that only blanks at its end keep from being a marker, or 0
}

// A section is one file of an archive.
type section struct {
	name       string
	marker     string // the line that names it
	line       int    // of the marker
	start, end int    // of the content, in the source
}

// checkEncoding refuses a file that was saved in a way that would hide its lines.
func checkEncoding(source string) error {
	switch text := strings.TrimSpace(source); {
	case format.IsUTF16(text):
		return errors.New("the file is in UTF-16; save it as UTF-8")
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return errors.New("the file's lines end in CR alone; save it with LF or CRLF")
	}
	return nil
}

func parseArchive(source string) *archive {
	text := strings.TrimPrefix(source, format.BOM)
	first, _, _ := strings.Cut(text, "\n")
	a := &archive{source: source, script: text, crlf: strings.HasSuffix(first, "\r")}
	bom := len(source) - len(text)
	offset, number := bom, 0
	for line := range strings.Lines(text) {
		number++
		if name := markerName(line); name != "" {
			if last := len(a.sections) - 1; last >= 0 {
				a.sections[last].end = offset
			} else {
				a.script = source[bom:offset]
			}
			a.sections = append(a.sections,
				section{name, format.TrimLineEnd(line), number, offset + len(line), len(source)})
		} else if a.nearMiss == 0 && strings.HasPrefix(line, "-- ") && markerName(strings.TrimSpace(line)) != "" {
			a.nearMiss = number
		}
		offset += len(line)
	}
	return a
}

// markerName returns the name in a line such as "-- a.txt --", or "" for any other line.
func markerName(line string) string {
	if rest, ok := strings.CutPrefix(line, "-- "); ok {
		if name, ok := strings.CutSuffix(format.TrimLineEnd(rest), " --"); ok {
			return strings.TrimSpace(name)
		}
	}
	return ""
}

// content is the text that a section's file starts with.
func (a *archive) content(s *section) string {
	text := a.source[s.start:s.end]
	if a.crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if lacksFinalNewline(text) {
		text += "\n"
	}
	return text
}

// spell is the reverse of content: the bytes to put in the place of s.
func (a *archive) spell(s *section, content string) string {
	if content != "" && a.source[s.start-1] != '\n' { // the marker ends the file
		if a.source[s.start-1] == '\r' {
			return "\n" + a.withLineEnds(content)
		}
		content = "\n" + content
	}
	return a.withLineEnds(content)
}

func (a *archive) withLineEnds(text string) string {
	if a.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func lacksFinalNewline(text string) bool { return text != "" && !strings.HasSuffix(text, "\n") }

// quote puts ">" before each line, so that none is a marker.
func quote(text string) string {
	var quoted strings.Builder
	for line := range strings.Lines(text) {
		quoted.WriteString(">" + line)
	}
	return quoted.String()
}

// unquote takes one ">" off each line that has it, and reports whether the text was quoted.
func unquote(text string) (string, bool) {
	rest, quoted := strings.CutPrefix(text, ">")
	return strings.ReplaceAll(rest, "\n>", "\n"), text == "" || quoted && !lacksFinalNewline(text)
}
