package repeat

import (
	"path"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

var (
	testLog = lazy.Regexp(`^([\w.-]+\.go:\d+): ?(.*)`)
	// A frame of a stack trace is a function's line, then this one.
	frameFile = lazy.Regexp(`^(.+\.go:\d+)(?: \+0x|$)`)
)

// goCause reads the output of a Go test or program: a data race or a panic and
// where it happened, or else the tests that failed and the places where they did.
func goCause(lines []string) (Cause, bool) {
	for i, line := range lines {
		if line == "WARNING: DATA RACE" {
			return raceCause(lines[i+1:]), true
		}
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			if place := userFrame(lines[i+1:]); place != "" {
				return Cause{Key: maskValues(line) + place, Text: line + " at " + place}, true
			}
		}
	}
	return failedTests(lines)
}

// raceCause names the two accesses, whichever came first.
func raceCause(lines []string) Cause {
	second := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Previous ") })
	places := []string{userFrame(lines), userFrame(lines[second+1:])}
	slices.Sort(places)
	text := "data race at " + strings.Join(slices.Compact(places), " and ")
	return Cause{Key: text, Text: text}
}

// userFrame returns the place of the first frame that is not the runtime's or the test framework's.
func userFrame(lines []string) string {
	framework := []string{"runtime.", "runtime/", "internal/", "testing.", "panic(", "os.Exit("}
	for i := 1; i < len(lines); i++ {
		calls := func(prefix string) bool { return strings.HasPrefix(lines[i-1], prefix) }
		if file := frameFile().FindStringSubmatch(lines[i]); file != nil && !slices.ContainsFunc(framework, calls) {
			return path.Base(file[1])
		}
	}
	return ""
}

// failedTests works with -test.v, where a test's log comes before its verdict, and without.
func failedTests(lines []string) (Cause, bool) {
	logs := map[string][]string{}
	var failed []string
	current := ""
	for _, line := range lines {
		if fields := strings.Fields(line); len(fields) >= 3 && (fields[0] == "===" || fields[0] == "---") {
			if current = fields[2]; fields[1] == "FAIL:" {
				failed = append(failed, current)
			}
		} else if testLog().MatchString(line) {
			logs[current] = append(logs[current], line)
		}
	}
	if len(failed) == 0 {
		return Cause{}, false
	}
	slices.Sort(failed) // parallel tests end in any order
	cause := Cause{Text: failed[0] + " failed"}
	explained := false
	for _, name := range slices.Compact(failed) {
		cause.Key += normalize(name) + "\n"
		var keys []string
		for _, line := range logs[name] {
			entry := testLog().FindStringSubmatch(line)
			keys = append(keys, entry[1]+maskValues(entry[2]))
		}
		slices.Sort(keys)
		cause.Key += strings.Join(slices.Compact(keys), "\n")
		if !explained && keys != nil {
			cause.Text, explained = name+": "+strings.Join(logs[name][max(len(keys)-maxCauseLines, 0):], "; "), true
		}
	}
	return cause, true
}
