package golden

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAFileIsTracedBackToItsCase(f *testing.F) {
	seeds := [][2]string{{"Add", ""}, {"a/b é@", "con"}, {"..", "A.golden"}, {strings.Repeat("Long ", 30), "%41=1"}}
	fuzztest.Pair(f, 3000, seeds, func(t *testing.T, a, b string) {
		script := "s" + strings.ReplaceAll(a, "/", "") + ".star"
		for _, c := range []event.Case{{File: script}, {File: script, Name: "test_" + b},
			{File: script, Name: "test_a", Row: a}} {
			file := Path(c, b)
			name, inside := strings.CutPrefix(file, Dir+"/")
			if stem, ok := StemOf(Dir, name); !inside || !ok || stem != Stem(c) {
				t.Errorf("%s of %+v has the stem %q, %v", file, c, stem, ok)
			}
		}
		if stem, ok := StemOf(Dir, a+"/test_"+b+extension); ok &&
			(!fs.ValidPath(stem) || strings.ContainsAny(stem, " \\\n")) {
			t.Errorf("%q is not a stem that Path gives", stem)
		}
	})
}
