// Package gocmd builds command lines for the go tool.
package gocmd

import (
	"slices"
	"strings"
)

// Test returns the words of "go test -json" with args.
func Test(args ...string) []string { return withFlags(args, "-json") }

// UncachedTest is Test with -count=1, unless args give a count, so that
// no result comes from go's cache.
func UncachedTest(args ...string) []string {
	for _, arg := range args {
		name := flagName(arg)
		if name == "args" || arg == "--" { // the rest is for the test binary
			break
		}
		if name == "count" || name == "test.count" {
			return Test(args...)
		}
	}
	return withFlags(args, "-json", "-count=1")
}

// withFlags puts flags before args, but after a -C, which go wants first.
func withFlags(args []string, flags ...string) []string {
	lead := 0
	if len(args) > 0 && flagName(args[0]) == "C" {
		lead = min(2, len(args))
		if strings.Contains(args[0], "=") {
			lead = 1
		}
	}
	return slices.Concat([]string{"go", "test"}, args[:lead], flags, keepFraming(args[lead:]))
}

// keepFraming follows each -v with the form of it that -json implies. A plain -v stops the test
// binary from marking its own lines. It is not removed, as it may be a value: "-ldflags -v".
func keepFraming(args []string) (kept []string) {
	forBinary := false
	for i, arg := range args {
		if arg == "--" {
			return append(kept, args[i:]...)
		}
		kept = append(kept, arg)
		switch name := flagName(arg); {
		case name == "args":
			forBinary = true
		case name == "test.v", name == "v" && !forBinary:
			kept = append(kept, "-"+name+"=test2json")
		}
	}
	return kept
}

// flagName gives "count" for "-count" or "--count=2", and "" for what is not a flag.
func flagName(arg string) string {
	name, isFlag := strings.CutPrefix(arg, "-")
	if !isFlag {
		return ""
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "-"), "=")
	return name
}
