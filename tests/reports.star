# Each script in testdata/failing is meant to fail, and its whole report is on file.

load("_self.star", "starcheck")

SCRUB = {"{{elapsed}}": "0.00s", r"{{TMPDIR}}/sc{{\d+}}": "<run>", "PATH: {{.*}}": "PATH: <path>"}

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
