# starcheck shell, and one run over every format.

load("_self.star", "gone", "left_nothing", "starcheck", "summary")

files("""
    -- starcheck.star --
    suite(
        build = 'printf "#!/bin/sh\\\\necho built\\\\n" > $BIN/tool; chmod +x $BIN/tool',
        littlecheck = ["checks/*.sql"],
        substitutions = {"tool": "tool"},
    )
    -- tests/a.star --
    def test_fails():
        write("d/note", "so far\\n")
        cd("d")
        setenv("STAGE", "two")
        defer(lambda: remove("note"))
        run("false")
        write("note", "too far\\n")
    def test_hangs():
        set_timeout(0.1)
        sleep(600)
    test_rows = each(["x", "y"], lambda row: sh("echo $1 > row", row))
    -- tests/old/act.sh --
    #!/bin/sh
    tool | tee made
    -- tests/old/assert.txt --
    built
    -- tests/old/fixture.star --
    not a script
    -- checks/q.sql --
    -- RUN: %tool
    -- CHECK: built
    -- other.sh --
    # RUN: sh %s
    echo $TZ
    # CHECK: UTC
""")
setenv("SHELL", "/bin/sh")

def test_one_run_takes_every_format():
    check_lines(starcheck("list"), ["tests/a.star::test_fails", "...", "tests/old", "checks/q.sql"])
    summary(starcheck("--skip", "fails|hangs"), "pass=4 fail=0")
    summary(starcheck("checks", "other.sh", "tests/old/act.sh"), "pass=3 fail=0")

def test_half_a_clitest_case_is_pointed_out():
    write("tests/half/act.sh", "")
    check_lines(starcheck("tests", "--run", "old"), "warning: tests/half: it has act.sh but no assert.txt", mode = "contains")

def test_failed_cases_of_other_formats_are_run_again():
    write("tests/old/assert.txt", "other\n")
    write("checks/q.sql", "-- RUN: echo a\n")
    summary(starcheck("tests/old", "checks", "other.sh", status = 1), "pass=1 fail=2")
    summary(starcheck("--failed", status = 1), "pass=0 fail=2")

def test_the_shell_opens_where_the_case_failed():
    r = starcheck("shell", "tests/a.star::test_fails", stdin = "cat note; echo $STAGE; tool; sleep 600 & echo $!; exit 7", status = 7)
    gone(check_lines(r, ["so far", "two", "built", "{{pid:number}}"]).pid)
    check_lines(r.stderr, ["tests/a.star:6:5: the command exited with status 1", "where tests/a.star::test_fails failed"], mode = "contains")
    left_nothing()

def test_the_shell_has_no_time_limit():
    check_lines(starcheck("shell", "tests/a.star::test_hangs", stdin = "sleep 0.2; echo still here"), "still here")

def test_the_shell_opens_for_a_row_and_for_a_clitest_directory():
    check_lines(starcheck("shell", "tests/a.star::test_rows/y", stdin = "cat row"), "y")
    check_lines(starcheck("shell", "tests/old", stdin = "cat $TEST_TEMP_DIR/made"), "built")

test_the_shell_is_for_one_case = each(
    ["tests/a.star", "tests/a.star::test_rows"],
    lambda id: check_lines(starcheck("shell", id, status = 2).stderr, "name one", mode = "contains"),
)
