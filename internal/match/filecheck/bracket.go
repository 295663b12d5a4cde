package filecheck

import (
	"errors"
	"fmt"
	"strings"
)

type byteSet [256]bool

// inverse negates s in place. The result never holds the newline, which only a set that names it can match.
func (s *byteSet) inverse() *byteSet {
	for b := range s {
		s[b] = !s[b] && b != '\n'
	}
	return s
}

// classRanges gives a named class as pairs of first and last bytes, or "".
func classRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x01\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~",
		"punct": "!/:@[`{~", "space": "\t\r  ", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

var errOpenBracket = errors.New("a [ is not closed")

// bracket reads what follows a [.
func (r *regexReader) bracket() (code, error) {
	for _, edge := range []byte("<>") {
		if consume(&r.rest, "[:"+string(edge)+":]]") {
			return code{{op: opAssert, b: edge}}, nil
		}
	}
	set, negated := new(byteSet), consume(&r.rest, "^")
	set[']'] = consume(&r.rest, "]")
	set['-'] = !set[']'] && consume(&r.rest, "-")
	for !consume(&r.rest, "]") {
		if strings.HasPrefix(r.rest, "-]") {
			set[r.takeByte()] = true
			continue
		}
		ranges, err := r.bracketTerm()
		if err != nil {
			return nil, err
		}
		for ; ranges != ""; ranges = ranges[2:] {
			for b := int(int8(ranges[0])); b <= int(int8(ranges[1])); b++ {
				set[byte(b)] = true
			}
		}
	}
	for b := 'a'; r.fold && b <= 'z'; b++ {
		either := set[b] || set[b^0x20]
		set[b], set[b^0x20] = either, either
	}
	if negated {
		set.inverse()
	}
	return r.take(set), nil
}

// bracketTerm returns pairs of first and last bytes, ordered as signed ones.
func (r *regexReader) bracketTerm() (string, error) {
	switch {
	case consume(&r.rest, "-"):
		return "", errors.New("in brackets, a - must be first, last or in a range")
	case consume(&r.rest, "[:"):
		name, rest, closed := strings.Cut(r.rest, ":]")
		if r.rest = rest; !closed || classRanges(name) == "" {
			return "", fmt.Errorf("there is no class [:%s:]", name)
		}
		return classRanges(name), nil
	case consume(&r.rest, "[="):
		b, err := r.element("=]")
		return string([]byte{b, b}), err
	}
	first, err := r.bracketByte()
	last := first
	if err == nil && !strings.HasPrefix(r.rest, "-]") && consume(&r.rest, "-") {
		if last, err = r.bracketByte(); err == nil && int8(last) < int8(first) {
			err = errors.New("a range runs backwards")
		}
	}
	return string([]byte{first, last}), err
}

func (r *regexReader) bracketByte() (byte, error) {
	switch {
	case r.rest == "":
		return 0, errOpenBracket
	case consume(&r.rest, "[."):
		return r.element(".]")
	}
	return r.takeByte(), nil
}

func (r *regexReader) element(closer string) (byte, error) {
	name, rest, closed := strings.Cut(r.rest, closer)
	if r.rest = rest; !closed {
		return 0, errOpenBracket
	} else if len(name) != 1 {
		return 0, fmt.Errorf("named collating elements, such as %q, are not supported; write the character", name)
	}
	return name[0], nil
}
