package filecheck

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"strings"
)

// variables holds the values that are defined at one time. Numbers are never changed in place.
type variables struct {
	texts   map[string]string
	numbers map[string]*big.Int
}

func newVariables() variables { return variables{map[string]string{}, map[string]*big.Int{}} }

func (v variables) clone() variables { return variables{maps.Clone(v.texts), maps.Clone(v.numbers)} }

// dropLocals keeps only the variables whose names start with $, at the nth LABEL.
// FileCheck 19 drops numbers at the first one only, and files that pass rely on it.
func (v variables) dropLocals(nth int) {
	maps.DeleteFunc(v.texts, func(name, _ string) bool { return name[0] != '$' })
	if nth == 1 {
		maps.DeleteFunc(v.numbers, func(name string, _ *big.Int) bool { return name[0] != '$' })
	}
}

// An undefinedError names a variable that was used while it had no value.
type undefinedError string

func (e undefinedError) Error() string { return "the variable " + string(e) + " is not defined" }

// nameLength measures the variable's name that text starts with, with its $ or @.
func nameLength(text string) int {
	sigil := 0
	if text != "" && (text[0] == '$' || text[0] == '@') {
		sigil = 1
	}
	if n := leading(text[sigil:], isName); n > 0 && !isDigit(text[sigil]) {
		return sigil + n
	}
	return 0
}

func checkDefinable(name string) error {
	if name == "" || name[0] == '@' || nameLength(name) < len(name) {
		return fmt.Errorf("%q cannot be the name of a variable", name)
	}
	return nil
}

// A number records the format and the line of a numeric variable's first mention.
type number struct {
	format format
	line   int // of its definition, or 0 if a use or an option came first
}

func (p *parser) declareText(name string) error {
	if p.numbers[name] != nil {
		return fmt.Errorf("%s is already a numeric variable", name)
	}
	p.isText[name] = true
	return checkDefinable(name)
}

func (p *parser) declareNumber(name string, f format, line int) error {
	switch known := p.numbers[name]; {
	case p.isText[name]:
		return fmt.Errorf("%s is already a string variable", name)
	case known == nil:
		p.numbers[name] = &number{f, line}
	case known.format != f:
		return fmt.Errorf("%s had the format %v before, so it cannot have %v", name, known.format, f)
	}
	return checkDefinable(name)
}

func (p *parser) readDefines() error {
	for _, define := range p.options.Defines {
		if err := p.readDefine(define); err != nil {
			return fmt.Errorf("cannot define %s: %w", define, err)
		}
	}
	return nil
}

func (p *parser) readDefine(define string) error {
	name, text, ok := strings.Cut(define, "=")
	if !ok {
		return errors.New("it must be NAME=VALUE")
	}
	if !consume(&name, "#") {
		if _, given := p.defined.texts[name]; !given { // the first one wins
			p.defined.texts[name] = text
		}
		return p.declareText(name)
	}
	var part part
	if _, err := p.readNumeric(&part, name+":"+text, 0); err != nil {
		return err
	}
	if part.value == nil {
		return errors.New("a number must follow =")
	}
	value, err := part.value.eval(p.defined)
	p.defined.numbers[part.defines] = value
	return err
}
