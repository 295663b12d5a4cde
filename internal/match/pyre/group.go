package pyre

import (
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// maxDepth is about where Python runs out of stack.
const maxDepth = 500

type flags uint8

// The flags, in the order of flagLetters.
const (
	ignoreCase flags = 1 << iota
	multiline
	dotAll
	verbose
	asciiOnly
	unicodeToo
)

const flagLetters = "imsxau"

// group reads what follows a (.
func (p *parser) group() part {
	if p.depth++; p.depth > maxDepth {
		return p.fail("groups nest more than %d deep", maxDepth)
	}
	defer func(outer flags) { p.depth, p.flags = p.depth-1, outer }(p.flags)

	if !p.accept("?") {
		return p.capture()
	}
	for _, kind := range [...]string{"=", "!", "<=", "<!"} {
		if p.accept(kind) {
			return p.lookaround(kind)
		}
	}
	switch {
	case p.accept("P<"):
		p.define(p.until(">"))
		return p.capture()
	case p.accept("P="):
		return p.reference(p.named(p.until(")")))
	case p.accept("("):
		return p.conditional()
	case p.accept(">"):
		inner := p.body()
		return part{text: p.atomic(inner.text), width: inner.width}
	}
	p.scopedFlags()
	inner := p.body()
	return part{text: "(?:" + inner.text + ")", width: inner.width}
}

// body reads up to and past the end of a group.
func (p *parser) body() part {
	inner := p.alternatives()
	p.close()
	return inner
}

func (p *parser) close() {
	if !p.accept(")") {
		p.fail("a ( is not closed")
	}
}

func (p *parser) until(end string) string {
	name, rest, found := strings.Cut(p.rest, end)
	if p.rest = rest; !found {
		p.fail("a group's name lacks its closing %s", end)
	}
	return name
}

func (p *parser) capture() part {
	i := len(p.groups)
	p.groups = append(p.groups, nil)
	inner := p.body()
	p.groups[i] = &inner.width
	return part{text: "(" + inner.text + ")", width: inner.width}
}

func (p *parser) lookaround(kind string) part {
	if kind[0] != '<' {
		return part{text: p.backtracking("(?"+kind, p.body().text, After)}
	}
	outer := p.visible
	p.visible = min(outer, len(p.groups))
	inner := p.body()
	if p.visible = outer; inner.least != inner.most {
		return p.fail("a lookbehind must have a fixed width")
	}
	return part{text: p.backtracking("(?"+kind, inner.text, Before)}
}

var identifier = lazy.Regexp(`^[_\pL][\pL\p{Nd}\p{Mn}\p{Mc}\p{Pc}]*$`)

// define names the next group.
func (p *parser) define(name string) {
	if !identifier().MatchString(name) {
		p.fail("%q cannot name a group", name)
	} else if p.names[name] != 0 {
		p.fail("two groups are named %s", name)
	}
	p.names[name] = len(p.groups) + 1
	p.needs |= Groups
}

func (p *parser) named(name string) int {
	if p.names[name] == 0 {
		p.fail("no group is named %q", name)
	}
	return p.names[name]
}

func (p *parser) reference(n int) part {
	switch {
	case n < 1 || n > len(p.groups):
		return p.fail("there is no group %d", n)
	case p.groups[n-1] == nil:
		return p.fail("group %d refers to itself", n)
	case n > p.visible:
		return p.fail("a lookbehind refers to its own group %d", n)
	}
	open := "(?:"
	if p.flags&ignoreCase != 0 {
		open = "(?i:"
	}
	return part{text: p.backtracking(open, `\`+strconv.Itoa(n), Groups), width: *p.groups[n-1]}
}

// conditional reads the rest of (?(GROUP)YES|NO).
func (p *parser) conditional() part {
	name := p.until(")")
	n, err := strconv.Atoi(name)
	if err != nil || n < 1 {
		n = p.named(name)
	}
	p.maxCondition = max(p.maxCondition, n)
	yes, no := p.sequence(), part{}
	if p.accept("|") {
		no = p.sequence()
	}
	if p.accept("|") {
		return p.fail("a condition has more than two branches")
	}
	p.close()
	return part{
		text:  p.backtracking("(?("+strconv.Itoa(n)+")", yes.text+"|"+no.text, Groups),
		width: width{min(yes.least, no.least), max(yes.most, no.most)},
	}
}

func (p *parser) flagRun() (f flags) {
	for _, letter := range p.acceptRun(flagLetters, unbounded) {
		f |= 1 << strings.IndexRune(flagLetters, letter)
	}
	return f
}

func (p *parser) setFlags(on, off flags) {
	const alphabets = asciiOnly | unicodeToo
	if on&alphabets == alphabets || off&alphabets != 0 || on&off != 0 {
		p.fail("its flags contradict each other")
	}
	if on&alphabets != 0 {
		p.flags &^= alphabets
	}
	p.flags = (p.flags | on) &^ off
}

// globalFlags reads any (?FLAGS) at the start of the pattern.
func (p *parser) globalFlags() {
	for {
		p.skipComments()
		start := p.rest
		if !p.accept("(?") {
			return
		}
		on := p.flagRun()
		if on == 0 || !p.accept(")") {
			p.rest = start
			return
		}
		p.setFlags(p.flags|on, 0)
	}
}

// scopedFlags reads the ON-OFF: of (?ON-OFF:...), in which both may be missing.
func (p *parser) scopedFlags() {
	start := p.rest
	on, off := p.flagRun(), flags(0)
	minus := p.accept("-")
	if minus {
		off = p.flagRun()
	}
	read := strings.TrimSuffix(start, p.rest)
	switch next := p.next(); {
	case next == ':' && minus == (off != 0):
		p.setFlags(on, off)
	case next == ')' && on != 0 && !minus:
		p.fail("(?%s) can only begin a whole pattern; write (?%[1]s:...)", read)
	default:
		p.fail("no kind of group begins with (?%s", strings.TrimSuffix(start, p.rest))
	}
}
