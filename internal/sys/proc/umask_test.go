package proc

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestBehindAShellACommandKeepsItsNameArgumentsAndEnvironment(t *testing.T) {
	g := newGroup(t)
	g.InheritUmask = true
	s := shell(`umask; printf '%s|' "$@"`, "a b", "", "-x", "c=d")
	s.Args = append([]string{"sh", "-c", `umask 077; exec "$@"`, "sh", "/bin/sh"}, viaShell(s).Args[1:]...)
	expect(t, run(t, g, s), Result{Stdout: "0022\na b||-x|c=d|"})

	search := os.Getenv("PATH")
	path, err := LookPath("sh", search, "/")
	check(t, err)
	named := Spec{Path: path, Args: []string{"sh", "-c", "echo $0"}, Env: []string{"PATH=" + search}}
	expect(t, run(t, g, viaShell(named)), Result{Stdout: "sh\n"})

	env := []string{"A=secret", "IFS=x", "PWD=/nowhere", "a.b=c"}
	wrapped := viaShell(Spec{Path: "/usr/bin/env", Args: []string{"env"}, Env: env})
	if got := slices.Sorted(slices.Values(strings.Fields(run(t, g, wrapped).Stdout))); !slices.Equal(got, env) {
		t.Errorf("the environment is %q", got)
	}
	if slices.Contains(wrapped.Args, env[0]) {
		t.Errorf("a variable shows among the arguments: %q", wrapped.Args)
	}

	odd := writeFile(t, t.TempDir(), "a=b/program", "#!/bin/sh\necho ran", 0o755)
	expect(t, run(t, g, viaShell(Spec{Path: odd, Args: []string{odd}})), Result{Stdout: "ran\n"})
}

func TestBehindAShellWhatCannotStartIsStillRefused(t *testing.T) {
	for _, text := range []string{"", "echo no first line", "#!/no/such/shell\n", "#!/bin/sh\r\n"} {
		path := writeFile(t, t.TempDir(), "program", text, 0o755)
		if r, err := newGroup(t).Run(t.Context(), viaShell(Spec{Path: path, Args: []string{path}})); err == nil {
			t.Errorf("%q started: %+v", text, r)
		}
	}
}
