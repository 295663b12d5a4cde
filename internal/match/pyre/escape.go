package pyre

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	octalDigits = "01234567"
	digits      = octalDigits + "89"
	hexDigits   = digits + "abcdefABCDEF"
	categories  = "dDsSwW"
)

// escape reads what follows a backslash outside a class.
func (p *parser) escape() part {
	if letter := p.acceptRun(categories, 1); letter != "" {
		return p.oneOf(p.category(rune(letter[0])))
	}
	switch {
	case p.accept("A"):
		return p.anchor(`\A`, Before)
	case p.accept("Z"):
		return p.anchor(`\z`, After)
	case p.accept("b"):
		return p.boundary(`\b`, "(?:(?<=w)(?!w)|(?<!w)(?=w)")
	case p.accept("B"):
		return p.boundary(`\B`, "(?:(?<=w)(?=w)|(?<!w)(?!w)")
	}
	// A number names a group, unless it starts with 0 or is three octal digits.
	start := p.rest
	octal := strings.HasPrefix(start, "0") || len(p.acceptRun(octalDigits, 3)) == 3
	if p.rest = start; !octal {
		if number := p.acceptRun(digits, 2); number != "" {
			return p.reference(int(p.number(number)))
		}
	}
	r := p.escapedChar()
	return p.oneOf(p.cased(r, r))
}

// boundary spells \b or \B. The engines agree with Python only on ASCII, so
// otherwise it takes lookarounds, in which w stands for a word character.
func (p *parser) boundary(plain, lookarounds string) part {
	if p.highest < utf8.RuneSelf {
		return p.anchor(plain, Before|After)
	}
	return p.anchor(p.backtracking("", strings.ReplaceAll(lookarounds, "w", p.spell(p.category('w'))), 0), Before|After)
}

// escapedChar reads an escape that stands for one character.
func (p *parser) escapedChar() rune {
	if octal := p.acceptRun(octalDigits, 3); octal != "" {
		n, err := strconv.ParseUint(octal, 8, 8)
		if err != nil {
			p.fail(`\%s is above \377`, octal)
		}
		return rune(n)
	}
	r := p.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		hex := p.acceptRun(hexDigits, 2<<i)
		n, _ := strconv.ParseUint(hex, 16, 32) // it fails only if hex is empty
		if len(hex) < 2<<i || n > utf8.MaxRune {
			p.fail(`\%c needs the number of a character, in %d hex digits`, r, 2<<i)
			return 0
		}
		return rune(n)
	}
	switch {
	case r == endOfPattern:
		p.fail("it ends in a backslash")
	case r == 'N':
		p.fail(`\N{NAME} is not supported; write the character itself, or \uXXXX`)
	case isLetter(r) || isDigit(r):
		p.fail(`there is no escape \%c`, r)
	}
	return r
}

// class reads what follows a [.
func (p *parser) class() (s set) {
	negated := p.accept("^")
	for first := true; first || !p.accept("]"); first = false {
		if p.rest == "" {
			p.fail("a [ is not closed")
			return nil
		}
		start := p.rest
		lo, category := p.member()
		hi := lo
		if p.rest != "-" && !strings.HasPrefix(p.rest, "-]") && p.accept("-") {
			var other set
			if hi, other = p.member(); category != nil || other != nil || hi < lo {
				p.fail("%s is not a range", strings.TrimSuffix(start, p.rest))
			}
		}
		if category == nil {
			category = p.cased(lo, hi)
		}
		s = append(s, category...)
	}
	if negated {
		return s.complement()
	}
	return s
}

// member reads one character of a class, or a category such as \d.
func (p *parser) member() (rune, set) {
	if !p.accept(`\`) {
		return p.next(), nil
	}
	if letter := p.acceptRun(categories, 1); letter != "" {
		return 0, p.category(rune(letter[0]))
	}
	return p.escapedChar(), nil
}
