package littlecheck

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match/pyre"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzDirectivesKeepTheirPlacesWhateverTheLineEnds(f *testing.F) {
	fuzztest.Text(f, 2000, []string{
		"# RUN: sh '%s' \"a\\\"\"\n# REQUIRES: true\necho é # CHECK: é\n# CHECKERR: {{a}}\n#CHEK: b\n# CHECK:c\n",
		"#!/bin/sh\n# CHECK: a", "// RUN: cc %s\n// CHECK: a\n;; CHECK: b\n",
	}, func(t *testing.T, text string) {
		text = strings.TrimLeft(strings.ReplaceAll(text, "\r", ""), "\ufeff")
		got, err := parse("a", text, true)
		saved, savedErr := parse("a", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), true)
		if !reflect.DeepEqual(got, saved) || !reflect.DeepEqual(err, savedErr) {
			t.Fatalf("%+v, %v with LF, but %+v, %v with CRLF", got, err, saved, savedErr)
		}
		if err != nil {
			return
		}
		lines := strings.Split(text, "\n")
		for _, d := range slices.Concat(got.directives[:]...) {
			if d.source != lines[d.line-1] || !strings.HasSuffix(d.source, d.text) {
				t.Errorf("%+v is not a place in the file", d)
			}
		}
		if list, err := words(quote(text)); err != nil || !slices.Equal(list, []string{text}) {
			t.Errorf("quoted, the text splits into %q, %v", list, err)
		}
	})
}

func FuzzACheckMatchesAsOneExpressionWould(f *testing.F) {
	fuzztest.Pair(f, 120, [][2]string{
		{`a {{\d+}} b{{.*}}`, " a 12 bb"}, {`{{(a)}}-{{\1|b$}}`, "a-a"}, {`{{^}}é{{(?<=é)\b}} {{`, "é {{"},
	}, func(t *testing.T, text, line string) {
		if text = trimStart(text); !utf8.ValidString(text) || strings.Contains(text+line, "\n") {
			return
		}
		var m matcher
		p, err := m.pattern(text)
		if err != nil {
			return
		}
		defined, err := pyre.Parse(definition(text))
		testkit.Must(t, err)
		line = decode(line) + "\n"
		want, err := defined.FullMatch(line)
		if got := m.matches(&directive{text: text, pattern: p}, line); err == nil && m.err == nil && got != want {
			t.Errorf("got %v", got)
		}
	})
}
