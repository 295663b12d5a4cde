# Each script in testdata/failing is meant to fail, and its whole report is on file.

load("_self.star", "case", "starcheck")

SCRUB = {
    "{{elapsed}}": "0.00s",
    r"{{TMPDIR}}/sc{{\d+}}": "<run>",
    "PATH: {{.*}}": "PATH: <path>",
    r"runs/{{[^/]+}}/values/{{[0-9a-f]+}}": "runs/<run>/values/<digest>",
}

def reports(script):
    copy(source("testdata/failing"), "tests")
    golden(starcheck("tests/" + script.split("/")[-1], status = 1), scrub = SCRUB)

test_a_failure_explains_itself = each({
    path.split("/")[-1].removesuffix(".star"): path
    for path in glob(source("testdata/failing/[a-z]*.star"))
}, reports)

files("""
    -- mixed/a.star --
    def test_says_hello():
        print("about to")
        check_lines(sh("echo hello; echo careful >&2"), "hello")
    def test_is_skipped():
        skip("not today")
    def test_has_a_known_bug():
        xfail("off by one")
        assert_eq(1, 2)
    test_echoes = each(["x", "y z"], lambda word: check_lines(run(["echo", word]), "x"))
    -- mixed/b.star --
    golden("new\\n")
""")

def shown(flags):
    golden(starcheck("mixed", status = 1, *flags), scrub = SCRUB)

test_a_run_is_shown = each({"plain": [], "verbose": ["-v", "-j2"], "quiet": ["-q"], "colour": ["--color=always"]}, shown)

def test_rerun_commands_work_from_where_one_stands():
    write("starcheck.star", "")
    rerun = check_lines(starcheck("a.star", cwd = "mixed", status = 1), "rerun:  {{command:any}}", mode = "contains")
    check_lines(sh(rerun.command, cwd = "mixed", status = 1), "SUMMARY pass=0 fail=1", mode = "contains")

def whole(result, name = "stdout"):
    return check_lines(result, "whole %s: {{path:any}}" % name, mode = "contains").path

def test_the_whole_output_is_on_file_until_its_run_is_dropped():
    files({"starcheck.star": "", "sub/t.star": 'check_lines(run("seq 1000"), "1")', "ok.star": "assert_eq(1, 1)"})
    path = "sub/" + whole(starcheck("t.star", cwd = "sub", status = 1))
    assert_eq(read(path), run("seq 1000").stdout)
    sh("for i in $(seq 50); do starcheck ok.star; done")
    assert_true(not exists(path))
    assert_eq(glob(".starcheck/kept/*", allow_empty = True), [])

def test_a_long_stream_of_a_failed_command_is_on_file():
    assert_eq(read(whole(case('sh("seq 1000 >&2; exit 1")', status = 1), "stderr")), run("seq 1000").stdout)

def test_no_output_is_kept_without_the_history():
    r = case('check_lines(run("seq 1000"), "1")', "--no-history", status = 1)
    check_lines(r, "not shown", mode = "contains")
    check_lines(r, "whole", mode = "absent")
    assert_true(not exists(".starcheck"))

def test_variables_and_whole_outputs_hold_no_secret():
    write("starcheck.star", 'suite(pass_env = ["API_TOKEN"])')
    r = case("""
        for text in ["x" * 96 + getenv("API_TOKEN")]:
            assert_eq((text + "\\n") * 100, "")
    """, env = {"API_TOKEN": "hunter2-hunter2"}, status = 1)
    check_lines(r, "hun", mode = "absent")
    check_lines(r, 'in the loop: text = "{{x+}}***', mode = "contains")
    assert_eq(read(whole(r, "text")), ("x" * 96 + "***\n") * 100)

def test_colour_marks_a_difference_without_carets():
    r = case('assert_eq("copied 1482 files, 17 bytes", "copied 1482 files, 18 bytes")', "--color=always", status = 1)
    check_lines(strip_ansi(r.stdout), "copied 1482 files, 18 bytes", mode = "contains")
    check_lines(r, r"{{^ +\^$}}", mode = "absent")
    check_lines(starcheck("t.star", status = 1), r"{{^ *\^$}}", mode = "contains")
