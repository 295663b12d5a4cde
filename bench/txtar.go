package main

// sortScript is a script of three programs, several checks and three files. # is its number.
const sortScript = `exec sort in.txt
cmp stdout sorted.txt
! stderr .
stdin in.txt
exec wc -l
stdout '^ *3$'
! exec grep missing notes/a.txt
grep 'case #' notes/a.txt

-- in.txt --
pear #
apple #
fig #
-- sorted.txt --
apple #
fig #
pear #
-- notes/a.txt --
case #
`

// txtarRows runs the very same scripts under starcheck and under a prebuilt test binary.
func txtarRows() []row {
	const scripts = 500
	return []row{{
		name: "txtar", maxRatio: 1, ours: passing(scripts, "testscript", "txtar"),
		peer:    command{tool: scriptsTest, args: []string{"-test.parallel=2"}, lines: map[string]int{"^PASS$": 1}},
		prepare: func(dir string) error { return writeEach(dir, "txtar/#.txtar", sortScript, scripts) },
	}}
}
