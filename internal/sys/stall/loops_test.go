package stall

import (
	"strings"
	"testing"
)

func TestALoopIsNamedOnlyIfNothingElseCanStartTheCommand(t *testing.T) {
	const loop = "while [ ! -e x ]\ndo\n  sleep 0.1\ndone\n"
	for script, want := range map[string]string{
		"true\n" + loop:      "line 2: while [ ! -e x ]; do sleep 0.1; done",
		"sleep 5\n" + loop:   "line 2: while [ ! -e x ]; do sleep 0.1; done",
		"sleep $n\n" + loop:  "",
		"sleep 0.1\n" + loop: "",
		loop + loop:          "",
		"sleep 0.1":          "",
		"while (":            "",
		"while :; do\nuntil up; do /bin/sleep $n; done; done":              "line 2: until up; do /bin/sleep $n; done",
		"until up; do\n" + strings.Repeat("a=b\n", 99) + "sleep 0.1; done": "line 1: until up",
	} {
		if got := findLoop(script, []string{"sleep 0.1"}); got != want {
			t.Errorf("%.60q: got %q, want %q", script, got, want)
		}
	}
}
