package world

import (
	"maps"
	"os"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
)

func TestCoverageAndSanitizerSettingsArePassedWithAbsolutePaths(t *testing.T) {
	dir := testkit.RealTempDir(t) + "/a b"
	testkit.Must(t, os.Mkdir(dir, 0o700))
	t.Chdir(dir)
	testkit.Must(t, os.WriteFile("known", nil, 0o600))
	for _, c := range []struct{ name, given, want string }{
		{"GOCOVERDIR", "cover", dir + "/cover"},
		{"GOCOVERDIR", "", ""},
		{"LLVM_PROFILE_FILE", "p/%p.profraw", dir + "/p/%p.profraw"},
		{"LLVM_PROFILE_FILE", "%t/a.profraw", "%t/a.profraw"},
		{"GCOV_PREFIX_STRIP", "2", "2"},
		{"GORACE", "halt_on_error=1 log_path=race", `halt_on_error=1 log_path="` + dir + `/race"`},
		{"ASAN_OPTIONS", "log_path=stderr,suppressions='known'", `log_path=stderr,suppressions="` + dir + `/known"`},
		{"LSAN_OPTIONS", "suppressions=beside:log_path=/logs/a", "suppressions=beside:log_path=/logs/a"},
		{"UBSAN_OPTIONS", `stack_trace_format="log_path=x"`, `stack_trace_format="log_path=x"`},
	} {
		h := newHost(t, Settings{CallerEnv: []string{c.name + "=" + c.given}})
		if got, ok := h.caseEnv("/case")[c.name]; !ok || got != c.want {
			t.Errorf("%s=%s became %q, want %q", c.name, c.given, got, c.want)
		}
	}
}

func TestAMacWithoutCUTF8StillGetsUTF8(t *testing.T) {
	for _, c := range []struct {
		goos   string
		exists bool
		want   environment
	}{
		{"darwin", false, environment{"LANG": "C", "LC_CTYPE": "UTF-8"}},
		{"darwin", true, environment{"LANG": "C.UTF-8"}},
		{"linux", false, environment{"LANG": "C.UTF-8"}},
	} {
		got := environment{}
		setLocale(got, c.goos, func(string) bool { return c.exists })
		if !maps.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
