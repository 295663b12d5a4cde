package match

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

const ellipsis = "..."

// A wanted is an expected line that must match: not "...", nor an ignored blank line.
type wanted struct {
	text     string    // as it is compared and shown: trimmed, or dedented
	template *template // nil if text has no braces
	index    int32     // as in Mismatch
	gap      bool      // "..." comes before it
	newline  bool      // it ends in one
	step     step      // from the expected line before it
}

// A givenLine is a line of an Expectation.
type givenLine struct {
	text    string
	index   int
	offset  int // of text within the line as given
	newline bool
}

func (e Expectation) lines(strict bool) iter.Seq[givenLine] {
	return func(yield func(givenLine) bool) {
		if e.IsList {
			for i, line := range e.Lines {
				if !yield(givenLine{text: line, index: i, newline: true}) {
					return
				}
			}
			return
		}
		body, margin, index := e.Text, "", 0
		if strict {
			var indented bool
			if body, margin, indented = indentedBody(e.Text); indented {
				index = 1
			}
		}
		for line := range strings.Lines(body) {
			offset := commonPrefix(line, margin)
			text, newline := strings.CutSuffix(line[offset:], "\n")
			if !yield(givenLine{text, index, offset, newline}) {
				return
			}
			index++
		}
	}
}

func (l givenLine) refuse(message string) *PatternError {
	return &PatternError{Index: l.index, Offset: l.offset, Length: len(l.text), Message: message}
}

// read parses the expectation into m.wants.
func (m *matcher) read(e Expectation) error {
	m.wants = make([]wanted, 0, len(e.Lines)+strings.Count(e.Text, "\n")+1)
	p := parser{scope: m.scope}
	var dots givenLine
	var before string // the indentation of the last line that counts
	for line := range e.lines(m.Strict) {
		if !m.spend(1) {
			return m.err
		}
		lead := ""
		if !m.Strict {
			trimmed := strings.TrimSpace(line.text)
			if len(trimmed) < len(line.text) {
				lead = line.text[:len(line.text)-len(trimLeft(line.text))]
				line.offset += len(lead)
			}
			line.text = trimmed
		}
		switch {
		case line.text == "" && (!m.Strict || m.partial):
			continue
		case line.text == ellipsis && m.partial:
			return line.refuse(fmt.Sprintf(
				`... has no meaning in mode %q; remove it, or write {{"..."}} for three dots`, m.Mode))
		case line.text == ellipsis:
			dots, m.openEnd, m.hasGap = line, true, true
			continue
		case e.IsList && strings.Contains(line.text, "\n"):
			return line.refuse("an item of the list holds a newline; give each line its own item")
		}
		w := wanted{text: line.text, index: int32(line.index), gap: m.openEnd, newline: line.newline}
		m.openEnd = false
		if strings.Contains(line.text, "{{") {
			var err *PatternError
			if w.template, err = p.parse(line.text); err != nil {
				err.Index, err.Offset = line.index, err.Offset+line.offset
				return err
			}
			if message := m.validate(w.template); message != "" {
				return line.refuse(message)
			}
		}
		m.setStep(&w, before, lead)
		m.wants, before = append(m.wants, w), lead
	}
	switch {
	case len(m.wants) > 0:
	case m.hasGap:
		return dots.refuse("this expectation cannot fail: ... alone matches any output")
	case m.Mode != Exact:
		return &PatternError{Index: -1, Message: fmt.Sprintf(
			`an empty expectation checks nothing in mode %q; to expect no output, use mode "exact"`, m.Mode)}
	}
	return nil
}

// validate records which captures the next line's template uses. It returns why the line is invalid, or "".
func (m *matcher) validate(t *template) string {
	if len(t.needs) > 0 && m.Mode == Absent {
		return fmt.Sprintf(`%s has no value here: in mode "absent" the line that captures it must not match`,
			t.needs[0])
	}
	for _, name := range t.needs {
		m.lastUse[name] = len(m.wants)
	}
	blank, empty := true, true
	for i, p := range t.pieces {
		if p.isHole() {
			blank, empty = false, false
			continue
		}
		text := p.text
		if !m.Strict && !p.quoted && i == 0 {
			text = trimLeft(text)
		}
		if !m.Strict && !p.quoted && i == len(t.pieces)-1 {
			text = trimRight(text)
		}
		if strings.Contains(text, "\n") {
			return fmt.Sprintf("no line can match this one: %q holds a newline", shorten(p.text))
		}
		blank = blank && strings.TrimSpace(text) == ""
		empty = empty && (text == "" || !m.Strict && !p.quoted && blank)
		m.quotedSpace = m.quotedSpace || !m.Strict && p.quoted && strings.TrimSpace(text) != text
	}
	switch {
	case empty && m.partial:
		return "this line stands for an empty text, which is part of every line"
	case blank && !m.Strict && !m.partial:
		return "this line stands for a blank one, and those are ignored without strict = True"
	}
	return ""
}

// capturesForLater reports whether a later line uses something that w captures.
func (m *matcher) capturesForLater(w *wanted) bool {
	return w.template != nil &&
		slices.ContainsFunc(w.template.binds, func(name string) bool { return m.lastUse[name] > 0 })
}

func (w *wanted) needs() []string {
	if w.template == nil {
		return nil
	}
	return w.template.needs
}
