package starcheck_test

import (
	"strings"
	"testing"
)

func TestOnlySysMakesSystemCalls(t *testing.T) {
	for _, f := range productFiles(t) {
		if strings.HasPrefix(f.path, "internal/sys/") {
			continue
		}
		for _, imported := range f.imports {
			if imported == "syscall" || strings.HasPrefix(imported, "golang.org/x/sys/") {
				t.Errorf("%s imports %s; give what it needs a portable name in internal/sys", f.path, imported)
			}
		}
	}
}
