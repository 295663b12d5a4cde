package suggest

import (
	"strings"
	"testing"
)

func TestNearestSuggestsOnlyWhatIsClose(t *testing.T) {
	long := strings.Repeat("a", maxName)
	candidates := []string{"status", "stdin", "run", "cut", "cat", long}
	for name, want := range map[string]string{
		"staus": "status", "STDIN": "stdin", "rnu": "run", "cot": "cat",
		"status": "", "x": "", "": "", "timeout": "", long + "a": "",
	} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestHintEndsAMessageOrIsEmpty(t *testing.T) {
	if near, far := Hint("rnu", []string{"run"}), Hint("other", []string{"run"}); near != "; did you mean run?" ||
		far != "" {
		t.Errorf("got %q and %q", near, far)
	}
}
