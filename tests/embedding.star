# A module of its own embeds starcheck under go test.

load("_self.star", "gone", "left_nothing", "use_go")

set_timeout("5m")
use_go()
copy(source("testdata/host"))
copy(source("//go.sum"))
write("go.mod", re.sub(r"^module (.*)", lambda m: "module example.com/host\nrequire %s v0.0.0\nreplace %s => %s" % (
    m[1], m[1], json.encode(getenv("ROOT")),
), read(source("//go.mod"))))
LOG = getenv("HOME") + "/log"
write("starcheck.star", 'suite(build = "echo build >> %s", env = {"LOG": "%s"})' % (LOG, LOG))
write("tests/a.star", dedent("""
    def test_shouts():
        assert_eq(shout("a"), "A")
    test_rows = each(["x", "y"], lambda row: sh("echo $1 >> $LOG", row))
    def test_skips():
        skip("not here")
"""))

def go_test(*args, **options):
    return run(["go", "test", "-vet=off"] + list(args), **options)

def test_each_case_is_a_subtest_and_run_skips_the_real_work():
    check_lines(go_test("-v"), [
        "--- PASS: TestCases/tests/a.star::test_shouts",
        "--- PASS: TestCases/tests/a.star::test_rows/y",
        "--- SKIP: TestCases/tests/a.star::test_skips",
    ], mode = "contains")
    remove(LOG)
    go_test("-run", "TestCases/nothing")
    assert_true(not exists(LOG))
    go_test("-run", "TestCases/tests/a.star::test_rows/y")
    check_lines(read(LOG), ["build", "y"])

def test_a_failure_points_at_the_script_and_one_setting_updates():
    write("tests/b.star", 'golden("kept")\ncheck_lines(shout("b"), "b")\n')
    r = go_test(status = 1)
    accept = check_lines(r, ["tests/b.star:2:26: text line 1 does not match", "accept: {{command:any}}"], mode = "contains")
    go_test(status = 1, env = {"STARCHECK_UPDATE": "false"})
    check_lines(go_test(status = 1, env = {"STARCHECK_UPDATE": "off"}), 'STARCHECK_UPDATE is "off"; want 1 or 0', mode = "contains")
    sh(accept.command)
    assert_contains(read("tests/b.star"), '"B"')
    go_test()

def test_the_rerun_command_works_from_the_modules_root():
    files({"sub/a.star": "assert_eq(1, 2)", "sub/sub_test.go": """
        //go:build slow

        package sub

        import (
            "testing"

            "github.com/starcheck/starcheck/suite"
            "github.com/starcheck/starcheck/suite/suitetest"
        )

        func TestSub(t *testing.T) { suitetest.Run(t, suite.Config{}, "a.star") }
    """})
    rerun = check_lines(go_test("-tags=slow", "./sub", status = 1), "rerun:  {{command:any}}", mode = "contains")
    for directory in [".", "sub"]:
        check_lines(sh(rerun.command, cwd = directory, status = 1), "got 1, want 2", mode = "contains")

def test_the_rerun_command_names_a_package_main_and_keeps_the_race_detector():
    files({"cmd/a.star": "assert_eq(1, 2)", "cmd/main.go": "package main\n\nfunc main() {}\n", "cmd/main_test.go": """
        package main

        import (
            "testing"

            "github.com/starcheck/starcheck/suite"
            "github.com/starcheck/starcheck/suite/suitetest"
        )

        func TestCmd(t *testing.T) { suitetest.Run(t, suite.Config{}, "a.star") }
    """})
    flags = ["-race"] if run("go env CGO_ENABLED").stdout.strip() == "1" else []
    rerun = check_lines(go_test(status = 1, *(flags + ["./cmd"])), "rerun:  {{command:any}}", mode = "contains")
    assert_contains(rerun.command, " ".join(["go test"] + flags + ["example.com/host/cmd -run"]))
    check_lines(sh(rerun.command, status = 1), "got 1, want 2", mode = "contains")

def test_editing_any_file_of_the_project_invalidates_the_cache():
    files({"tests/b.star": 'golden(run(["cat", source("testdata/in")]), file = "want")', "tests/want": "1", "tests/testdata/in": "1"})
    for path in ["tests/want", "tests/testdata/in", "tests/b.star"]:
        sh("find . -exec touch -t 202001010000 {} +")  # go caches nothing that depends on a file just written
        go_test(".")
        check_lines(go_test("."), "(cached)", mode = "contains")
        before = read(path)
        write(path, "2")
        go_test(".", status = 1)
        write(path, before)

def test_a_hung_case_fails_before_the_deadline_and_leaves_nothing():
    write("tests/a.star", 'sh("echo $$ > $LOG; exec sleep 600")')
    r = go_test("-timeout=3s", status = 1)
    check_lines(r, "tests/a.star:1:1: stopped, as go test's -timeout is about to run out", mode = "contains")
    check_lines(r, "panic", mode = "absent")
    gone(read(LOG))
    left_nothing()

def test_a_failed_build_fails_the_test():
    write("starcheck.star", 'suite(build = "echo $((6*7)) errors; false")')
    check_lines(go_test(status = 1), "42 errors", mode = "contains")

def test_main_makes_functions_programs_that_race_and_cover_reach():
    require("gcc")
    files({"prog/main.go": """
        package main

        import "os"

        func main() {
            if len(os.Args) > 1 {
                n, done := 0, make(chan bool)
                go func() { n++; done <- true }()
                n++
                <-done
            }
        }
    """, "prog/main_test.go": """
        package main

        import (
            "testing"

            "github.com/starcheck/starcheck/suite"
            "github.com/starcheck/starcheck/suite/suitetest"
        )

        func TestMain(m *testing.M) { suitetest.Main(m, map[string]func(){"prog": main}) }

        func TestCases(t *testing.T) { suitetest.Run(t, suite.Config{}, "a.star") }
    """, "prog/a.star": 'run("prog")'})
    covered = r"coverage: {{[1-9][\d.]*}}% of statements"
    check_lines(go_test("-covermode=count", "./prog"), covered, mode = "contains")
    check_lines(go_test("-race", "-cover", "./prog"), covered, mode = "contains")
    write("prog/a.star", 'run("prog race", status = "any")')
    check_lines(go_test("-race", "-cover", "./prog", status = 1), "crashed with a data race", mode = "contains")

def test_a_host_can_be_the_whole_command():
    write("acme/main.go", dedent("""
        package main

        import (
            "io/fs"
            "os"
            "testing/fstest"

            "github.com/starcheck/starcheck/cli"
            "github.com/starcheck/starcheck/interp"
            "github.com/starcheck/starcheck/suite"
            "go.starlark.net/starlark"
        )

        func main() {
            library := fstest.MapFS{"hi.star": {Data: []byte("def hi():\\n  'Greets.'\\n  return 'hi'")}}
            os.Exit(cli.Main(suite.Config{
                Builtins:  []interp.Builtin{{Name: "product", Value: starlark.String("notes")}},
                Libraries: map[string]fs.FS{"acme": library},
                CaseEnv:   []string{"A=1"},
            }))
        }
    """))
    run("go build -o acmecheck ./acme")
    write("b.star", 'load("@acme//hi.star", "hi")\nassert_eq((hi(), product, getenv("A")), ("hi", "notes", "1"))')
    run("./acmecheck b.star")
    run("./acmecheck list b.star", stdout = "b.star")
    run("./acmecheck repeat -n 2 b.star")
    check_lines(run("./acmecheck doc hi"), ["@acme//hi.star", "Greets."], mode = "contains")
