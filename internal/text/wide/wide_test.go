package wide

import "testing"

func TestUTF16IsToldFromOtherTextWithNULs(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfea\x00":                            "UTF-16",
		"\xfe\xff\x00a":                            "UTF-16",
		"\xff\xfe\x00\x00a\x00\x00\x00":            "UTF-32",
		"o\x00k\x00\n\x00":                         "UTF-16LE",
		"\x00o\x00k\x00\n":                         "UTF-16BE",
		"\x34\x04\x30\x04\n\x00":                   "UTF-16LE",
		"n\x00o\x00 \x00e\x00r\x00r\x00o\x00r\x00": "UTF-16LE",
		"":                            "",
		"\xff\xfe":                    "",
		"\xff\xfe bad\n\n":            "",
		"a\x00b\x00c\x00":             "",
		"./one\x00./two\x00./six\x00": "",
		"ab\x00\n":                    "",
		string(make([]byte, 64)):      "",
	} {
		if got := Encoding(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
