# Finding, naming, choosing and judging cases.

load("_self.star", "case", "fails", "starcheck", "summary")

PASS = 'run("true")'

def test_walking_passes_over_helpers_and_fixtures():
    files({path: PASS for path in [
        "a.star",
        "sub dir/é.star",
        "_h.star",
        ".h.star",
        "_d/a.star",
        "testdata/a.star",
        "stdlib/a.star",
        "vendor/a.star",
        "node_modules/a.star",
    ]})
    write("starcheck.star", "suite()")
    check_lines(starcheck("list"), ["a.star", "sub dir/é.star"])
    summary(starcheck("_h.star", "testdata/a.star", "a.star", "."), "pass=4 fail=0")

def test_walking_follows_links_within_the_project_once():
    files({"starcheck.star": "", "more/b.star": PASS, "tests/a.star": PASS})
    symlink("../more", "tests/linked")
    symlink(".", "tests/loop")
    symlink("/", "tests/outside")
    check_lines(starcheck("list"), ["tests/a.star", "more/b.star"])

def test_a_project_inside_another_is_pointed_out():
    files({"starcheck.star": "", "sub/starcheck.star": "", "sub/a.star": PASS})
    check_lines(starcheck("."), "warning: sub/starcheck.star is not read in this run", mode = "contains")

def test_without_a_path_the_projects_tests_run():
    files({"a.star": PASS, "tests/b.star": PASS, "spec/c.star": PASS})
    check_lines(starcheck("list"), "tests/b.star")
    write("starcheck.star", 'suite(tests = ["spec"])')
    check_lines(starcheck("list", cwd = "tests"), "spec/c.star")

def test_ids_select_tests_and_rows():
    files({"starcheck.star": "", "tests/in/a.txt": "", "tests/in/b.txt": "", "tests/t.star": """
        def test_one():
            run("true")
        test_file = each(glob(source("in/*")), lambda path: run(["cat", path]))
    """})
    check_lines(starcheck("list"), ["tests/t.star::test_one", "tests/t.star::test_file/in/a.txt", "tests/t.star::test_file/in/b.txt"])
    summary(starcheck("tests/t.star::test_file"), "pass=2 fail=0")
    check_lines(starcheck("tests/t.star::test_file/in/b.txt", cwd = "tests/in"), ["File: in/b.txt", "pass=1 "], mode = "contains")
    summary(starcheck("--run", "one$"), "pass=1 fail=0")
    summary(starcheck("--skip", "one$"), "pass=2 fail=0")
    check_lines(starcheck("tests/t.star::test_file/in/c.txt", status = 2), "has no row", mode = "contains")

def refused(row):
    files({"empty/readme": "", "tests/t.star": "def test_one():\n    " + PASS})
    check_lines(starcheck(status = 2, *row[0]).stderr, row[1], mode = "contains")

test_bad_usage_exits_2 = each({
    "nothing matches": (["--run", "nosuch"], "no case selected"),
    "an empty directory": (["tests", "empty"], "empty holds no case"),
    "a missing path": (["tset"], "tset: no such file"),
    "a misspelt id": (["tests/t.star::test_oen"], "did you mean test_one?"),
    "a misspelt flag": (["--updte"], "did you mean --update?"),
    "a bad regex": (["--run", "("], "--run: "),
    "no jobs": (["-j0"], "above zero"),
}, refused)

def test_set_up_runs_afresh_for_each_case_and_is_then_frozen():
    summary(case("""
        sh("echo x >> log")
        NAMES = []
        def test_a():
            assert_eq(read("log"), "x\\n")
        def test_b():
            assert_eq(read("log"), "x\\n")
        def test_c():
            NAMES.append(run("true"))
    """, "-j1", status = 1), "pass=2 fail=1")

test_what_would_never_run_is_an_error = each({
    "a misspelt test": ('def tset_a():\n    run("false")\nrun("true")', "nothing refers to tset_a"),
    "a shadowed test": ('def test_a():\n    run("false")\ndef test_a():\n    run("true")', "t.star:3:5: test_a is given twice", "t.star:1:5"),
    "a discarded check": ('r = run("true")\nr.stdout == "no"', "t.star:2:1:", "use assert_eq"),
    "a nested test": ('def test_a():\n    run("true")\n    def test_b():\n        run("false")', "nothing refers to test_b"),
    "parameters": ("def test_a(x):\n    run(x)", "takes parameters"),
    "a constant": ("test_data = [1]", "not a function or a table"),
    "an empty table": ("test_a = each([], run)", "is empty"),
    "a row twice": ('test_a = each(["true", "true"], run)', "two rows named"),
    "a misspelt table": ('tset_a = each(["false"], run)\nrun("true")', "tset_a is a table that would never run"),
    "a misspelt lambda": ('tset_a = lambda: run("false")\nrun("true")', "nothing refers to tset_a"),
    "an unbound table": ('each(["false"], run)', "bind the table"),
    "a test in a loop": ('for c in ["false", "true"]:\n    test_a = lambda: run(c)', "in a loop"),
    "a returned comparison": ('test_a = lambda: run("true").stdout == "x"', "checks nothing"),
    "an idle script": ('write("a", "")', "start its name with _"),
}, lambda row: fails(*row))

def test_a_broken_script_is_one_failure_and_is_never_filtered_out():
    files({"a.star": "def (", "b.star": PASS})
    summary(starcheck(status = 1), "pass=1 fail=1")
    summary(starcheck("--run", "^b", status = 1), "pass=1 fail=1")

def test_skipping_everything_exits_125():
    summary(case('require("sh", "no-such-program")', status = 125), "pass=0 fail=0 skip=1")

def test_a_failure_outranks_a_skip():
    fails('defer(lambda: fail("late"))\nskip("early")', "late")

def test_fail_fast_counts_the_rest_as_not_run():
    summary(case('test_a = each(["true", "false", "echo"], run)', "--fail-fast", "-j1", status = 1), "pass=1 fail=1 not_run=1")

def test_cases_run_in_parallel_and_are_shown_in_order():
    check_lines(case("""
        def test_first():
            sh('until [ -f "$ROOT/go" ]; do sleep 0.01; done')
        def test_second():
            sh('touch "$ROOT/go"')
    """, "-j2"), ["t.star:", "✔ First ({{elapsed}})", "✔ Second ({{elapsed}})", "SUMMARY pass=2 fail=0"])

def test_cases_with_one_lock_do_not_overlap():
    summary(case("""
        def row(n):
            lock("db", "other%d" % n)
            sh('mkdir "$ROOT/held"; sleep 0.02; rmdir "$ROOT/held"')
        test_a = each(range(8), row)
    """, "-j8"), "pass=8 fail=0")
    fails('lock("a")\nlock("b")', "in one call")

def saved(bytes_of):
    write("my dir/t é.star", bytes_of('def test_a():\n\n    check_lines(run("echo é"), """\n        é\n    """, strict = True)\n'))
    summary(starcheck("my dir"), "pass=1 fail=0")

test_a_script_runs_however_it_was_saved = each({
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip(),
}, saved)
