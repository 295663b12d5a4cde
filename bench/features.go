package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// featureSize is what # stands for in a feature's work.
const featureSize = 5000

const featureLoads = `load("@stdlib//files.star", "check_changes", "snapshot")
load("@stdlib//http.star", "route", "serve")
load("@stdlib//json.star", "check_json")
`

// features are the bodies of cases that each lean on one built-in.
var features = []struct{ name, body string }{
	{"json", `v = [{"id": i, "tags": [1, {"a": str(i)}]} for i in range(# * 10)]; check_json(json.encode(v), v)`},
	{"tree", `sh("seq # | xargs touch"); assert_contains(str(tree(".")), "#")`},
	{"glob", `sh("mkdir -p a/b; cd a/b; seq # | xargs touch"); assert_eq(len(glob("**/b/*")), #)`},
	{"changes", `sh("seq # | xargs touch"); s = snapshot(); write("new", ""); check_changes(s, added = ["new"])`},
	{"screen", `p = start("seq #00", tty = True); p.wait(); assert_contains(p.screen(), "#00")`},
	{"shell", `s = start_shell(); _ = [s.run("echo %d" % i, stdout = str(i)) for i in range(#)]`},
	{"http", `api = serve(route("GET /a")); run(["curl", "-s", api.url + "/a?[1-#]"]); assert_eq(len(api.requests()), #)`},
}

func featureCase(name, body string) string {
	return fmt.Sprintf("def test_%s():\n    %s\n", name, body)
}

// featureRows time each feature at two sizes, and all of them through each way to embed starcheck.
func featureRows() (rows []row) {
	status, summary := 0, `^SUMMARY pass=[1-9]\d* fail=0$`
	tenfold := func(name, file string, text func(n int) string, args ...string) {
		side := func(dir string) command {
			return command{
				tool: starcheck, args: slices.Concat(args, []string{filepath.Join(dir, file)}), status: status,
				lines: map[string]int{summary: 1},
			}
		}
		rows = append(rows, row{
			name: "feature-" + name, maxRatio: 12, maxRuns: 3, ours: side("all"), peer: side("tenth"),
			prepare: func(dir string) error {
				return errors.Join(write(dir, "all/"+file, text(featureSize)), write(dir, "tenth/"+file, text(featureSize/10)))
			},
		})
	}
	sized := func(text string) func(int) string {
		return func(n int) string { return strings.ReplaceAll(text, "#", strconv.Itoa(n)) }
	}
	numbered := func(part string) func(int) string {
		return func(n int) string {
			var text strings.Builder
			for i := range n {
				text.WriteString(sized(part)(i))
			}
			return text.String()
		}
	}
	all := featureLoads
	for _, f := range features {
		tenfold(f.name, "t.star", sized(featureLoads+featureCase(f.name, f.body)))
		all += sized(featureCase(f.name, f.body))(featureSize)
	}
	tenfold("cram", "t.t", numbered("  $ echo #\n  #\n"))
	tenfold("markdown", "t.md", numbered("Text.\n\n```console\n$ echo #\n#\n```\n"))
	tenfold("txtar", "t.txtar", func(n int) string { return numbered("grep # f#\n")(n) + numbered("-- f# --\n#\n")(n) })
	table := sized(`test_a = each(range(#), lambda i: assert_contains("a %d" % i, str(i)))`)
	tenfold("html", "t.star", table, "--html", "page.html")
	summary = `^AUDIT findings=0 `
	tenfold("audit", "t.star", sized(`test_a = each(range(# // 5), lambda i: check_lines(run("echo %d" % i), str(i)))`),
		"audit")
	status, summary = 1, `^SUMMARY pass=0 fail=[1-9]\d*$`
	tenfold("failures", "t.star", func(n int) string {
		return "test_a = each([\n" + numbered("    ('a #', 'b #'),\n")(n) + "], lambda a, b: check_lines(a, b))\n"
	})

	embedded := func(name, test, jobs string) row {
		peer := passing(len(features))
		peer.args = []string{jobs, "t.star"}
		return row{
			name: name, maxRatio: 1.3, maxRuns: 3, peer: peer,
			ours:    command{tool: benchHost, args: []string{"-test.run", test}, lines: map[string]int{"^PASS$": 1}},
			prepare: func(dir string) error { return write(dir, "t.star", all) },
		}
	}
	return append(rows, embedded("features-suitetest", "Suitetest", "-j2"), embedded("features-exec", "Exec", "-j1"))
}
