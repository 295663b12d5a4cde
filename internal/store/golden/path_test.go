package golden

import (
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestGoldenFilesKeepTheirNamesForEver(t *testing.T) {
	for key, want := range map[[4]string]string{
		{"notes.star", "test_add"}:               "notes/test_add.golden",
		{"notes.star", "test_add", "", "stderr"}: "notes/test_add@stderr.golden",
		{"notes.star"}:                           "notes/script.golden",
		{"notes"}:                                "notes@/script.golden",
		{"...star"}:                              "%2e%2e/script.golden",
		{"a.golden.star"}:                        "a%2egolden/script.golden",
		{"n.star", "test_t", "in/my file.txt", "out"}: "n/test_t/in,my+file.txt@out.golden",
		{"n.star", "test_t", "Yes"}:                   "n/test_t/Yes=1.golden",
		{"n.star", "test_t", "a*b"}:                   "n/test_t/a%2ab.golden",
		{"n.star", "test_t", "../x"}:                  "n/test_t/%2e.,x.golden",
		{"n.star", "test_t", "nul.txt"}:               "n/test_t/%6eul.txt.golden",
		{"n.star", "test_t", "café"}:                  "n/test_t/caf%c3%a9.golden",
		{"n.star", "", "", strings.Repeat("a", 300)}:  "n/script@aaaaaaaaaa==9835fa6bf4e20a9b9ea8.golden",
	} {
		got := Path(event.Case{File: "tests/" + key[0], Name: key[1], Row: key[2]}, key[3])
		if want = "tests/testdata/golden/" + want; got != want {
			t.Errorf("%q: got %s, want %s", key, got, want)
		}
	}
}

func TestAnyNamesGetDistinctPortableFiles(t *testing.T) {
	pieces := append(strings.Fields("a A . .. / , + @ = =1 % %2e * _ \\ : "+
		"con COM1 .golden .GOLDEN .star é e\u0301 \u212a k \xff \x00"),
		" ", strings.Repeat("x", 28), strings.Repeat("X", 300))
	portable := regexp.MustCompile(`^[\w%+,-]([\w%+,=@.-]{0,98}[\w%+,@-])?$`)
	device := regexp.MustCompile(`^(con|com1)(\.|$)`)
	rng := rand.New(rand.NewPCG(5, 6))
	text := func() string {
		var s string
		for range rng.IntN(4) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	owners, dirs := map[string][4]string{}, map[string]bool{}
	for range 20000 {
		key := [4]string{"n.star", "test_a", "", ""}
		for range 1 + rng.IntN(2) {
			i := rng.IntN(4)
			key[i] = [4]string{strings.ReplaceAll(text(), "/", "") + []string{".star", "x"}[rng.IntN(2)], "test_" +
				text(), text(), text()}[i]
		}
		p := strings.ToLower(Path(event.Case{File: key[0], Name: key[1], Row: key[2]}, key[3]))
		if other, ok := owners[p]; ok && other != key {
			t.Fatalf("%q and %q share %s", key, other, p)
		}
		owners[p], dirs[path.Dir(p)], dirs[path.Dir(path.Dir(p))] = key, true, true
		for part := range strings.SplitSeq(strings.TrimPrefix(p, "testdata/golden/"), "/") {
			if !strings.HasPrefix(p, "testdata/golden/") || !portable.MatchString(part) || device.MatchString(part) {
				t.Fatalf("%q gets %s", key, p)
			}
		}
	}
	for dir := range dirs {
		if strings.HasSuffix(dir, extension) {
			t.Errorf("the directory %s could clash with a file", dir)
		}
	}
}
