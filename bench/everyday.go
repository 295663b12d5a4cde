package main

import (
	"errors"
	"fmt"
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
		name: name, maxRatio: maxRatio, ours: ours,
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
			"exec "+strings.Join(seed, "\nexec ")+"\nexec git tag v#\nexec git describe --tags\nstdout '^v#$'\n-- seed.txt --\nseed\n",
			map[string]string{"star/_repo.star": "def repository():\n    write(\"seed.txt\", \"seed\\n\")\n    run(\"" +
				strings.Join(seed, "\")\n    run(\"") + "\")\n"}),
		everyday("everyday-waiting", 40, 0.35, `run("sleep 0.2")`, "exec sleep 0.2\n", nil),
	}
}
