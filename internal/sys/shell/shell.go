// Package shell makes shell text strict: every statement must succeed, and not only those
// that -e looks at. The real shell runs the text, with probes inserted that move no line.
// A [Driver] does the same for a lasting shell, which runs one text after another.
// A probe that sees a failure writes a note to a file, from which [Script.Explain] tells what failed.
package shell

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Default is the shell that runs text unless another is chosen.
const Default = "/bin/sh"

// A Kind is a way in which plain -e lets a failure pass.
type Kind int

// The kinds of site.
const (
	Stage        Kind = iota // a stage of a pipeline, other than the last
	Negation                 // the command after !
	Operand                  // a command to the left of &&
	Substitution             // a command whose output becomes an argument
	Code                     // a command whose output is run, as in eval "$(tool init)"
	Statement                // in a lasting shell, a command that -e would stop at
)

// A Site is a command whose failure plain -e would hide.
type Site struct {
	Kind        Kind
	Start, End  int  // byte offsets in the text
	ReaderQuits bool // the next stage may exit before it has read everything
}

// A Script is shell text, with what it takes to run it strictly.
type Script struct {
	Text  string
	Sites []Site // none if plain -e is strict enough
	// EndsShell says, for a lasting shell, that the last statement is exit, or exec with a program.
	EndsShell bool

	dialect syntax.LangVariant
	probed  string
	inline  bool // probed is whole lines of the shell's script
}

// A SyntaxError says that text cannot be made strict, as it does not parse.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return "the shell text does not parse: " + e.Message }

// Parse prepares text for the shell at the given path or name. Its error is a *SyntaxError.
func Parse(text, shell string) (*Script, error) {
	s := &Script{Text: text, dialect: dialectOf(shell)}
	if !strings.ContainsAny(text, "|!`(") && !strings.Contains(text, "&&") {
		return s, nil
	}
	file, err := s.parseLeniently()
	if err != nil {
		return nil, syntaxError(err)
	}
	s.Sites, s.probed = insertProbes(text, file, s.dialect == syntax.LangBash, false)
	return s, nil
}

func (s *Script) parseLeniently() (*syntax.File, error) {
	file, err := s.parse(s.dialect)
	if err != nil && s.dialect == syntax.LangPOSIX { // /bin/sh may be bash; if not, it will object itself
		if extended, bashErr := s.parse(syntax.LangBash); bashErr == nil {
			file, err = extended, nil
		}
	}
	return file, err
}

func (s *Script) parse(dialect syntax.LangVariant) (*syntax.File, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	syntax.Variant(dialect)(parser)
	return parser.Parse(strings.NewReader(s.Text), "")
}

// parsers are reused, as a new one costs more than a short command's parsing.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func dialectOf(shell string) syntax.LangVariant {
	switch name := filepath.Base(shell); {
	case strings.HasPrefix(name, "bash"):
		return syntax.LangBash
	case strings.HasPrefix(name, "zsh"):
		return syntax.LangZsh
	case strings.HasSuffix(name, "ksh"):
		return syntax.LangMirBSDKorn
	}
	return syntax.LangPOSIX
}

func syntaxError(err error) *SyntaxError {
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return &SyntaxError{Offset: int(parse.Pos.Offset()), Message: parse.Text}
	}
	if lang, ok := errors.AsType[syntax.LangError](err); ok {
		return &SyntaxError{Offset: int(lang.Pos.Offset()), Message: "this shell has no " + lang.Feature}
	}
	return &SyntaxError{Message: err.Error()}
}

// Strict returns the text to give to the shell, under -e. The probes write to the
// file notes, and to files named like it with a suffix; none of them may exist.
func (s *Script) Strict(notes string) string {
	if len(s.Sites) == 0 && (s.dialect != syntax.LangBash || !strings.Contains(s.Text, "$(")) {
		return s.Text
	}
	probes := prelude
	if s.dialect == syntax.LangBash { // which alone turns -e off inside $(...)
		probes = "shopt -s inherit_errexit 2>/dev/null || :; " + laxProbe + probes
	}
	return adapt(probes, s.dialect, notes) + s.probed
}

// adapt fits the definitions of probes to a shell, and to the file of their notes.
func adapt(probes string, dialect syntax.LangVariant, notes string) string {
	if dialect == syntax.LangZsh { // which runs an EXIT trap when its function returns, and may refuse >> a new file
		probes = strings.NewReplacer("trap ", "setopt local_options posix_traps; trap ", ">>", ">>|").Replace(probes)
	}
	return strings.ReplaceAll(probes, "NOTES", Quote(notes))
}

// Quote makes text one word in every shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// prelude defines the probes, on the script's first line. Each takes a site's number and a
// status. Those that run when nothing fails set no variable, and take $_ last to preserve it.
//
// _sc_stop relies on -e itself: where the shell ignores that, as in a function that is called
// as a condition, the script goes on with the status that it would have had.
const prelude = commonProbes +
	`_sc_stop() { echo "stopped $1 $2" >>NOTES; _sc_is "$2"; echo "resumed $1 $2" >>NOTES; return "${3-$2}"; }; `

const laxProbe = `_sc_lax() { set +e; return "$1"; }; `

const commonProbes = `_sc_is() { return "$1"; }; ` +
	`_sc_note() { [ "$2" = 0 ] || [ "$2" = 141 ] || { echo "$2" >|NOTES."$1"; echo "failed $1 $2" >>NOTES; }; ` +
	`return "$2"; }; ` +
	`_sc_watch() { [ ! -s NOTES."$1" ] || : >|NOTES."$1"; ` +
	`trap "{ _sc_note $1 \"\$?\" || :; } 2>/dev/null" EXIT; return "$2"; }; ` +
	`_sc_held() { [ "$2" = 0 ] && [ ! -s NOTES."$1" ] && return; _sc_plain=$2; return 1; }; ` +
	`_sc_stage() { [ -s NOTES."$1" ] || return "$_sc_plain"; IFS= read -r _sc_status <NOTES."$1"; : >|NOTES."$1"; ` +
	`_sc_stop "$1" "$_sc_status" "$_sc_plain"; }; `
