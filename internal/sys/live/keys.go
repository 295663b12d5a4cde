package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	vtansi "github.com/charmbracelet/x/ansi"

	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Key is what xterm sends for a key.
type Key struct {
	normal      string
	application string // in application cursor mode, if that differs
}

// The modifiers, as the bits that xterm gives them.
const (
	shift = 1 << iota
	alt
	ctrl
)

var namedKeys = [...]struct{ name, sends string }{
	{"enter", "\r"}, {"tab", "\t"}, {"escape", "\x1b"}, {"esc", "\x1b"}, {"backspace", "\x7f"}, {"space", " "},
	{"up", "\x1b[A"}, {"down", "\x1b[B"}, {"right", "\x1b[C"}, {"left", "\x1b[D"},
	{"home", "\x1b[H"}, {"end", "\x1b[F"},
	{"insert", "\x1b[2~"}, {"delete", "\x1b[3~"}, {"pageup", "\x1b[5~"}, {"pagedown", "\x1b[6~"},
	{"f1", "\x1bOP"}, {"f2", "\x1bOQ"}, {"f3", "\x1bOR"}, {"f4", "\x1bOS"}, {"f5", "\x1b[15~"}, {"f6", "\x1b[17~"},
	{"f7", "\x1b[18~"}, {"f8", "\x1b[19~"}, {"f9", "\x1b[20~"}, {"f10", "\x1b[21~"}, {"f11", "\x1b[23~"},
	{"f12", "\x1b[24~"},
}

// ParseKey reads a key's name or one character, after any of "ctrl-", "alt-" and "shift-".
func ParseKey(name string) (Key, error) {
	base, modifiers := name, 0
	for {
		prefix, rest, _ := strings.Cut(base, "-")
		bit := map[string]int{"shift": shift, "alt": alt, "ctrl": ctrl}[prefix]
		if bit == 0 || rest == "" {
			break
		}
		base, modifiers = rest, modifiers|bit
	}
	sends := ""
	if utf8.RuneCountInString(base) == 1 {
		sends = base
	}
	for _, key := range namedKeys {
		if key.name == base {
			sends = key.sends
		}
	}
	switch {
	case sends == "":
		return Key{}, unknownKey(name)
	case len(sends) > 1 && sends[0] == '\x1b':
		return functionKey(sends, modifiers), nil
	}
	if sends = modified(sends, modifiers); sends == "" {
		return Key{}, fmt.Errorf("a terminal has no code for %q; use send() for a program's own codes", name)
	}
	return Key{normal: sends}, nil
}

func unknownKey(name string) error {
	var names []string
	for _, prefix := range []string{"", "ctrl-", "alt-", "shift-"} {
		for _, key := range namedKeys {
			names = append(names, prefix+key.name)
		}
		for c := 'a'; c <= 'z' && prefix != ""; c++ {
			names = append(names, prefix+string(c))
		}
	}
	usual := strings.NewReplacer("^", "ctrl-", "+", "-", "control", "ctrl", "return", "enter", "pgup", "pageup",
		"pgdn", "pagedown").Replace(strings.ToLower(name))
	if slices.Contains(names, usual) {
		return fmt.Errorf("no key is named %q; did you mean %s?", name, usual)
	}
	return fmt.Errorf("no key is named %q%s", name, cmp.Or(suggest.Hint(usual, names),
		`; use send() to type text, and see "starcheck doc p.press" for the names`))
}

// functionKey adds modifiers to a key that sends an escape sequence.
func functionKey(sends string, modifiers int) Key {
	number, final := sends[2:len(sends)-1], sends[len(sends)-1:]
	switch {
	case modifiers != 0:
		return Key{normal: fmt.Sprintf("\x1b[%s;%d%s", cmp.Or(number, "1"), modifiers+1, final)}
	case number == "":
		return Key{normal: sends, application: "\x1bO" + final}
	}
	return Key{normal: sends}
}

// modified adds modifiers to a character. It returns "" if a terminal cannot send them.
func modified(char string, modifiers int) string {
	r, _ := utf8.DecodeRuneInString(char)
	switch held := modifiers &^ alt; {
	case held == 0:
	case held == shift && r == '\t':
		char = "\x1b[Z"
	case held == shift && unicode.IsLetter(r):
		char = strings.ToUpper(char)
	case held == ctrl && (r == ' ' || r >= '@' && r <= '_' || r >= 'a' && r <= 'z'):
		char = string(r & 0x1f)
	case held == ctrl && r == '/':
		char = "\x1f"
	case held == ctrl && r == '\x7f':
		char = "\b"
	default:
		return ""
	}
	if modifiers&alt != 0 {
		return "\x1b" + char
	}
	return char
}

// Encode returns what the terminal sends for key, in the mode that the output so far has set.
func (s *Screen) Encode(ctx context.Context, key Key) (string, error) {
	text := key.normal
	if key.application == "" {
		return text, nil
	}
	err := s.look(ctx, false, func() {
		if s.modes[vtansi.ModeCursorKeys] {
			text = key.application
		}
	})
	return text, err
}
