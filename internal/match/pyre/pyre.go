// Package pyre matches single lines against Python's regular expressions.
//
// A pattern is parsed by Python's rules and respelt in the syntax that Go's
// regexp and regexp2 share, with every class and flag spelt out. Go's regexp runs
// it unless it needs backtracking.
package pyre

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

const (
	// timeout bounds one backtracking match. regexp2's clock, a goroutine, runs
	// for a second longer than this after the last one.
	timeout = 2 * time.Second
	// maxStack bounds its memory, in words.
	maxStack = 1 << 24
)

// Needs says what a pattern depends on, other than the text that it matches.
type Needs uint8

// The needs.
const (
	Before Needs = 1 << iota // the text before it, or that there is none
	After                    // the text after it, or that there is none
	Groups                   // the numbers or names of groups
)

// A Regexp is a valid pattern. It is safe for concurrent use.
type Regexp struct {
	Needs  Needs
	source string
	// Most lines are ASCII, and for them the classes are far smaller.
	ascii, unicode engine
}

// An engine holds a pattern as one of the two libraries has compiled it, which happens at first use.
type engine struct {
	once         sync.Once
	err          error
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// Parse checks a pattern as Python's re.compile does.
func Parse(source string) (*Regexp, error) {
	t, err := translate(source, utf8.RuneSelf-1)
	if err != nil {
		return nil, err
	}
	return &Regexp{Needs: t.needs, source: source}, nil
}

// FullMatch reports whether the whole of line matches. The line is valid UTF-8,
// and only its last byte may be a newline. An error says that there is no answer.
func (re *Regexp) FullMatch(line string) (bool, error) {
	e, highest := &re.ascii, rune(utf8.RuneSelf-1)
	if utf8.RuneCountInString(line) != len(line) {
		e, highest = &re.unicode, utf8.MaxRune
	}
	e.once.Do(func() { e.err = e.compile(re.source, highest) })
	if e.err != nil {
		return false, e.err
	} else if e.linear != nil {
		return e.linear.MatchString(line), nil
	}
	matched, err := e.backtracking.MatchString(line)
	if errors.Is(err, regexp2.ErrMatchTimeout) {
		err = fmt.Errorf("the pattern was still backtracking after %v", timeout)
	}
	return matched, err
}

func (e *engine) compile(source string, highest rune) (err error) {
	t, _ := translate(source, highest) // Parse has found it valid
	whole := `\A(?:` + t.text + `)\z`
	if !t.backtracks {
		// It refuses what is too large for it, such as a count over 1000.
		if e.linear, err = regexp.Compile(whole); err == nil {
			return nil
		}
	}
	if e.backtracking, err = regexp2.Compile(whole, regexp2.OptionMaxBacktrackingStackSize(maxStack)); err != nil {
		return err
	}
	e.backtracking.MatchTimeout = timeout
	return nil
}
