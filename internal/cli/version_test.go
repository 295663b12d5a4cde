package cli

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionNamesItsCommitOnceOrSaysThatItHasNone(t *testing.T) {
	for _, c := range []struct{ module, commit, want string }{
		{"v0.0.0-20260101000000-0123456789ab+dirty", "0123456789abcdef", "v0.0.0-20260101000000-0123456789ab+dirty"},
		{"v1.2.0", "0123456789abcdef", "v1.2.0, commit 0123456789ab"},
		{"(devel)", "", "(devel), built with no record of its commit"},
	} {
		info := &debug.BuildInfo{
			Main:     debug.Module{Version: c.module},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: c.commit}},
		}
		if got := versionOf(info); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
