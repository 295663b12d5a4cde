package testscript

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func flatten(a *archive) []string {
	parts := []string{strings.TrimSuffix(strings.ReplaceAll(a.script, "\r", ""), "\n")}
	for _, s := range a.sections {
		parts = append(parts, s.name, a.content(&s))
	}
	return parts
}

func FuzzAnArchiveIsReadAsTxtarDoesHoweverItIsSaved(f *testing.F) {
	fuzztest.Text(f, 3000, []string{
		"exec a\n\n-- a --\none\n--  b c  --\n-- --\n--  --\ntwo", "-- a --", "x\n-- a --\n-- a --\n\n",
	}, func(t *testing.T, text string) {
		flatten(parseArchive(text))
		text = strings.TrimLeft(strings.ReplaceAll(text, "\r", ""), "\ufeff")
		theirs := txtar.Parse([]byte(text))
		want := []string{strings.TrimSuffix(string(theirs.Comment), "\n")}
		for _, file := range theirs.Files {
			want = append(want, file.Name, string(file.Data))
		}
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := flatten(parseArchive(saved)); !slices.Equal(got, want) {
				t.Errorf("%q gives %q, want %q", saved, got, want)
			}
		}
	})
}

func FuzzAQuotedTextIsOneWord(f *testing.F) {
	fuzztest.Text(f, 2000, []string{"[a] ! exec 'it''s' $A#b", "a'' '' 'b"}, func(t *testing.T, text string) {
		if _, end, _ := splitWords(text, strings.ToUpper); end > len(text) {
			t.Errorf("the words end at %d", end)
		}
		words, _, err := splitWords("a '"+strings.ReplaceAll(text, "'", "''")+"' # b", strings.ToUpper)
		if err != nil || !slices.Equal(words, []string{"A", text}) {
			t.Errorf("got %q, %v", words, err)
		}
	})
}
