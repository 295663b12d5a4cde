package live

import "testing"

func TestAColouredScreenLooksTheSameWhenDrawnAgain(t *testing.T) {
	for _, drawn := range []string{
		"\x1b[1;31ma\x1b[22mb\x1b[m c", "\x1b[44m世界  \x1b[m", "\x1b[38;5;208;7mx\x1b[2Cy", "\x1b[3G\x1b[4;38;2;1;2;3mz",
	} {
		first := screenOf(t, 9, 4, drawn)
		want, _ := first.Styled(t.Context())
		_, colored, _ := first.Colored(t.Context())
		if got, err := screenOf(t, 9, 4, colored).Styled(t.Context()); got != want {
			t.Errorf("%q as %q: got %q, %v, want %q", drawn, colored, got, err, want)
		}
	}
	if text, colored, _ := screenOf(t, 9, 4, "plain").Colored(t.Context()); text != "plain\n" || colored != "" {
		t.Errorf("a plain screen gives %q and %q", text, colored)
	}
}
