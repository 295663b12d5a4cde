package filecheck

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// A format says how a number is written. The zero value is no format.
type format struct {
	verb      byte // u, d, x or X
	prefixed  bool // with 0x
	precision uint8
}

func readFormat(text string) (f format, err error) {
	if text = strings.Trim(text, " \t"); !consume(&text, "%") {
		return f, errors.New("a format such as %x must come before the comma")
	}
	f.prefixed = consume(&text, "#")
	if consume(&text, ".") {
		digits := leading(text, isDigit)
		precision, err := strconv.ParseUint(text[:digits], 10, 8)
		if err != nil {
			return f, errors.New("a format's precision must be a number up to 255")
		}
		f.precision, text = uint8(precision), text[digits:]
	}
	if len(text) > 1 || strings.Trim(text, "udxX") != "" {
		return f, fmt.Errorf("a format ends in u, d, x or X, not %q", text)
	} else if text != "" {
		f.verb = text[0]
	}
	if f.prefixed && f.base() != 16 {
		return f, errors.New("# goes only with the formats x and X")
	}
	return f, nil
}

func (f format) String() string {
	text := "%"
	if f.prefixed {
		text += "#"
	}
	if f.precision > 0 {
		text += "." + strconv.Itoa(int(f.precision))
	}
	return text + string(f.verb)
}

func (f format) base() int {
	if f.verb == 'x' || f.verb == 'X' {
		return 16
	}
	return 10
}

// regex matches any number in the format.
func (f format) regex() string {
	lead, letters := "", ""
	switch f.verb {
	case 'd':
		lead = "-?"
	case 'x':
		letters = "a-f"
	case 'X':
		letters = "A-F"
	}
	if f.prefixed {
		lead = "0x"
	}
	digit := "[0-9" + letters + "]"
	if f.precision == 0 {
		return lead + digit + "+"
	}
	return fmt.Sprintf("%s([1-9%s]%s*)?%[3]s{%d}", lead, letters, digit, f.precision)
}

func (f format) write(n *big.Int) (string, error) {
	if n.Sign() < 0 && f.verb != 'd' {
		return "", fmt.Errorf("%v is negative, which the format %v cannot write; use %%d", n, f)
	}
	verb := "%.*d"
	if f.base() == 16 {
		verb = "%.*" + string(f.verb)
	}
	if f.prefixed {
		verb = "0x" + verb
	}
	return fmt.Sprintf(verb, max(int(f.precision), 1), n), nil
}

// read parses text, which has matched the format.
func (f format) read(text string) *big.Int {
	if f.prefixed {
		text = text[len("0x"):]
	}
	n, _ := new(big.Int).SetString(text, f.base())
	return n
}
