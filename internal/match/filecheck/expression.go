package filecheck

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/suggest"
)

// An expression is a constant, a variable, or a function of two others.
type expression struct {
	constant    *big.Int
	name        string // of the variable or the function
	left, right *expression
}

func (e *expression) eval(vars variables) (*big.Int, error) {
	if e.left == nil {
		if value := cmp.Or(e.constant, vars.numbers[e.name]); value != nil {
			return value, nil
		}
		return nil, undefinedError(e.name)
	}
	a, leftErr := e.left.eval(vars)
	b, rightErr := e.right.eval(vars)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return nil, err
	}
	switch e.name {
	case "add":
		return new(big.Int).Add(a, b), nil
	case "sub":
		return new(big.Int).Sub(a, b), nil
	case "mul":
		return new(big.Int).Mul(a, b), nil
	case "div":
		if b.Sign() == 0 {
			return nil, errors.New("it divides by zero")
		}
		return new(big.Int).Quo(a, b), nil
	}
	if (e.name == "max") == (a.Cmp(b) > 0) {
		return a, nil
	}
	return b, nil
}

// readNumeric fills in part from what follows [[#, which is FORMAT,NAME:==EXPRESSION
// with every piece optional. Without an expression it returns the format's regex.
func (p *parser) readNumeric(part *part, text string, line int) (regex string, err error) {
	var given format
	if spec, rest, ok := strings.Cut(text, ","); ok && !strings.Contains(spec, "(") {
		if given, err = readFormat(spec); err != nil {
			return "", err
		}
		text = rest
	}
	name, rest, defines := strings.Cut(text, ":")
	if defines {
		text = rest
	}
	r := expressionReader{parser: p, rest: trimBlanks(text), line: line}
	if r.take("==") || r.rest != "" {
		if part.value, err = r.sum(); err != nil {
			return "", err
		}
		if r.rest != "" {
			return "", fmt.Errorf("expected + or - at %q; the other operations are functions, such as mul(A,B)", r.rest)
		}
	}

	switch {
	case given.verb != 0:
		part.format = given
	case len(r.formats) > 1:
		return "", fmt.Errorf("the operands have the formats %v and %v, so the expression needs its own", r.formats[0],
			r.formats[1])
	case len(r.formats) == 1:
		part.format = r.formats[0]
	default:
		part.format = format{verb: 'u', precision: given.precision}
	}
	if part.value == nil {
		regex = part.format.regex()
	}
	if defines {
		part.defines, part.isNumber = strings.Trim(name, " \t"), true
		err = p.declareNumber(part.defines, part.format, line)
	}
	return regex, err
}

// maxOperands bounds the depth to which an expression is read and evaluated.
const maxOperands = 10_000

type expressionReader struct {
	*parser
	rest     string // never starts with a blank
	line     int
	operands int
	formats  []format // the distinct ones of the variables read
}

func (r *expressionReader) take(token string) bool {
	found := consume(&r.rest, token)
	r.rest = trimBlanks(r.rest)
	return found
}

func (r *expressionReader) sum() (*expression, error) {
	e, err := r.operand()
	for err == nil {
		switch {
		case r.take("+"):
			e = &expression{name: "add", left: e}
		case r.take("-"):
			e = &expression{name: "sub", left: e}
		default:
			return e, nil
		}
		e.right, err = r.operand()
	}
	return nil, err
}

func (r *expressionReader) operand() (*expression, error) {
	if r.operands++; r.operands > maxOperands {
		return nil, fmt.Errorf("the expression is past the limit of %d operands", maxOperands)
	}
	if r.take("(") {
		e, err := r.sum()
		if err == nil && !r.take(")") {
			err = fmt.Errorf("expected +, - or ) at %q", r.rest)
		}
		return e, err
	}
	name := r.rest[:nameLength(r.rest)]
	if name == "" {
		return r.constant()
	}
	if r.take(name); r.take("(") {
		return r.call(name)
	}
	return r.variable(name)
}

func (r *expressionReader) call(name string) (e *expression, err error) {
	if functions := []string{"add", "div", "max", "min", "mul", "sub"}; !slices.Contains(functions, name) {
		return nil, fmt.Errorf("there is no function %s%s", name, suggest.Hint(name, functions))
	}
	argument := func(closer string) (*expression, error) {
		e, err := r.sum()
		if err == nil && !r.take(closer) {
			err = fmt.Errorf("%s takes two arguments: expected %q at %q", name, closer, r.rest)
		}
		return e, err
	}
	e = &expression{name: name}
	if e.left, err = argument(","); err == nil {
		e.right, err = argument(")")
	}
	return e, err
}

func (r *expressionReader) variable(name string) (*expression, error) {
	e, f := &expression{name: name}, format{verb: 'u'}
	switch known := r.numbers[name]; {
	case name == "@LINE" && r.line == 0:
		return nil, errors.New("@LINE has no value in an option")
	case name == "@LINE":
		e.constant = big.NewInt(int64(r.line))
	case name[0] == '@':
		return nil, fmt.Errorf("the only name with @ is @LINE, not %s", name)
	case known == nil:
		r.numbers[name] = &number{format: f}
	case known.line == r.line && r.line > 0:
		return nil, fmt.Errorf("the numeric variable %s cannot be used in the directive that defines it", name)
	default:
		f = known.format
	}
	if !slices.Contains(r.formats, f) {
		r.formats = append(r.formats, f)
	}
	return e, nil
}

// constant reads a decimal number, or one that starts with 0x, 0b, 0o or 0.
func (r *expressionReader) constant() (*expression, error) {
	text := r.rest
	consume(&text, "-")
	text = r.rest[:len(r.rest)-len(text)+leading(text, isName)]
	n, ok := new(big.Int).SetString(text, 0)
	if !ok || strings.Contains(text, "_") {
		return nil, fmt.Errorf("expected a number, a variable or a function at %q", r.rest)
	}
	r.take(text)
	return &expression{constant: n}, nil
}
