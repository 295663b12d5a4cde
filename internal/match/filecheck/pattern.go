package filecheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// A pattern is a directive's text in parts. Its groups are numbered from 1, as
// they would be in one regular expression made of all the parts.
type pattern struct {
	parts  []part
	groups int
}

// A part is one of: text, a regular expression, the value of a string variable
// or an expression, or a back-reference to an earlier group.
type part struct {
	text    string // as written, if it is not plain text
	regex   *fragment
	uses    string
	value   *expression
	format  format // of value, and of a number that is defined
	backref int

	group    int    // the number of the group round the part, or 0
	defines  string // the variable that takes that group's text
	isNumber bool
}

func (p *part) isSubstitution() bool { return p.uses != "" || p.value != nil }

// hasVariable reports whether p uses or defines a variable. A number defined without an expression does not count,
// since LABEL allows it.
func (p *pattern) hasVariable() bool {
	return slices.ContainsFunc(p.parts, func(part part) bool {
		return part.isSubstitution() || part.defines != "" && !part.isNumber
	})
}

func (p *parser) readPattern(d *directive, literal bool) error {
	for !p.keepsEdges() && len(d.text) > int(d.body) && isBlank(d.text[len(d.text)-1]) {
		d.text = d.text[:len(d.text)-1]
	}
	text, wholeLine := d.wanted(), p.options.MatchFullLines && d.kind != not
	switch {
	case d.kind == empty && text != "":
		return p.problemAt(event.KindError, d, "takes no pattern")
	case d.kind != empty && text == "":
		return p.problemAt(event.KindError, d, "needs a pattern")
	case d.kind == empty || literal || !wholeLine && nextBlock(text) == len(text):
		return nil
	}

	pat := &pattern{parts: make([]part, 0, 3)}
	for at := 0; at < len(text); {
		part, err := p.readPart(pat, text[at:], int(d.line))
		if err != nil {
			start := int(d.column+d.body) + at
			return p.problem(event.KindError, int(d.line), span{start, start + len(part.text)}, "%v", err)
		}
		pat.parts = append(pat.parts, part)
		at += len(part.text)
	}
	d.pattern = pat
	return nil
}

// nextBlock finds the first {{ or [[, or else the end of text.
func nextBlock(text string) int {
	if i := strings.Index(text, "{{"); i >= 0 {
		text = text[:i]
	}
	if i := strings.Index(text, "[["); i >= 0 {
		return i
	}
	return len(text)
}

// readPart reads the part that text starts with. With an error, the part's text is what is at fault.
func (p *parser) readPart(pat *pattern, text string, line int) (part, error) {
	var part part
	var regex string
	switch {
	case strings.HasPrefix(text, "{{"):
		end := strings.Index(text, "}}")
		if end < 0 {
			part.text = text
			return part, errors.New("{{ has no closing }}")
		}
		if part.text, regex = text[:end+2], text[2:end]; regex == "" {
			return part, errors.New("{{}} holds no regular expression")
		}
		if strings.Contains(text, "|") { // FileCheck's rule, which the numbers of later groups depend on
			pat.groups++
			part.group = pat.groups
		}
	case strings.HasPrefix(text, "[[") && !strings.HasPrefix(text, "[[["):
		end, err := blockEnd(text)
		if part.text = text[:end]; err != nil {
			return part, err
		}
		if regex, err = p.readBlock(pat, &part, text[2:end-2], line); err != nil {
			return part, err
		}
		if part.defines != "" {
			pat.groups++
			part.group = pat.groups
		}
	default:
		part.text = text[:1+nextBlock(text[1:])]
		return part, nil
	}

	if part.regex = p.fragments[regex]; part.regex == nil {
		var err error
		if part.regex, err = compile(regex, p.options.IgnoreCase); err != nil {
			return part, fmt.Errorf("invalid regular expression: %w", err)
		}
		p.fragments[regex] = part.regex
	}
	pat.groups += part.regex.groups
	return part, nil
}

// blockEnd finds the end of the [[...]] that text starts with.
func blockEnd(text string) (int, error) {
	depth := 0
	for i := 2; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == '[':
			depth++
		case b == ']' && depth > 0:
			depth--
		case strings.HasPrefix(text[i:], "]]"):
			return i + 2, nil
		case b == ']':
			return i + 1, errors.New("a ] inside [[...]] closes nothing")
		}
	}
	return len(text), errors.New(
		"[[ has no closing ]]; write {{\\[\\[}} or use {LITERAL} to match the brackets themselves")
}

// readBlock fills in part from what is between [[ and ]], and returns the
// regular expression that it stands for, if any.
func (p *parser) readBlock(pat *pattern, part *part, text string, line int) (regex string, err error) {
	if consume(&text, "#") {
		return p.readNumeric(part, text, line)
	}
	name := text[:nameLength(text)]
	rest := text[len(name):]
	switch {
	case name == "":
		return "", errors.New("[[ must be followed by a variable's name or by #")
	case name[0] == '@':
		offset := lineOffset().FindStringSubmatch(rest)
		if offset == nil {
			return "", errors.New("without #, only a number can be added to @LINE or taken from it, with no spaces")
		}
		return p.readNumeric(part, name+offset[1]+offset[2], line)
	case consume(&rest, ":"):
		part.defines = name
		return rest, p.declareText(name)
	case rest != "":
		return "", fmt.Errorf("only ]] or a colon can follow the name %s; a numeric expression starts with [[#", name)
	}
	for _, earlier := range pat.parts {
		if earlier.defines == name && !earlier.isNumber {
			part.backref = earlier.group
		}
	}
	if part.backref > 9 {
		return "", fmt.Errorf("%s is group %d of its line, and only the first 9 can be used again on that line", name,
			part.backref)
	} else if part.backref == 0 {
		part.uses = name
	}
	return "", nil
}

// lineOffset matches what can follow @LINE in [[@LINE+1]]. Its groups leave out leading zeros, which would mean octal.
var lineOffset = lazy.Regexp(`^(?:([-+]-?)0*(\d+))?$`)
