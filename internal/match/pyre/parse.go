package pyre

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	endOfPattern = -1
	unbounded    = math.MaxInt32
)

// A translation is a pattern rewritten in the syntax of the Go engines.
type translation struct {
	text       string
	needs      Needs
	backtracks bool // only regexp2 can run it
}

type parser struct {
	translation
	rest         string
	highest      rune // no line has a character above this
	flags        flags
	depth        int
	groups       []*width // nil while a group is open
	names        map[string]int
	visible      int   // how many groups a reference may name, which a lookbehind limits
	maxCondition int   // the highest group that a condition names
	err          error // the first mistake, after which rest is empty
}

// A part is a piece of a translation.
type part struct {
	text string
	width
	repeated, anchor bool
}

// A width bounds how many characters a part matches.
type width struct{ least, most int64 }

func translate(source string, highest rune) (translation, error) {
	p := parser{rest: source, highest: highest, names: map[string]int{}, visible: unbounded}
	p.globalFlags()
	p.text = p.alternatives().text
	if p.rest != "" {
		p.fail("a ) closes nothing")
	}
	if p.maxCondition > len(p.groups) {
		p.fail("there is no group %d", p.maxCondition)
	}
	return p.translation, p.err
}

func (p *parser) fail(format string, args ...any) part {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
	return part{}
}

func (p *parser) next() rune {
	if p.rest == "" {
		return endOfPattern
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// acceptRun takes up to n of the characters in chars.
func (p *parser) acceptRun(chars string, n int) string {
	n = min(n, len(p.rest))
	n -= len(strings.TrimLeft(p.rest[:n], chars))
	run := p.rest[:n]
	p.rest = p.rest[n:]
	return run
}

func (p *parser) alternatives() part {
	whole := p.sequence()
	texts := []string{whole.text}
	for p.accept("|") {
		next := p.sequence()
		texts = append(texts, next.text)
		whole.width = width{min(whole.least, next.least), max(whole.most, next.most)}
	}
	whole.text = strings.Join(texts, "|")
	return whole
}

func (p *parser) sequence() (whole part) {
	var text strings.Builder
	var last part // held back, as a count may follow
	keep := func() {
		text.WriteString(last.text)
		whole.width = width{min(whole.least+last.least, unbounded), min(whole.most+last.most, unbounded)}
	}
	for p.skipComments(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipComments() {
		if times, ok := p.count(); ok {
			last = p.repeat(last, times)
		} else {
			keep()
			last = p.atom()
		}
	}
	keep()
	whole.text = text.String()
	return whole
}

func (p *parser) skipComments() {
	for {
		switch {
		case p.accept("(?#"):
			for r := p.next(); r != ')'; r = p.next() {
				if r == endOfPattern || r == '\\' && p.next() == endOfPattern {
					p.fail("a (?# comment is not closed")
					return
				}
			}
		case p.flags&verbose == 0:
			return
		case p.accept("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.acceptRun(" \t\n\r\v\f", 1) == "":
			return
		}
	}
}

// count takes *, +, ? or {m,n}. A brace that begins no count is a character.
func (p *parser) count() (times width, ok bool) {
	start := p.rest
	switch p.next() {
	case '*':
		return width{0, unbounded}, true
	case '+':
		return width{1, unbounded}, true
	case '?':
		return width{0, 1}, true
	case '{':
		least := p.acceptRun(digits, unbounded)
		most, comma := least, p.accept(",")
		if comma {
			most = p.acceptRun(digits, unbounded)
		}
		if (comma || least != "") && p.accept("}") {
			return width{p.number(cmp.Or(least, "0")), p.number(cmp.Or(most, strconv.Itoa(unbounded)))}, true
		}
	}
	p.rest = start
	return width{}, false
}

func (p *parser) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		p.fail("the number %s is too large", text)
	}
	return n
}

func (p *parser) repeat(item part, times width) part {
	switch {
	case item.text == "" || item.anchor:
		return p.fail("there is nothing to repeat")
	case item.repeated:
		return p.fail("a repeat is repeated")
	case times.least > times.most:
		return p.fail("the count {%d,%d} runs backwards", times.least, times.most)
	}
	most := ""
	if times.most < unbounded {
		most = strconv.FormatInt(times.most, 10)
	}
	text := item.text + "{" + strconv.FormatInt(times.least, 10) + "," + most + "}"
	if p.accept("?") {
		text += "?"
	} else if p.accept("+") {
		text = p.atomic(text)
	}
	return part{
		text: text, repeated: true, width: width{
			min(item.least*times.least, unbounded), min(item.most*times.most, unbounded),
		},
	}
}

// backtracking returns a group that Go's regexp does not support, and marks the pattern as needing regexp2.
func (p *parser) backtracking(open, text string, needs Needs) string {
	p.backtracks = true
	p.needs |= needs
	return open + text + ")"
}

// atomic spells a group that is never backtracked into. The capture stops regexp2
// from merging a repeat inside it with one outside, and shifts no group's number.
func (p *parser) atomic(text string) string {
	return p.backtracking("(?>", "(?<atomic>"+text+")", After)
}

func (p *parser) atom() part {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return p.oneOf(p.class())
	case '\\':
		return p.escape()
	case '.':
		if p.flags&dotAll != 0 {
			return p.oneOf(set{}.complement())
		}
		return p.oneOf(set{{'\n', '\n'}}.complement())
	case '^':
		if p.flags&multiline != 0 {
			return p.anchor(`(?m:^)`, Before)
		}
		return p.anchor(`\A`, Before)
	case '$':
		return p.anchor(`(?m:$)`, After) // the same as Python's, as a newline can only be last
	default:
		return p.oneOf(p.cased(r, r))
	}
}

func (p *parser) oneOf(s set) part { return part{text: p.spell(s), width: width{1, 1}} }

func (p *parser) anchor(text string, needs Needs) part {
	p.needs |= needs
	return part{text: text, anchor: true}
}
