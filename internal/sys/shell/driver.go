package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Driver writes the input of a lasting shell, which runs one command after another and answers
// through [Pipes]. What it adds is quoted against aliases, and names built-ins past any function.
type Driver struct {
	Shell string // its path or name
	Stem  string // the path that those of its pipes and files start with
	Merge bool   // stderr goes into stdout from the start

	// Inline has the shell read commands as lines of its script, and not through eval. Its error
	// messages then count lines as if one line stood before each command, a syntax error that only
	// the shell sees ends it, and bash expands no aliases. No command can be strict.
	Inline bool
}

// builtin is the word that makes the next one a built-in. In POSIX shells it also keeps an error
// in eval from ending the shell.
func (d Driver) builtin() string {
	if dialectOf(d.Shell) == syntax.LangZsh {
		return `\builtin `
	}
	return `\command `
}

// Notes is the file for [Script.Explain].
func (d Driver) Notes() string { return d.Stem + ".notes" }

// Greeting returns the shell's first line, which it answers as it does a command.
func (d Driver) Greeting() string {
	stderr := Quote(pipePath(d.Stem, stderrPipe))
	if d.Merge {
		stderr = "&1"
	}
	line := "exec >" + Quote(pipePath(d.Stem, stdoutPipe)) + " 2>" + stderr + "; "
	if !d.Inline {
		b := d.builtin()
		probes := strings.NewReplacer("echo ", b+"echo ", "[ ", b+"[ ", "read ", b+"read ").Replace(lastingPrelude)
		line += `case ${BASH_VERSION-} in ?*) shopt -s expand_aliases; esac; ` +
			adapt(probes, dialectOf(d.Shell), d.Notes())
	}
	return line + d.answer()
}

// answer reports the status. It turns tracing off until the next command, and leaves $? at 0.
func (d Driver) answer() string {
	b := d.builtin()
	return `{ ` + b + `printf '%s %s\n' "${_sc_failed-$?}" "$-" >|` + Quote(pipePath(d.Stem, statusPipe)) + `; ` +
		b + `set +xv; ` + b + "unset _sc_failed _sc_once; } 2>/dev/null\n"
}

// Prepare readies a command's text. If strict, it stops at the first of its own statements
// that fails, and does so without -e, which would end the shell. The error is a *SyntaxError.
func (d Driver) Prepare(text string, strict bool) (*Script, error) {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, &SyntaxError{Offset: i, Message: "it holds a NUL byte"}
	}
	s := &Script{Text: text, dialect: dialectOf(d.Shell), probed: text}
	file, err := s.parseLeniently()
	switch {
	case err != nil && strict:
		return nil, syntaxError(err)
	case err != nil: // the shell will judge it
		return s, nil
	case d.Inline && !strings.HasSuffix(strings.TrimSuffix(text, "\n"), `\`):
		s.probed, s.inline = withoutInput(text, file), true
	case strict:
		s.Sites, s.probed = insertProbes(text, file, s.dialect == syntax.LangBash, true)
	}
	if n := len(file.Stmts); n > 0 {
		last := file.Stmts[n-1]
		s.EndsShell = commandName(last) == "exit" ||
			commandName(last) == "exec" && len(last.Cmd.(*syntax.CallExpr).Args) > 1
	}
	return s, nil
}

// withoutInput gives each statement of text empty input, and moves no line.
func withoutInput(text string, file *syntax.File) string {
	p := &prober{text: text}
	for _, s := range file.Stmts {
		p.insert(start(s), "{ ")
		if s.Background && !s.Disown {
			p.insert(int(s.Semicolon.Offset())+len("&"), " } </dev/null;")
		} else {
			p.insert(end(s), "; } </dev/null")
		}
	}
	return p.probed()
}

// Command returns the lines that run s. options are those of the previous [Reply].
func (d Driver) Command(s *Script, options string, merge bool) string {
	text := s.probed
	for _, tracing := range "vx" {
		if strings.ContainsRune(options, tracing) {
			text = fmt.Sprintf("{ %sset -%c; } 2>/dev/null; %s", d.builtin(), tracing, text)
		}
	}
	if d.Inline {
		text = strings.TrimSuffix(text, "\n")
	}
	// The answer has its own line, since after some errors bash drops the rest of one.
	if s.inline {
		return text + "\n" + d.answer()
	}
	text = d.builtin() + "eval " + Quote(text) + " </dev/null"
	if merge {
		text += " 2>&1"
	}
	if len(s.Sites) > 0 {
		text = d.breakable(text)
	}
	// After an unfinished text in eval, bash 5.2 takes the next word for no keyword, unless a blank line comes first.
	return text + "\n\n" + d.answer()
}

// breakable puts command in the loop that a failed check breaks out of. Any other break out of it is an error.
func (d Driver) breakable(command string) string {
	return fmt.Sprintf(`for _sc_once in 1; do %s; { _sc_failed=$?; } 2>/dev/null; done; `+
		`{ case ${_sc_failed-} in '') _sc_failed=2; `+
		`%secho 'break or continue outside a loop' >|%s; esac; } 2>/dev/null`,
		command, d.builtin(), Quote(pipePath(d.Stem, d.errorPipe())))
}

// lastingPrelude is prelude for a shell without -e, where _sc_check follows each command that -e would look at.
const lastingPrelude = commonProbes + laxProbe +
	`_sc_stop() { echo "stopped $1 $2" >>NOTES; return "$2"; }; ` +
	`_sc_check() { [ "$2" = 0 ] && return; echo "ended $1 $2" >>NOTES; _sc_failed=$2; return 1; }; ` +
	`_sc_leave() { [ "${BASH_SUBSHELL-${ZSH_SUBSHELL-1}}" = 0 ] || exit "$_sc_failed"; }; `
