package dox

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// framing returns how output starts if it is one of the lines with which the
// testing package marks the progress of this test, and otherwise "".
func framing(output, test quoted) string {
	line := bytes.TrimLeft(output, " ")
	if len(line) == 0 || line[0] != '=' && line[0] != '-' {
		return ""
	}
	if len(output)-len(line) > 4*bytes.Count(test, []byte("/")) { // the test logged it
		return ""
	}
	for _, kind := range [...]string{
		"=== RUN   ", "--- PASS: ", "=== PAUSE ", "=== CONT  ", "--- FAIL: ", "--- SKIP: ",
		"=== NAME  ", "=== ATTR  ", "--- BENCH: ", artifactsLine,
	} {
		if len(line) <= len(kind) || string(line[:len(kind)]) != kind {
			continue
		}
		rest, named := bytes.CutPrefix(line[len(kind):], test)
		if named && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\\') {
			return kind
		}
	}
	return ""
}

const artifactsLine = "=== ARTIFACTS "

var framingLine = lazy.Regexp(
	`(?:=== (RUN|PAUSE|CONT|NAME) +(\S+)| *--- (PASS|FAIL|SKIP): (\S+) \((\d+\.\d+)s\))\\n$`)

// recoverFraming acts on a framing line at the end of output, and returns what precedes it.
//
// Under "go test -json -v" the test binary does not mark such lines, so go misses one that
// follows text with no line end, and then also the results of that test's subtests. A test
// can print the same words itself, so a result found here counts only if go gives none.
func (p *packageRun) recoverFraming(output quoted) quoted {
	if !bytes.HasSuffix(output, []byte(`s)\n`)) && !bytes.Contains(output, []byte("=== ")) {
		return output
	}
	m := framingLine().FindSubmatch(output)
	if m == nil {
		return output
	}
	before, verb := output[:len(output)-len(m[0])], string(m[1])
	afterText := len(bytes.TrimSpace(before)) > 0
	if verb == "" {
		t := p.byName[string(m[4])]
		if t == nil || !t.open || !afterText && !p.parentHasPrintedResult(m[4]) {
			return output
		}
		t.printed.status, t.printed.starts = Status(strings.ToLower(string(m[3]))), p.starts
		t.printed.seconds, _ = strconv.ParseFloat(string(m[5]), 64) // the pattern admits only numbers
	} else {
		t := p.byName[string(m[2])]
		switch running := t != nil && t.open; {
		case afterText && verb == "RUN" && !running && p.openParent(m[2]) != nil:
			p.start(m[2])
		case !afterText || verb == "RUN" || !running:
			return output
		}
		if verb != "PAUSE" {
			p.realPrinter = p.test(m[2])
		}
	}
	if !afterText {
		return nil
	}
	return append(before[:len(before):len(before)], `\n`...)
}

// openParent returns the nearest running test that name is a subtest of, or nil.
func (p *packageRun) openParent(name quoted) *testRun {
	for {
		end := bytes.LastIndexByte(name, '/')
		if end < 0 {
			return nil
		}
		name = name[:end]
		if t := p.byName[string(name)]; t != nil && t.open {
			return t
		}
	}
}

func (p *packageRun) parentHasPrintedResult(name quoted) bool {
	parent := p.openParent(name)
	return parent != nil && parent.printed.status != ""
}
