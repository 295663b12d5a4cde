package littlecheck

import (
	"errors"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

func isNameChar(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

var variable = lazy.Regexp(`%(%|[\w-]+)`)

// substitute replaces each %NAME by the value of the longest key that NAME starts
// with, and the rest of NAME, as one quoted word. Without a key, only the % goes.
func substitute(command string, values map[string]string) string {
	return variable().ReplaceAllStringFunc(command, func(found string) string {
		name, longest := found[1:], ""
		for key := range values {
			if len(key) > len(longest) && strings.HasPrefix(name, key) {
				longest = key
			}
		}
		if longest == "" {
			return name
		}
		return quote(values[longest] + name[len(longest):])
	})
}

// quote quotes a word exactly as Python's shlex.quote does. The exact form matters, since files put substitutions
// inside quotes of their own.
func quote(word string) string {
	unsafe := func(r rune) bool { return !isNameChar(r) && !strings.ContainsRune("@%+=:,./", r) }
	if word != "" && !strings.ContainsFunc(word, unsafe) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// words splits a command as Python's shlex.split does: it knows quotes and
// backslashes, and nothing else of the shell. There is at least one word.
func words(command string) (list []string, err error) {
	var word []rune
	var open rune
	var begun, escaped bool
	for _, r := range command {
		switch {
		case escaped:
			if open != 0 && r != '"' && r != '\\' {
				word = append(word, '\\')
			}
			word, escaped = append(word, r), false
		case r == '\\' && open != '\'':
			escaped, begun = true, true
		case open != 0 && r == open:
			open = 0
		case open == 0 && (r == '\'' || r == '"'):
			open, begun = r, true
		case open != 0 || !strings.ContainsRune(" \t\r\n", r):
			word, begun = append(word, r), true
		case begun:
			list, word, begun = append(list, string(word)), word[:0], false
		}
	}
	switch {
	case open != 0:
		return nil, errors.New("the command has a " + string(open) + " that is not closed")
	case escaped:
		return nil, errors.New("the command ends in a backslash, but cannot go on to the next line")
	case begun:
		return append(list, string(word)), nil
	case len(list) == 0:
		return nil, errors.New("the command is empty")
	}
	return list, nil
}

// program returns the first word of a command that does not set a variable, or "".
func program(command string) string {
	list, _ := words(command) // if quotes in a substitution undo the command's, the shell has said so
	for _, word := range list {
		name, _, assigns := strings.Cut(word, "=")
		if !assigns || name == "" ||
			strings.ContainsFunc(name, func(r rune) bool { return r == '-' || !isNameChar(r) }) {
			return word
		}
	}
	return ""
}

// crashName returns the signal with which a command crashed, or "". Some shells outlive the program and exit with
// 128+N. The shell's message tells that from a program's own "exit 139", unless stderr is redirected.
func crashName(done *event.Command) string {
	signal, crashed := crash.Signal(done.Status)
	if crashed && (done.Signal != "" || strings.Contains(done.Text, "2>") ||
		strings.Contains(strings.ToLower(done.Stderr), signal.String())) {
		return proc.SignalName(signal)
	}
	return ""
}
