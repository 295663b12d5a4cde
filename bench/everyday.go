package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// seedRepository makes a git repository of 8 commits, one command a line.
func seedRepository() (commands []string) {
	commands = []string{"git init -q -b main"}
	for i := range 8 {
		commands = append(commands,
			fmt.Sprintf("cp seed.txt f%d.txt", i), "git add .",
			fmt.Sprintf("git -c user.name=a -c user.email=a@example.com commit -q -m c%d", i))
	}
	return commands
}

// everyday is a row of n cases beside a prebuilt testscript, each tool with its default settings.
func everyday(name string, n int, maxRatio float64, star, txtar string, more map[string]string) row {
	ours := passing(n, "star")
	ours.args = []string{"star"}
	return row{
		name: name, maxRatio: maxRatio, repeats: 3, everyday: true, ours: ours,
		peer: command{tool: scriptsTest, lines: map[string]int{"^PASS$": 1}},
		prepare: func(dir string) error {
			err := errors.Join(writeEach(dir, "star/#.star", star, n), writeEach(dir, "txtar/#.txtar", txtar, n))
			for name, text := range more {
				err = errors.Join(err, write(dir, name, text))
			}
			return err
		},
	}
}

func everydayRows() []row {
	seed := seedRepository()
	return []row{
		staticRow(),
		everyday("everyday-files", 500, 0.75,
			`files({"a.txt": "pear #\nfig\n", "b.txt": "apple\n", "sub/c.txt": "plum\n"})
run("sort a.txt b.txt sub/c.txt", stdout = ["apple", "fig", "pear #", "plum"])
run("wc -l a.txt", stdout = "2 a.txt")
`,
			`exec sort a.txt b.txt sub/c.txt
stdout '^apple\nfig\npear #\nplum$'
exec wc -l a.txt
stdout '^2 a.txt$'
-- a.txt --
pear #
fig
-- b.txt --
apple
-- sub/c.txt --
plum
`, nil),
		everyday("everyday-git", 60, 0.3,
			`load("_repo.star", "repository")
fixture(repository)
run("git tag v#")
run("git describe --tags", stdout = "v#")
`,
			"exec "+strings.Join(seed, "\nexec ")+
				"\nexec git tag v#\nexec git describe --tags\nstdout '^v#$'\n-- seed.txt --\nseed\n",
			map[string]string{"star/_repo.star": "def repository():\n    write(\"seed.txt\", \"seed\\n\")\n    run(\"" +
				strings.Join(seed, "\")\n    run(\"") + "\")\n"}),
		everyday("everyday-waiting", 40, 0.35, `run("sleep 0.2")`, "exec sleep 0.2\n", nil),
	}
}

// staticRow has cases of one program that costs next to nothing, so that it shows the runners' own work.
func staticRow() row {
	const n = 1000
	r := everyday("everyday-static", n, 0.5, "", "", nil)
	r.prepare = func(dir string) error {
		program := filepath.Join(dir, "echo")
		if out, err := exec.Command("cc", "-O2", "-static", "-o", program, "testdata/echo.c").CombinedOutput(); err != nil {
			return fmt.Errorf("cc: %w: %s", err, out)
		}
		return errors.Join(
			writeEach(dir, "star/#.star", strings.ReplaceAll(starCase, "/bin/echo", program), n),
			writeEach(dir, "txtar/#.txtar", strings.ReplaceAll(txtarCase, "/bin/echo", program), n))
	}
	return r
}

// rebuildRow runs the first case of a Go project that has not changed, beside a go build with nothing to do.
func rebuildRow() row {
	return row{
		name: "rebuild", maxRatio: 1.5, repeats: 6,
		setUp: &command{tool: starcheck, args: []string{"init"}},
		ours:  command{tool: starcheck, lines: map[string]int{"^SUMMARY pass=[1-9] fail=0$": 1}},
		peer:  command{tool: goBuild, args: []string{"build", "-o", "notes", "."}},
		prepare: func(dir string) error {
			return errors.Join(write(dir, "go.mod", "module notes\n\ngo 1.26\n"), write(dir, "main.go", `package main

import (
	"flag"
	"net/http"
)

func main() {
	url := flag.String("url", "", "where the notes are")
	if flag.Parse(); *url != "" {
		_, _ = http.Get(*url)
	}
}
`))
		},
	}
}
