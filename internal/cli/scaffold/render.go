package scaffold

import (
	"fmt"
	"strconv"
	"strings"
)

// quote spells printable text as a Starlark string, with as few escapes as it can.
func quote(text string) string {
	switch {
	case !strings.ContainsAny(text, `"\`):
	case !strings.ContainsAny(text, `'\`):
		return "'" + text + "'"
	case !strings.Contains(text, `"""`) && !strings.HasSuffix(text, `"`) && !strings.HasSuffix(text, `\`):
		return `r"""` + text + `"""`
	}
	return strconv.Quote(text)
}

func (p *project) config(suites []Suite) string {
	var b strings.Builder
	b.WriteString("# `starcheck doc suite` explains every setting.\nsuite(\n    tests = [\"tests\"],\n")
	const on, off = "    ", "    # " // how a setting's lines start
	list := func(lead, comment, name string, items []string) {
		if len(items) == 0 {
			return
		}
		fmt.Fprintf(&b, "    # %s\n%s%s = [\n", comment, lead, name)
		for _, item := range items {
			fmt.Fprintf(&b, "%s    %s,\n", lead, quote(item))
		}
		b.WriteString(lead + "],\n")
	}
	for _, s := range suites {
		if s.Off {
			list(off, "These have console examples. Read their commands before you let them run.", s.Format, s.Globs)
		} else {
			list(on, "Your "+s.Format+" files. Each is a case.", s.Format, s.Globs)
		}
	}
	const aboutBuild = "Runs once per run. What it puts in $BIN is first on every case's PATH."
	if list(on, aboutBuild, "build", p.build); p.build == nil {
		fmt.Fprintf(&b, "    # %s\n    # build = 'make && cp myprogram \"$BIN\"',\n", aboutBuild)
	}
	list(on, "More directories for PATH.", "path", p.path)
	if len(p.env) > 0 {
		fmt.Fprintf(&b, "    # Each case has an empty $HOME, so %s's tools are told where things are.\n"+
			"    env = {\n", p.kind)
		for _, entry := range p.env {
			fmt.Fprintf(&b, "        %s: %s,\n", quote(entry[0]), quote(entry[1]))
		}
		b.WriteString("    },\n")
	}
	list(on, "Cases take these from your environment.", "pass_env", p.passEnv)
	return b.String() + ")\n"
}

const aboutCases = "# Each test_ function is a case, with an empty directory of its own.\n" +
	"# `starcheck doc` lists what it can call.\n\n"

func (p *project) firstCase() string {
	if p.program == "" {
		return aboutCases + `def test_sort_orders_lines():
    # Put your own program in the place of sort.
    write("fruit.txt", "pear\napple\n")
    check_lines(run("sort fruit.txt"), """
        apple
        pear
    """)
`
	}
	return aboutCases + fmt.Sprintf(`def test_starts_without_crashing():
    # A program that has no --help may answer with a usage error.
    result = run([%s, "--help"], status = [0, 1, 2, 64], timeout = "10s")
    check_lines(result, %s, mode = "absent")

    # To hold it to what it prints today, add this line and run starcheck --update:
    # golden(result.stdout + result.stderr)
`, quote(p.program), quote(p.crash))
}
