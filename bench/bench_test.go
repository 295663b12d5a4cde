package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWrongVerdictIsRefused(t *testing.T) {
	c := command{status: 1, lines: map[string]int{"^ok": 2}}
	if err := c.judge(1, strings.NewReader("ok\nbad\nok\n")); err != nil {
		t.Errorf("the right verdict: %v", err)
	}
	if c.judge(0, strings.NewReader("ok\nok\n")) == nil || c.judge(1, strings.NewReader("ok\n")) == nil {
		t.Error("a wrong status or count was accepted")
	}
}

func TestRunsSumUpToTheMedianTimeAndTheHighestPeak(t *testing.T) {
	if got, want := sumUp([]measure{{9, 1}, {1, 7}, {4, 2}, {2, 3}}), (measure{3, 7}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheEventsComeToAHundredMegabytes(t *testing.T) {
	dir := t.TempDir()
	if err := writeEvents(dir); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(filepath.Join(dir, eventsFile))
	if err != nil {
		t.Fatal(err)
	}
	if size := info.Size(); size < 100e6 || size > 101e6 {
		t.Errorf("they take %d bytes", size)
	}
}
