package match

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestReplaceAllChangesOnlyTheMatches(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"in {{duration}}", "\xffin 3ms, in 1m2s\r\n", "\xff$1, $1\r\n"},
		{`{{^\d+$}}`, "1\na2\n3", "$1\na2\n$1"},
		{`{{"\xff"}}`, "\xfe\xff\uFFFD\xff", "\xfe$1\uFFFD$1"},
		{`{{^}}{{"\xff"}}`, "\xff\xff\n\xff", "$1\xff\n$1"},
		{" a\n...", "b a\n...", "b$1"},
	} {
		p, err := testScope(t).Compile(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.ReplaceAll(c.text, "$1"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.pattern, got, c.want)
		}
	}
}

func TestFindGivesThePlaceAndTheCaptures(t *testing.T) {
	p, err := testScope(t).Compile("{{(:)}}{{port:number}}")
	if err != nil {
		t.Fatal(err)
	}
	if start, end, captures, ok := p.Find("a\n:80 :81"); !ok || start != 2 || end != 5 || captures["port"] != "80" {
		t.Errorf("got %d, %d, %v, %v", start, end, captures, ok)
	}
	if _, _, _, ok := p.Find("80"); ok {
		t.Error("found what is not there")
	}
}

func TestCompileRefusesWhatItCannotSearchFor(t *testing.T) {
	for _, pattern := range []string{"", "{{nothing}}", "{{a:.}}{{a}}", "{{nope}}"} {
		var fault *PatternError
		if _, err := testScope(t).Compile(pattern); !errors.As(err, &fault) {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}

func TestABadConfiguredPatternIsNamed(t *testing.T) {
	for name, expr := range map[string]string{"a-b": "x", "WORK": "x", "open": "(", "blank": ""} {
		if _, err := NewLibrary(map[string]string{name: expr}); err == nil ||
			!strings.Contains(err.Error(), strconv.Quote(name)) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheCacheIsSharedAndBounded(t *testing.T) {
	library := testScope(t).Library
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for i := range maxCacheEntries + 10 {
				if re, err := library.Regexp(fmt.Sprint(i)); err != nil || re.String() != fmt.Sprint(i) {
					t.Errorf("%d: %v, %v", i, re, err)
				}
			}
		})
	}
	group.Wait()
	if n := len(library.regexps.entries); n > maxCacheEntries {
		t.Errorf("%d entries", n)
	}
}

func TestDedentChangesOnlyATextThatStartsWithANewline(t *testing.T) {
	for text, want := range map[string]string{
		"  a\n  b":               "  a\n  b",
		"\n    a\n\n      b\n  ": "a\n\n  b\n",
		"\n  a\n    \n b":        " a\n   \nb",
		"\n\ta\n  b\n":           "\ta\n  b\n",
		"\r\n  a\r\n\r\n  b\r\n": "a\r\n\r\nb\r\n",
		"\n":                     "",
	} {
		if got := Dedent(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
