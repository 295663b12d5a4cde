package match

import (
	"strings"
	"testing"
)

func TestAbsentSeesWhatAReaderSees(t *testing.T) {
	const red = "ok\n\x1b[31merror\x1b[0m: disk full\n"
	for _, c := range []struct {
		actual, want string
		present      bool
	}{
		{red, "error: disk", true},
		{red, "{{^}}error", true},
		{red, `{{\x1b}}[31m`, true},
		{red, "warning", false},
		{"e\ber\br_\br", "err", true},
		{"\ufefferror", "{{^}}error", true},
		{"a long line of UTF-8, and then: e\x00r\x00r\x00o\x00r\x00", "error", true},
		{"a\x00b\x00", "ab", false},
	} {
		if m := mustCheck(t, testScope(t), c.actual, c.want, absent).Mismatch; (m != nil) != c.present {
			t.Errorf("%q in %q: %s", c.want, c.actual, brief(m))
		}
	}
}

func TestNotFindingTextInUTF16IsNoVerdict(t *testing.T) {
	const text = "\xff\xfeo\x00k\x00\n\x00"
	s := testScope(t)
	for _, o := range []Options{absent, contains, exact} {
		_, err := s.Check(t.Context(), text, Expectation{Text: "error"}, o)
		if err == nil || !strings.Contains(err.Error(), "UTF-16") {
			t.Errorf("%+v: got %v", o, err)
		}
	}
	if m := mustCheck(t, s, text, `{{"n\x00o\x00"}}`, absent).Mismatch; m != nil {
		t.Errorf("a pattern for the bytes: %s", brief(m))
	}
}
