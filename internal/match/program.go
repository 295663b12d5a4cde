package match

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

// A program is a run of pieces as one regular expression.
type program struct {
	source     string
	groups     map[string]int // the group of each capture
	backrefs   map[int]piece  // by group: the empty groups that stand for back-references
	count      int            // of groups
	contextual bool
	rawBytes   bool

	re      *regexp.Regexp
	resumed *regexp.Regexp // for a program with assertions: one rune of context, then re as group 1
	prog    *syntax.Prog   // in place of both, if there are back-references
}

// assemble joins pieces, whose refs must all be to captures among them.
func assemble(pieces []piece) *program {
	p := &program{groups: map[string]int{}}
	var source strings.Builder
	for _, next := range pieces {
		if next.capture != "" {
			p.count++
			p.groups[next.capture] = p.count
			source.WriteByte('(')
		}
		switch {
		case next.ref != "":
			if p.backrefs == nil {
				p.backrefs = map[int]piece{}
			}
			p.count++
			p.backrefs[p.count] = next
			source.WriteString("()")
		case next.expr != nil:
			p.count += next.expr.groups
			p.contextual = p.contextual || next.expr.contextual
			p.rawBytes = p.rawBytes || next.expr.rawBytes
			source.WriteString(next.expr.source)
		default:
			quoted, rawBytes := quote(next.text)
			p.rawBytes = p.rawBytes || rawBytes
			source.WriteString(quoted)
		}
		if next.capture != "" {
			source.WriteByte(')')
		}
	}
	p.source = source.String()
	return p
}

// compile readies the program to match a whole text, or a part of one.
func (p *program) compile(l *Library, whole bool) (err error) {
	source := p.source
	if whole {
		source = `\A` + source + `\z`
	}
	if p.backrefs != nil {
		var tree *syntax.Regexp
		if tree, err = syntax.Parse(source, syntax.Perl); err == nil {
			p.prog, err = syntax.Compile(tree.Simplify())
		}
	} else if p.re, err = l.Regexp(source); err == nil && p.contextual && !whole {
		p.resumed, err = l.Regexp(`(?s:.)(` + source + `)`)
	}
	if err != nil {
		return explainSyntax(err)
	}
	return nil
}

// find returns the bounds of the first match at or after from, and of its groups, or nil. The program must have no
// back-references.
func (p *program) find(text string, from int) []int {
	re := p.re
	resume := from > 0 && p.contextual
	if resume {
		// Assertions tell only ASCII characters apart, so one byte is context enough.
		re, from = p.resumed, from-1
	}
	var bounds []int
	if p.rawBytes {
		bounds = re.FindReaderSubmatchIndex(&byteReader{text[from:]})
	} else {
		bounds = re.FindStringSubmatchIndex(text[from:])
	}
	if resume && bounds != nil {
		bounds = bounds[2:]
	}
	for i := range bounds {
		bounds[i] += from
	}
	return bounds
}

// store copies the captures of a match into values.
func (p *program) store(values map[string]string, text string, bounds []int) {
	for name, group := range p.groups {
		values[name] = text[bounds[2*group]:bounds[2*group+1]]
	}
}

// after returns where to look for the match that follows bounds; it may be past the end.
func after(text string, bounds []int) int {
	if bounds[1] > bounds[0] {
		return bounds[1]
	}
	_, size := decodeRune(text[bounds[1]:])
	return bounds[1] + max(size, 1)
}
