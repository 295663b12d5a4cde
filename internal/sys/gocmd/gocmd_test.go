package gocmd

import (
	"strings"
	"testing"
)

func TestUncachedCommandAddsACountUnlessGoHasOne(t *testing.T) {
	for args, want := range map[string]string{
		"./...":            "-json -count=1 ./...",
		"count":            "-json -count=1 count",
		". -count=3":       "-json . -count=3",
		"--count 3":        "-json --count 3",
		"-test.count=3":    "-json -test.count=3",
		"-args -count=3":   "-json -count=1 -args -count=3",
		"-v .":             "-json -count=1 -v -v=test2json .",
		"-args -v -test.v": "-json -count=1 -args -v -test.v -test.v=test2json",
		"-C dir .":         "-C dir -json -count=1 .",
		"-C=dir -count 2":  "-C=dir -json -count 2",
	} {
		if got := strings.Join(UncachedTest(strings.Fields(args)...), " "); got != "go test "+want {
			t.Errorf("%q gave %q, want %q", args, got, want)
		}
	}
}
