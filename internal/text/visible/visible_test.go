package visible

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func TestEscapeSpellsOutWhatATerminalWouldHideOrObey(t *testing.T) {
	for in, want := range map[string]string{
		`plain \d é 日本 ` + "\ufffd":  `plain \d é 日本 ` + "\ufffd",
		"\x1b[2J\a\x00\x7f":          `\x1b[2J\x07\x00\x7f`,
		"a\tb\r\n":                   `a\tb\r\n`,
		"\x9b \u009b":                `\x9b \u009b`,
		"\xe6\x97x":                  `\xe6\x97x`,
		"\u202ea\u200b\ufeff\u2028z": `\u202ea\u200b\ufeff\u2028z`,
		"\U000e0041\u3164":           `\U000e0041\u3164`,
	} {
		if got := Escape(in); got != want {
			t.Errorf("Escape(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLinesKeepsBothEndsAndSaysWhatItLeftOut(t *testing.T) {
	for in, want := range map[string][]string{
		"":                        nil,
		"\n":                      {""},
		"a\n\n":                   {"a", ""},
		"a\r\nb":                  {`a\r`, "b"},
		"1\n2\n3\n4\n":            {"1", "2", "3", "4"},
		"1\n2\n3\n4\n5\n":         {"1", "2", "3", "4", "5"},
		"1\n2\n3\n4\n5\n6\n":      {"1", "2", "[... 2 lines not shown]", "5", "6"},
		"日\tb\tc":                 {"日      b       c"},
		strings.Repeat("日", 1000): {"日日日日[... 2982 bytes]日日"},
	} {
		if got := Lines(in, Limit{Head: 2, Tail: 2, LineBytes: 16}); !slices.Equal(got, want) {
			t.Errorf("Lines(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFitCountsColumns(t *testing.T) {
	for columns, want := range map[int]string{-1: "", 1: "…", 4: "a日…", 5: "a日…", 6: "a日本b"} {
		if got := Fit("a日本b", columns); got != want {
			t.Errorf("Fit to %d = %q, want %q", columns, got, want)
		}
	}
}

func TestCaretsStayUnderTheirText(t *testing.T) {
	x := strings.Repeat
	for _, c := range []struct {
		line         string
		col, width   int
		text, carets string
	}{
		{"f(x)", 3, 1, "f(x)", "  ^"},
		{"\t日本 = 語x", 7, 2, "    日本 = 語x", "           ^^^"},
		{"\x1b a\x00", 3, 9, `\x1b a\x00`, "     ^^^^^"},
		{"f(", 9, 0, "f(", "  ^"},
		{x("a", 1000) + "B" + x("c", 1000), 1001, 1,
			"[... 940 bytes]" + x("a", 60) + "B" + x("c", 139) + "[... 861 bytes]", x(" ", 75) + "^"},
	} {
		if text, carets := Underline(c.line, c.col, c.width); text != c.text || carets != c.carets {
			t.Errorf("got\n%s\n%s\nwant\n%s\n%s", text, carets, c.text, c.carets)
		}
	}
}

func contrastPair(a, b string) (Contrasted, Contrasted) {
	shown, _ := Contrast([]Difference{{a, b}, {b, a}})
	return shown[0], shown[1]
}

func TestContrastShowsInvisibleDifferences(t *testing.T) {
	x := strings.Repeat
	marked := func(c Contrasted) string { return c.Before + "<" + c.Differing + ">" + c.After }
	for _, c := range [][4]string{
		{"a", "a  ", "a<>", "a<··>"},
		{"a b", "a\tb", "a< >b", `a<\t>b`},
		{"a", "a\r", "a<>", `a<\r>`},
		{"1 kB", "1\u00a0kB", "1< >kB", `1<\u00a0>kB`},
		{"\xff", "\xfe", `<\xff>`, `<\xfe>`},
		{`\xff`, "\xff", `<\\xff>`, `<\xff>`},
		{`\xff 1`, "\xff 2", `<\\xff 1>`, `<\xff 2>`},
		{"a·", "a ", `a<\u00b7>`, "a<·>"},
		{"café", "cafe\u0301", `caf<\u00e9>`, `caf<e\u0301>`},
		{"café 1", "cafe\u0301 2", "caf<é 1>", `caf<e\u0301 2>`},
		{"한 1", "\u1112\u1161\u11ab 2", "<한 1>", "<\u1112" + `\u1161\u11ab 2>`},
		{"pay", "p\u0430y", "p<a>y", `p<\u0430>y`},
		{"-v", "\u2013v", "<->v", `<\u2013>v`},
		{"café", "cafè", "caf<é>", "caf<è>"},
		{"हिन्दी 日本", "हिन्दी 日米", "हिन्दी 日<本>", "हिन्दी 日<米>"},
		{`{{\d+}}`, "12\r", `<{{\d+}}>`, `<12\r>`},
		{x("a", 500) + "X" + x("b", 500), x("a", 500) + "Y" + x("b", 500),
			"[... 440 bytes]" + x("a", 60) + "<X>" + x("b", 139) + "[... 361 bytes]",
			"[... 440 bytes]" + x("a", 60) + "<Y>" + x("b", 139) + "[... 361 bytes]"},
	} {
		if a, b := contrastPair(c[0], c[1]); marked(a) != c[2] || marked(b) != c[3] {
			t.Errorf("%q against %q shows as %s and %s, want %s and %s", c[0], c[1], marked(a), marked(b), c[2], c[3])
		}
	}
}

func TestAnyBytesAreSafeAndLinesThatDifferNeverLookTheSame(t *testing.T) {
	pieces := []string{
		"e", "é", "\u0301", "\u0323", " ", "·", "\t", `\t`, `\`, "\xff", `\xff`, "\xc3", "\xa9", "\r", "\x1b",
		"\u00a0", `\u00a0`, "\u200b", "\u212b", "Å", "日", strings.Repeat("x", 139), strings.Repeat(" ", 70),
	}
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() (s string) {
		for range rng.IntN(4) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	for range 10000 {
		before, after := random(), random()
		a, b := before+random()+after, before+random()+after
		shownA, shownB := contrastPair(a, b)
		if a != b && norm.NFC.String(shownA.String()) == norm.NFC.String(shownB.String()) {
			t.Fatalf("%q and %q both show as %q", a, b, shownA)
		}
		source, _ := Underline(a, rng.IntN(300), rng.IntN(300))
		for _, s := range []string{shownA.String(), source, Line(a, rng.IntN(20)), Short(a, 9)} {
			if !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) {
				t.Fatalf("%q shows as %q", a, s)
			}
		}
	}
}
