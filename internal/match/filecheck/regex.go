package filecheck

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// FileCheck's regular expressions are POSIX extended ones over bytes, with
// back-references and POSIX's choice of groups. Go's regexp has none of the three.
// Jumps in the code are relative, so a pattern's code is that of its parts, joined.

type opcode uint8

const (
	opSet     opcode = iota // take a byte of set
	opByte                  // take the byte b, or arg: its other case
	opFork                  // go on, or else jump by arg
	opJump                  // jump by arg
	opEnter                 // start an iteration of a loop
	opLoop                  // jump back by arg to the opEnter, or else go on
	opChoice                // the next arg instructions can match texts of several lengths
	opOpen                  // start group arg
	opClose                 // end group arg
	opBackref               // take the text of group arg again
	opAssert                // be at the edge b: one of ^ $ < >
)

type instruction struct {
	op  opcode
	b   byte
	arg int32
	set *byteSet
}

type code = []instruction

// A fragment is one compiled regular expression.
type fragment struct {
	code       code
	groups     int
	multiline  bool // it may match a newline
	hasBackref bool // it has a back-reference
}

const (
	maxCount = 255     // in {n,m}, as in POSIX
	maxCode  = 200_000 // nested counts multiply
	maxDepth = 1000
)

var errTooLarge = errors.New("it is past the limit of 200,000 steps with its counts written out")

type regexReader struct {
	fragment
	rest string
	fold bool
	open []int // the groups that have not ended
}

// compile compiles a regular expression. An empty one has no code.
func compile(text string, fold bool) (*fragment, error) {
	r := &regexReader{rest: text, fold: fold}
	var err error
	if text != "" {
		r.code, err = r.alternatives()
	}
	return &r.fragment, err
}

func (r *regexReader) alternatives() (code, error) {
	var branches []code
	size := 0
	for more := true; more; more = consume(&r.rest, "|") {
		var branch code
		before := len(r.rest)
		for r.rest != "" && r.rest[0] != '|' && (r.rest[0] != ')' || len(r.open) == 0) {
			piece, err := r.piece()
			if size += len(piece); err != nil {
				return nil, err
			} else if size > maxCode {
				return nil, errTooLarge
			}
			branch = append(branch, piece...)
		}
		if len(r.rest) == before {
			return nil, errors.New("an alternative is empty")
		}
		branches = append(branches, branch)
	}
	return oneOf(branches...), nil
}

func oneOf(branches ...code) code {
	if len(branches) == 1 {
		return branches[0]
	}
	size := 2 * (len(branches) - 1)
	for _, branch := range branches {
		size += len(branch)
	}
	out := code{{op: opChoice, arg: int32(size)}}
	for _, branch := range branches[:len(branches)-1] {
		out = append(append(out, instruction{op: opFork, arg: int32(len(branch) + 2)}), branch...)
		out = append(out, instruction{op: opJump, arg: int32(size + 1 - len(out))})
	}
	return append(out, branches[len(branches)-1]...)
}

// repeated returns the code for c repeated from least to most times. A negative most means no bound.
func repeated(c code, least, most int) code {
	switch {
	case most == 0:
		return nil
	case least == 0:
		return oneOf(repeated(c, 1, most), nil)
	case most < 0:
		n := int32(len(c))
		loop := slices.Concat(code{{op: opChoice, arg: n + 2}, {op: opEnter}}, c, code{{op: opLoop, arg: -n - 1}})
		return append(slices.Repeat(c, least-1), loop...)
	}
	return slices.Concat(slices.Repeat(c, least-1), slices.Repeat(oneOf(c, nil), most-least), c)
}

func (r *regexReader) atRepetition() bool {
	return r.rest != "" && strings.IndexByte("*+?", r.rest[0]) >= 0 ||
		len(r.rest) > 1 && r.rest[0] == '{' && isDigit(r.rest[1])
}

// piece reads an atom and how often it repeats.
func (r *regexReader) piece() (code, error) {
	if r.atRepetition() {
		return nil, fmt.Errorf("%c has nothing to repeat; POSIX has no (?...) and no lazy repetition", r.rest[0])
	}
	caret := r.rest[0] == '^'
	atom, err := r.atom()
	if err != nil || caret || !r.atRepetition() {
		return atom, err
	}
	least, most := 0, -1
	switch {
	case consume(&r.rest, "*"):
	case consume(&r.rest, "+"):
		least = 1
	case consume(&r.rest, "?"):
		most = 1
	case consume(&r.rest, "{"):
		least = r.count()
		if most = least; consume(&r.rest, ",") {
			most = r.count()
		}
		if !consume(&r.rest, "}") {
			return nil, errors.New("a count has no closing }; as the first }} ends the expression, write {{(a{2})}}")
		}
		if max(least, most) > maxCount || most >= 0 && most < least {
			return nil, errors.New("counts must be in order, and at most 255")
		}
	}
	if len(atom)*max(least, most) > maxCode {
		return nil, errTooLarge
	}
	return repeated(atom, least, most), nil
}

// count reads a repetition count, or returns -1 if there are no digits.
func (r *regexReader) count() int {
	digits := r.rest[:leading(r.rest, isDigit)]
	if r.rest = r.rest[len(digits):]; digits == "" {
		return -1
	}
	n, _ := strconv.Atoi(digits) // the largest int if it is out of range
	return n
}

func (r *regexReader) takeByte() byte {
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

func (r *regexReader) atom() (code, error) {
	b := r.takeByte()
	switch b {
	case '(':
		return r.group()
	case ')':
		return nil, errors.New("a ) closes nothing")
	case '^', '$':
		return code{{op: opAssert, b: b}}, nil
	case '.':
		return r.take(new(byteSet).inverse()), nil
	case '[':
		return r.bracket()
	case '\\':
		if r.rest == "" {
			return nil, errors.New("it ends in a backslash")
		}
		if b = r.takeByte(); '1' <= b && b <= '9' {
			group := int(b - '0')
			if group > r.groups || slices.Contains(r.open, group) {
				return nil, fmt.Errorf(`\%d refers to no group that has ended`, group)
			}
			r.hasBackref = true
			return code{{op: opBackref, arg: int32(group)}}, nil
		}
	}
	r.multiline = r.multiline || b == '\n'
	return code{byteInstruction(b, r.fold)}, nil
}

func byteInstruction(b byte, fold bool) instruction {
	if fold && isLetter(b) {
		return instruction{op: opByte, b: b, arg: int32(b ^ 0x20)}
	}
	return instruction{op: opByte, b: b, arg: int32(b)}
}

func (r *regexReader) take(set *byteSet) code {
	r.multiline = r.multiline || set['\n']
	return code{{op: opSet, set: set}}
}

func (r *regexReader) group() (inner code, err error) {
	r.groups++
	n := r.groups
	if r.open = append(r.open, n); len(r.open) > maxDepth {
		return nil, fmt.Errorf("groups are nested past the limit of %d", maxDepth)
	}
	if r.rest != "" && r.rest[0] != ')' {
		if inner, err = r.alternatives(); err != nil {
			return nil, err
		}
	}
	if r.open = r.open[:len(r.open)-1]; !consume(&r.rest, ")") {
		return nil, errors.New("a ( is not closed")
	}
	return slices.Concat(code{{op: opOpen, arg: int32(n)}}, inner, code{{op: opClose, arg: int32(n)}}), nil
}
