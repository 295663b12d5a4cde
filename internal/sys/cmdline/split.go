// Package cmdline turns command text into words and words into command text,
// by the rules of a POSIX shell.
package cmdline

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/shlex"
	"mvdan.cc/sh/v3/syntax"
)

// Split returns the words that a POSIX shell would make of text. Text that a
// shell would do more with than split and unquote is an error, as is text
// with no word.
func Split(text string) ([]string, error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("the command holds a NUL byte, which the system cannot pass to a program")
	}
	s := scanner{text: text}
	if err := s.scan(); err != nil {
		return nil, err
	}
	words, err := shlex.Split(s.out.String())
	if err != nil {
		return nil, fmt.Errorf("cannot split the command: %w", err)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	for i, word := range words {
		words[i] = runesToBytes(word)
	}
	return words, nil
}

// A scanner checks command text and rewrites it so that shlex reads it as a
// shell would. Left alone, shlex keeps line continuations, splits at CR, drops
// every backslash in double quotes and replaces invalid UTF-8.
type scanner struct {
	text string
	pos  int
	out  strings.Builder // each byte as the rune of the same number; see runesToBytes
}

func (s *scanner) scan() error {
	sawWord, sawNewline := false, false
	for s.more() {
		switch c := s.text[s.pos]; {
		case isBlank(c):
			sawNewline = sawNewline || sawWord && c == '\n'
			s.copyByte()
		case sawNewline:
			return errors.New("a shell would start another command after the newline, but run() uses no shell; " +
				"use sh() for several commands, end the line with a backslash to continue it, or pass a list of words")
		case c == '#':
			return needsShell(`"#" at the start of a word`, "a comment")
		case c == '~':
			return needsShell(`"~" at the start of a word`, "a home directory")
		default:
			start := s.pos
			if err := s.word(); err != nil {
				return err
			}
			if !sawWord {
				if name, ok := assignment(strings.ReplaceAll(s.text[start:s.pos], "\\\n", "")); ok {
					return fmt.Errorf("a shell would read the leading %q as setting a variable, "+
						"but run() uses no shell; "+
						"pass env={%q: ...}, use sh(), or pass a list of words", name+"=", name)
				}
			}
			sawWord = true
		}
	}
	return nil
}

// more skips line continuations and reports whether any text is left.
func (s *scanner) more() bool {
	for strings.HasPrefix(s.text[s.pos:], "\\\n") {
		s.pos += 2
	}
	return s.pos < len(s.text)
}

func (s *scanner) word() (err error) {
	for err == nil && s.more() && !isBlank(s.text[s.pos]) {
		switch c := s.text[s.pos]; c {
		case '\'':
			err = s.singleQuoted()
		case '"':
			err = s.doubleQuoted()
		case '\\':
			if s.pos+1 < len(s.text) { // a last backslash stands for itself
				s.pos++
			}
			s.copyEscaped()
		case '\r':
			s.copyEscaped()
		default:
			err = special(c)
			s.copyByte()
		}
	}
	return err
}

func (s *scanner) singleQuoted() error {
	length := strings.IndexByte(s.text[s.pos+1:], '\'')
	if length < 0 {
		return errors.New("the command has a single quote (') that is never closed; close it, or pass a list of words")
	}
	for range length + 2 {
		s.copyByte()
	}
	return nil
}

func (s *scanner) doubleQuoted() error {
	s.copyByte()
	for s.more() {
		switch c := s.text[s.pos]; c {
		case '"':
			s.copyByte()
			return nil
		case '$', '`':
			return special(c)
		case '\\':
			if s.pos+1 < len(s.text) && strings.IndexByte("$`\"\\", s.text[s.pos+1]) >= 0 {
				s.pos++
			}
			s.copyEscaped()
		default:
			s.copyByte()
		}
	}
	return errors.New(`the command has a double quote (") that is never closed; close it, or pass a list of words`)
}

func (s *scanner) copyByte() {
	s.out.WriteRune(rune(s.text[s.pos]))
	s.pos++
}

func (s *scanner) copyEscaped() {
	s.out.WriteByte('\\')
	s.copyByte()
}

// runesToBytes turns each rune back into the byte that copyByte made it from.
func runesToBytes(word string) string {
	raw := make([]byte, 0, len(word))
	for _, r := range word {
		raw = append(raw, byte(r))
	}
	return string(raw)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// special refuses a byte that means something to a shell, and is nil for others.
func special(c byte) error {
	var meaning string
	switch c {
	case '|':
		meaning = "a pipe"
	case '&':
		meaning = "a background job or a chain of commands"
	case ';':
		meaning = "the end of a command"
	case '<', '>':
		meaning = "a redirection"
	case '(', ')':
		meaning = "part of a subshell"
	case '*', '?':
		meaning = "a file name pattern"
	case '$':
		meaning = "an expansion"
	case '`':
		meaning = "a command substitution"
	default:
		return nil
	}
	return needsShell(fmt.Sprintf("%q", string(rune(c))), meaning)
}

func needsShell(what, meaning string) error {
	return fmt.Errorf("a shell would read %s as %s, but run() uses no shell; "+
		"use sh() for that, or keep it as text with single quotes or a list of words", what, meaning)
}

// assignment returns NAME if word begins with "NAME=".
func assignment(word string) (name string, ok bool) {
	name, _, ok = strings.Cut(word, "=")
	return name, ok && syntax.ValidName(name)
}
