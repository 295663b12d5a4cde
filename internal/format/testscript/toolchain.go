package testscript

import (
	"cmp"
	"encoding/json"
	"go/version"
	"runtime"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/run/world"
)

// A toolchain is the caller's Go installation. It is queried once for all scripts.
type toolchain struct {
	mu    sync.Mutex
	asked bool
	vars  map[string]string // nil if there is no go that works
	lang  string            // such as "go1.26"
}

// variables returns the variables that gotooltest gives every script. The error is the cause of w's end.
func (t *toolchain) variables(w *world.World) (map[string]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asked {
		return t.vars, nil
	}
	done, err := w.Query(world.Command{
		Args: strings.Fields("go env -json GOOS GOARCH GOROOT GOCACHE GOPROXY GOVERSION"), AsCaller: true,
	})
	if cause := world.Cause(w.Context()); cause != nil {
		return nil, cause
	}
	t.asked = true
	var vars map[string]string
	// An error is ignored: most scripts never use go, and one that does gets go's own message.
	if err == nil && json.Unmarshal([]byte(done.Stdout), &vars) == nil && vars != nil {
		t.vars, t.lang = vars, languageOf(vars["GOVERSION"])
		delete(vars, "GOVERSION")
		vars["goversion"], vars["CCACHE_DISABLE"] = strings.TrimPrefix(t.lang, "go"), "1"
	}
	return t.vars, nil
}

// language is the version for conditions such as [go1.21]: go's, or else that which built this program.
func (t *toolchain) language() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return cmp.Or(t.lang, languageOf(runtime.Version()))
}

// languageOf gives "go1.26" for "go1.26.1 X:a" and for "devel go1.26-abc".
func languageOf(release string) string {
	release, _, _ = strings.Cut(strings.TrimPrefix(release, "devel "), " ")
	return version.Lang(release)
}
