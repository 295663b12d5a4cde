package reference

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/starcheck/starcheck/internal/run/project"
)

func TestThePageIsCurrentAndEverythingHasDocs(t *testing.T) {
	book, err := Load(project.Config{}, nil)
	if err != nil || book.Problems() != nil {
		t.Fatal(err, book.Problems())
	}
	for _, s := range book {
		for _, e := range s.entries {
			if e.doc == "" {
				t.Errorf("%s: %s has no docs", s.title, e.name)
			}
		}
	}
	if page, err := os.ReadFile("../../../docs/reference.md"); err != nil || string(page) != book.Markdown() {
		t.Errorf("docs/reference.md is stale; run make reference (read error: %v)", err)
	}
}

func TestAHelperReadsTheSameHoweverItsFileWasSaved(t *testing.T) {
	source := "\"\"\"Mine.\"\"\"\ndef gréet(\n    who,  # a name\n    how = [\"é\", (1, 2)],\n    *,\n" +
		"    at = (), n = -X[0],\n    **rest):\n" +
		"    \"\"\"Says it.\n\n    Twice:\n        loudly\n    \"\"\"\ndef _private(): pass"
	want := "Mine.\n\nload(\"@stdlib//sub/my.star\", \"gréet\")\n\n" +
		"gréet(who, how=[\"é\", (1, 2)], *, at=(), n=-X[0], **rest)\n    Says it.\n\n    Twice:\n        loudly\n"
	for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
		book, _ := Load(project.Config{}, fstest.MapFS{"sub/my.star": {Data: []byte(saved)}})
		if got, err := book.Describe("@stdlib//sub/my.star"); got != want || err != nil {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}
