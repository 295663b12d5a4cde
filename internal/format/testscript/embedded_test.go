package testscript_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/suite/suitetest"
)

func TestMain(m *testing.M) {
	suitetest.Main(m, map[string]func(){"greet": func() { fmt.Println(os.Args) }})
}

func TestScriptsUnderGoTestHaveItsProgramsAndItsShortFlag(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{
		"starcheck.star": `suite(testscript = "testdata/*.txt")`,
		"testdata/a.txt": fmt.Sprintf(
			"[short] greet true\n[!short] greet false\ncmp stdout want\n-- want --\n[greet %v]\n",
			testing.Short()),
	})
	suitetest.Run(t, suite.Config{Dir: dir})
}
