package ansi

import "testing"

func TestStripRemovesSequencesAndKeepsEveryOtherByte(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m":                 "red",
		"\x1b[?25l\x1b[2Kline\r\n":             "line\r\n",
		"\x1b]0;title\x07text":                 "text",
		"\x1b]8;;file\x1b\\link\x1b]8;;\x1b\\": "link",
		"\x1b(Bé\xff\x1b7\x00":                 "é\xff\x00",
		"cut short\x1b":                        "cut short\x1b",
	} {
		if got := Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}
