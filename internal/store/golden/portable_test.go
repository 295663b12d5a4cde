package golden

import (
	"strings"
	"testing"
)

func TestDirectoriesAreReplacedOnlyAtPathBoundaries(t *testing.T) {
	const work = "/tmp/x/work"
	dirs := map[string]string{"WORK": work, "ROOT": "/", "BIN": ""}
	for text, replaced := range map[string]bool{
		"§": true, "§/a §/b": true, "in §.": true, "in §...\n": true, "'§':§": true, "“§”": true, "--dir=§": true,
		"file://§/a": true, "cc -I§": true, "-§\n+§": true, "\x1b[1;31m§\x1b[0m": true, "\x1b[1m-I§": true,
		`"a\n§"`: true, `"\u001b[1m§"`: true, "wait...§": true, "\xff§\xff": true,
		"§2": false, "§.bak": false, "§-old": false, "§é": false, "§./a": false, "/other§": false, "/a/§": false,
		".§": false, "..§": false, "~§": false, "é§": false, "my-dir§": false, "http://host§": false,
	} {
		in := strings.ReplaceAll(text, "§", work)
		want := in
		if replaced {
			want = strings.ReplaceAll(text, "§", "{{WORK}}")
		}
		if got := Portable(in, dirs); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestTheLongestDirectoryWinsInOnePass(t *testing.T) {
	got := Portable("/p/w/a /p/w2 /p/w/p /p", map[string]string{"ROOT": "/p/", "WORK": "/p/w"})
	if want := "{{WORK}}/a {{ROOT}}/w2 {{WORK}}/p {{ROOT}}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
