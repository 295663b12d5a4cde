package clitest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWhatOnlyLooksLikeASpaceInYAMLIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"environment:\n\tA: b\n":         "line 2 is indented with a tab",
		"root:\u00a0.\ntest_dirs: [t]\n": "line 1 has a no-break space",
	} {
		_, err := LoadConfig(saved(t, text))
		if f, ok := errors.AsType[*event.Failure](err); !ok || len(f.Notes) != 1 ||
			!strings.Contains(f.Notes[0].Text, want) {
			t.Errorf("%q: %#v", text, err)
		}
	}
}

func TestExpectationsWithLoneCRsAreRefused(t *testing.T) {
	if _, err := readExpectations(saved(t, "# note\ra\r"), assertFile, nil); err == nil ||
		!strings.Contains(err.Error(), "CR alone") {
		t.Errorf("got %v", err)
	}
}
