package project

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/testkit"
)

func TestTheRootIsTheNearestConfigurationThenRepositoryThenDirectory(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{
		"p/starcheck.star": "", "p/m/go.mod": "", "g/.git": "", "g/m/go.mod": "",
	})
	if dir := fsutil.FindUp(dir, "starcheck.star", ".git", "go.mod"); dir != "" {
		t.Skip("the temporary directory is inside a project")
	}
	for _, c := range [][3]string{ // start, current directory, root
		{"p/m/t", ".", "p"}, {"g/t", "g/t", "g"}, {"g/m/t", "g", "g/m"}, {"n/t", "n", "n"}, {"n/t", "p", "n/t"},
	} {
		if got := findRoot(filepath.Join(dir, c[0]), filepath.Join(dir, c[1])); got != filepath.Join(dir, c[2]) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestPathsAndIDsSelectEachCaseOnce(t *testing.T) {
	files := map[string]string{
		"starcheck.star": "", "tests/a.star": "def test_x(): run('true')\ndef test_y(): run('true')",
	}
	for name := range strings.FieldsSeq("b.star _h.star .h.star _d/c.star testdata/c.star " +
		"vendor/c.star sub/c.star empty/notes.txt") {
		files["tests/"+name] = ""
	}
	root := testkit.WriteTree(t, files)
	const all = "tests/a.star::test_x tests/a.star::test_y tests/b.star tests/sub/c.star"
	for _, c := range [][3]string{ // current directory, paths, ids or error
		{".", "", all}, {"tests/sub", "", all}, {".", "tests tests/b.star ./tests/sub/..", all},
		{".", "tests/_h.star tests/testdata", "tests/_h.star tests/testdata/c.star"},
		{"tests/sub", "tests/a.star::test_y ../a.star::test_y", "tests/a.star::test_y"},
		{".", "tests/a.star::test_z", "tests/a.star has no case test_z; did you mean test_x?"},
		{".", "tests/b", "tests/b: no such file or directory; did you mean tests/b.star?"},
		{".", "tests/b.star tests/empty", "tests/empty holds no case: " +
			"a case is a .star file whose name does not start with _, or a directory with act.sh and assert.txt"},
		{".", "tests ..", ".. is outside the project at " + root + "; run it on its own"},
	} {
		planned, err := List(t.Context(), Config{Dir: filepath.Join(root, c[0])}, strings.Fields(c[1])...)
		var got []string
		if err != nil {
			got = append(got, err.Error())
		} else {
			for _, listed := range planned.Entries {
				got = append(got, listed.ID)
			}
		}
		if strings.Join(got, " ") != c[2] {
			t.Errorf("%q in %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
