package suite

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
)

func TestAnEmbeddedRunIsRecordedOnlyIfAsked(t *testing.T) {
	for _, asked := range []bool{false, true} {
		dir := testkit.WriteTree(t, map[string]string{"t.star": "assert_true(True)"})
		if _, err := Run(t.Context(), Config{Dir: dir, Env: []string{}, History: asked}); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(filepath.Join(dir, ".starcheck")); (err == nil) != asked {
			t.Errorf("with History %v: %v", asked, err)
		}
	}
}
