package clitest

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAFailedExpectationIsPointedAt(f *testing.F) {
	fuzztest.Pair(f, 1000, [][2]string{
		{"# note\n  é {{number}}\r\n{{x:a|b}} {{nope}}\n", "é 12\nc {{nope}}\n"}, {"a\n\tb {{x:(}}", "b\na"}, {"a\nb",
			"a\nb"},
	}, func(t *testing.T, assert, output string) {
		lines := strings.Split(strings.TrimPrefix(assert, "\ufeff"), "\n")
		if got := checked(t, assert, output, ""); got != nil {
			if got.Source != strings.TrimRight(lines[got.Pos.Line-1], "\r") ||
				got.Pos.Col-1+got.Width > utf8.RuneCountInString(got.Source) {
				t.Errorf("%#v is not a place in the file", got)
			}
		}
		if !strings.ContainsAny(output, "#{\ufeff") &&
			strings.Count(output, "\n") < window {
			if got := checked(t, output, output, ""); got != nil {
				t.Errorf("the output does not match itself: %v", got)
			}
		}
	})
}

func FuzzAConfigurationIsReadOrItsFaultIsNamed(f *testing.F) {
	path := filepath.Join(f.TempDir(), "clitest.yml")
	fuzztest.Text(f, 600, []string{
		"root: .\nbinary_name: a*\nbuild_command: |\n  make\ntest_dirs: [a, 'b']\nrecursive: no\ncopy_globs:\n  - c\n",
		"root: .\npatterns: &p\n  id: '\\d+'\nenvironment:\n  <<: *p\n  A: \"é\"\n",
		"project_root_marker: clitest.yml\n",
	}, func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := LoadConfig(path)
		if err != nil {
			if got, ok := errors.AsType[*event.Failure](err); !ok || got.Pos.File != path || got.Message == "" ||
				!strings.Contains(text, got.Source) {
				t.Errorf("%#v is not a fault in the file", err)
			}
			return
		}
		if !filepath.IsAbs(c.Root) {
			t.Errorf("the root is %q", c.Root)
		}
		for _, expr := range c.Case.Patterns {
			if _, err := regexp.Compile(expr); err != nil {
				t.Error(err)
			}
		}
	})
}
