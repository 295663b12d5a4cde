package crash

import (
	"regexp"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/text/ansi"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// A Report is what a runtime or a sanitizer wrote about a crash.
type Report struct {
	Kind     string // such as "a Go panic"
	Headline string // the line that says what went wrong
	Text     string // the output from the start of the report on
}

// anyStatus marks a report that counts however the program then exits.
const anyStatus = -1

// A signature recognises one kind of report. The first group of its pattern is the headline.
type signature struct {
	kind    string
	status  int    // the runtime's exit status after such a crash
	marker  string // text that every report holds, which is cheaper to look for than the pattern
	pattern func() *regexp.Regexp
}

func perLine(pattern string) func() *regexp.Regexp { return lazy.Regexp(`(?m)` + pattern) }

const (
	// The runtime leaves a blank line above a goroutine's stack. A recovered panic that is logged has none.
	goTraceback = `((?:panic|fatal error|SIGSEGV|SIGBUS|SIGILL|SIGFPE|SIGABRT): .*)\n(?:.*\n){0,400}?\n` +
		`goroutine \d+ .*\]:\n[^\n]*\n`
	// An uncaught exception ends the output, or if more follows, it came all the way from the main module.
	pythonTraceback = `Traceback \(most recent call last\):\n`
	pythonMain      = `.*, in (?:<module>|_run_module_as_main)\n`
	// Other languages' interpreters say "runtime error" too, of their own source files.
	cSource = `(?:\.(?:[chmyl]|cc|hh|mm|[ch]pp|[ch]xx|[ch]\+\+|C|H|inc|inl|ipp|tcc|cu):\d+(?::\d+)?|<unknown>)`
)

var signatures = []signature{
	{"a sanitizer's report", anyStatus, "Sanitizer", perLine(`(?:==\d+==\s?|^)(?:ERROR|WARNING): (\w+Sanitizer: .*)`)},
	{"undefined behaviour", anyStatus, "runtime error: ", perLine(`(\S*` + cSource + `: runtime error: .*)`)},
	{"a data race", anyStatus, "DATA RACE", perLine(`={18}\nWARNING: (DATA RACE)$`)},
	{"a Go panic", 2, "goroutine ", perLine(goTraceback)},
	{"a Go panic", 1, "\nexit status 2", perLine(goTraceback)}, // under go run
	{"a Rust panic", 101, " panicked at ", perLine(`thread '.*' (?:\(\d+\) )?panicked at ((?:.*:\n)?.*)`)},
	{"a Python traceback", 1, "Traceback (most", perLine(pythonTraceback + `(?: .*\n)+(\S.*)\n*\z`)},
	{"a Python traceback", 1, "Traceback (most", perLine(pythonTraceback + pythonMain + `(?: .*\n)*(\S.*)?`)},
	{"a Python traceback", 1, `  File "`,
		perLine(`^  File ".*", line \d+\n(?: .*\n)*((?:Syntax|Indentation|Tab)Error: .*)`)},
	{"an uncaught Java exception", 1, `Exception in thread "main"`,
		perLine(`Exception in thread "main" (.*)\n(?:.*\n)*?\tat `)},
	{"an uncaught Node.js exception", 1, "\nNode.js v", perLine(`^(\w*Error\b.*)\n(?:.*\n)*?Node\.js v\d+\.`)},
}

// Find looks for a crash report in what a program wrote to its standard error. A sanitizer's
// or race detector's counts with any status. A panic or traceback counts only with its
// runtime's own, since a program may log one and go on.
func Find(status int, output string) (Report, bool) {
	plain := sync.OnceValue(func() string { return strings.ReplaceAll(ansi.Strip(output), "\r\n", "\n") })
	for _, s := range signatures {
		if s.status != anyStatus && s.status != status || !strings.Contains(output, s.marker) {
			continue
		}
		text := plain()
		at := s.pattern().FindStringSubmatchIndex(text)
		if at == nil || strings.Contains(text[at[0]:at[1]], "runtime/debug.Stack(") {
			continue
		}
		report := Report{Kind: s.kind, Text: text[strings.LastIndexByte(text[:at[0]], '\n')+1:]}
		if at[2] >= 0 {
			report.Headline = strings.ReplaceAll(text[at[2]:at[3]], "\n", " ")
		}
		return report, true
	}
	return Report{}, false
}

// String sums the report up in one line.
func (r Report) String() string {
	if r.Headline == "" || r.Headline == "DATA RACE" {
		return r.Kind
	}
	return r.Kind + ": " + r.Headline
}

// A shell says how a child died: dash with these words alone, and bash after the line and the pid.
var shellNotice = perLine(`^(?:.*line \d+: +\d+ ` +
	`(Segmentation fault|Bus error|Illegal instruction|Aborted|Floating point exception)` +
	`|(Segmentation fault|Bus error|Illegal instruction|Floating point exception)(?: \(core dumped\))?$` +
	`|(Aborted) \(core dumped\)$)`)

// NoticeOfShell returns a shell's words for the crash of a program that it ran, if its error output has any.
func NoticeOfShell(output string) (words string, found bool) {
	if output == "" {
		return "", false
	}
	groups := shellNotice().FindStringSubmatch(output)
	if groups == nil {
		return "", false
	}
	return strings.Join(groups[1:], ""), true
}
