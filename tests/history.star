load("_self.star", "case", "starcheck", "summary")

FILE = "testdata/golden/t/script.golden"
ECHO = 'golden(read(source("out")))'

def says(result, *parts):
    check_lines(result.stdout + result.stderr, list(parts), mode = "contains")

def gives(text, *args, **options):
    """Runs a case whose golden value is text."""
    write("out", text)
    return case(ECHO, *args, **options)

def test_plain_scripts_are_run_classified_and_watched():
    write("tests/scripts/a.sh", "echo one\n")
    write("tests/scripts/b.sh", "echo wrong\n")
    write("tests/scripts/c d.sh", "echo three\n")
    write("tests/all.star", 'test_prints = each(glob(source("scripts/*.sh")), lambda path: golden(run(["sh", path])))')
    b = "tests/all.star::test_prints/scripts/b.sh"
    summary(starcheck(status = 1), "pass=0 fail=0 unclassified=3")
    says(starcheck("results", status = 1), "run 1, ", "+ wrong", "accept: starcheck classify success " + b)

    check_lines(starcheck("classify", "failed", b), "rejected: " + b)
    summary(starcheck("--unclassified", status = 1), "pass=0 fail=0 unclassified=2")
    check_lines(starcheck("classify", "success"), ["updated: {{any}}a.sh.golden", "updated: {{any}}c+d.sh.golden"])
    summary(starcheck("results", "1", status = 1), "pass=2 fail=1")
    check_lines(starcheck("--unclassified"), "nothing to run: no unclassified cases")
    says(starcheck("--failed", status = 1), "this value was rejected", "`starcheck classify success %s` will" % b, "SUMMARY pass=0 fail=1")

    write("tests/scripts/b.sh", "echo two\n")
    summary(starcheck("--failed", status = 1), "pass=0 fail=0 unclassified=1")
    starcheck("classify", "success")
    summary(starcheck(), "pass=3 fail=0")
    check_lines(starcheck("--failed"), "nothing to run: no failed cases")

    write("tests/scripts/b.sh", "echo 2\n")
    starcheck(status = 1)
    starcheck(status = 1)
    check_lines(starcheck("history", b), """
        tests/all.star::test_prints/scripts/b.sh
        latest:     fail since run 6, {{date}} {{any}}
        verdicts:   ?x?✔xx  (runs 1 to 7)
        flake rate: 67%
        timing:     {{any}} median {{elapsed}}, last {{elapsed}}, trend {{elapsed}} to {{elapsed}}
    """)
    says(starcheck("history"), r"7 {{.* +2 +1 +0 +0 +0}}", "since run 6  ?x?✔xx  " + b, "flakiest:", "slowest:")
    says(starcheck("classify", "success"), "no unclassified cases", "values that wait: 1")
    starcheck("classify", "success", b)
    summary(starcheck("results"), "pass=3 fail=0")

def test_a_rejected_value_is_accepted_only_by_its_id():
    gives("bad\n", status = 1)
    starcheck("classify", "failed")
    says(gives("bad\n", "--update", status = 1), "this value was rejected", "SUMMARY pass=0 fail=1")
    gives("bad\n", "--update", "--no-history", status = 1)
    starcheck("classify", "success")
    assert_true(not exists(FILE))
    starcheck("classify", "success", "t.star")
    assert_eq(read(FILE), "bad\n")
    remove(FILE)
    summary(gives("bad\n", status = 1), "pass=0 fail=0 unclassified=1")

def test_any_bytes_are_accepted_as_they_came():
    case(r'golden(b"\xff\x00\r\n" * 50000)', status = 1)
    starcheck("classify", "success")
    starcheck("t.star")

def test_results_are_judged_against_todays_golden_files():
    gives("one\n", "--update")
    starcheck("t.star")
    write(FILE, "two\n")
    says(starcheck("results", status = 1), "has changed since this run")
    gives("three\n", status = 1)
    write(FILE, "four\n")
    says(starcheck("results", status = 1), "- four", "+ three")
    says(starcheck("classify", "success", "t.star", status = 2), "changed on disk")
    assert_eq(read(FILE), "four\n")
    says(starcheck("results", "9", status = 2), "there is no run 9")

def test_results_show_the_recorded_steps():
    case('run("echo hello")')
    says(starcheck("results", "-v"), "$ echo hello", "stdout: hello")

def refused(row):
    case(row[0], status = 1, env = {"API_TOKEN": "hunter2hunter2"})
    says(starcheck("classify", "success", "t.star", status = 2), row[1])
    assert_eq(glob("testdata/**/*.golden") + glob("*.txt"), [])

test_classify_has_the_guards_of_an_update = each({
    "another failure": ('golden("a")\nfail("no")', "fails for another reason"),
    "a case that stops early": ('golden("a")\nskip("later")', "did not run to its end"),
    "a secret": ('golden("hunter2" * 2)', "held a secret"),
    "check_lines": ('check_lines("a", "b")', "only --update can accept"),
    "two values": ('def test_a(): golden("a", file = "x.txt")\ndef test_b(): golden("b", file = "x.txt")', "different values"),
}, refused)

def test_a_file_that_another_case_passes_with_is_left_alone():
    write("x.txt", "a")
    case('def test_a(): golden("a", file = "x.txt")\ndef test_b(): golden("b", file = "x.txt")', status = 1)
    says(starcheck("classify", "success", "t.star::test_b", status = 2), "different values")

def test_an_update_of_one_case_does_not_break_another_that_shares_its_file():
    files({"x.txt": "a", "other.star": 'golden(read(source("in")), file = "x.txt")', "in": "a"})
    case('golden("b", file = "x.txt")', "other.star", status = 1)
    says(starcheck("t.star", "--update", status = 2), "other.star (as it last ran; update them together)")
    assert_eq(read("x.txt"), "a")
    write("in", "b")
    summary(starcheck("--update"), "pass=2 fail=0")
    assert_eq(read("x.txt"), "b")

def just_accepted(command):
    files({"t.star": 'golden("a", file = "x.txt")', "other.star": 'golden("a", file = "x.txt")'})
    starcheck(status = 1)
    starcheck(*command.split())
    case('golden("b", file = "x.txt")', "--update", status = 2)
    assert_eq(read("x.txt"), "a")

test_nor_one_that_was_just_accepted_by = each(["--update", "classify success"], just_accepted)

def test_a_case_that_is_gone_holds_no_file_back():
    files({"x.txt": "a", "old.star": 'golden("a", file = "x.txt")', "stays.star": 'def test_a(): golden("a", file = "x.txt")'})
    case('def test_old(): golden("a", file = "x.txt")', "old.star", "stays.star")
    remove("old.star")
    write("stays.star", 'def test_b(): run("true")')
    case('def test_new(): golden("b", file = "x.txt")', "--update")
    assert_eq(read("x.txt"), "b")

def test_a_pass_at_a_retry_is_remembered_as_flaky():
    script = """sh('test -e "$ROOT/tried" || { touch "$ROOT/tried"; exit 1; }')\ngolden("a")"""
    summary(case(script, "--retries=1", "--update"), "pass=1 fail=0 flaky=1")
    summary(starcheck("results"), "pass=1 fail=0 flaky=1")
    case(script)
    says(starcheck("history", "t.star"), "verdicts:   ~✔", "flake rate: 50%")

def test_a_renamed_case_leaves_no_value_waiting():
    case('def test_old(): golden("a")', status = 1)
    case('def test_new(): golden("a")', status = 1)
    check_lines(starcheck("classify", "success"), "updated: testdata/golden/t/test_new.golden")

def test_a_misspelt_id_is_an_error():
    case('def test_add(): golden("a")', status = 1)
    says(starcheck("classify", "success", "t.star::test_ad", status = 2), "did you mean t.star::test_add?")

def test_failed_runs_what_was_never_reached():
    script = 'def test_a(): run("%s")\ndef test_b(): run("true")\ntest_c = each(["x", "y"], lambda row: run("true"))'
    summary(case(script % "false", "-j1", "--fail-fast", status = 1), "pass=0 fail=1 not_run=2")
    starcheck("t.star::test_c/x")
    summary(case(script % "true", "--failed"), "pass=4 fail=0")
    says(starcheck("--failed"), "no failed cases")

def test_failed_runs_what_a_kill_cut_off():
    case('def test_a(): run("true")\ndef test_b(): sh("kill -KILL $PPID")\ndef test_c(): run("true")', "-j1", status = "SIGKILL")
    says(starcheck("results", status = 1), "the run was killed", "SUMMARY pass=1 fail=0 not_run=2")
    write("t.star", "".join(['def test_%s(): run("true")\n' % name for name in ["a", "b", "c"]]))
    summary(starcheck("--failed"), "pass=2 fail=0")
    says(starcheck("--failed"), "no failed cases")

def test_failed_leaves_out_what_is_gone():
    write("gone.star", 'fail("no")')
    write("t.star", 'def test_a(): fail("no")\ntest_t = each(["true", "false", "nope"], run)')
    starcheck(status = 1)
    remove("gone.star")
    write("t.star", 'test_t = each(["true", "false"], run)')
    says(starcheck("--failed", status = 1), "gone.star no longer", "test_a no longer", "test_t/nope no longer", "SUMMARY pass=0 fail=1")
    write("t.star", 'test_t = each(["true"], run)')
    says(starcheck("--failed"), "test_t/false no longer", "SUMMARY pass=0 fail=0")
    check_lines(starcheck("--failed"), "nothing to run: no failed cases")

def test_a_file_that_did_not_parse_reruns_whole():
    case("def test_a(:", status = 1)
    write("t.star", 'def test_a(): run("true")\ndef test_b(): run("true")')
    starcheck("t.star::test_a")
    summary(starcheck("--failed"), "pass=2 fail=0")
    says(starcheck("--failed"), "no failed cases")

def test_paths_narrow_a_rerun():
    files({"a.star": 'fail("a")', "b.star": 'fail("b")', "c.star": 'run("true")'})
    says(starcheck("--failed"), "no run has been recorded")
    starcheck(status = 1)
    summary(starcheck("--failed", "a.star", "c.star", status = 1), "pass=0 fail=1")
    says(starcheck("--failed", "c.star"), "no failed cases")
    summary(starcheck("--failed", "--skip", "a.star", status = 1), "pass=0 fail=1")

def test_a_misspelt_choice_of_failed_cases_is_an_error():
    files({"a.star": 'test_t = each(["good", "bad"], lambda row: assert_eq(row, "good"))', "b.star": 'run("true")'})
    starcheck(status = 1)
    says(starcheck("--failed", "--run", "nosuch", status = 2), "no case selected")
    says(starcheck("--failed", "a.star::test_t/bat", status = 2), 'has no row "bat"')
    says(starcheck("--failed", "--run", "b.star"), "no failed cases among those selected")
    write("testdata/c.star", 'run("true")')
    starcheck("testdata/c.star")
    says(starcheck("--failed", "--run", "testdata"), "no failed cases among those selected")
    says(starcheck("--failed", "a.star::test_t/good"), "no failed cases among those selected")

def test_the_history_is_private_and_holds_no_input():
    write("starcheck.star", 'suite(pass_env = ["PLAIN"])')
    case('run("true", stdin = "in" + "put-text")', env = {"PLAIN": "plain-value"})
    check_lines(run("ls -ld .starcheck"), "drwx------{{any}}")
    assert_eq(read(".starcheck/.gitignore"), "*\n")
    run("grep -r -e input-text -e plain-value .starcheck", status = 1)

def test_recording_can_be_moved_or_turned_off():
    case('run("true")', "--no-history")
    write("elsewhere/mine.txt", "mine")
    setenv("STARCHECK_DIR", abspath("elsewhere"))
    starcheck("t.star")
    summary(starcheck("results"), "pass=1 fail=0")
    assert_eq([exists(".starcheck"), exists("elsewhere/.gitignore"), read("elsewhere/mine.txt")], [False, False, "mine"])

def only_warns(spoil):
    mkdir("outside")
    sh(spoil)
    check_lines(case('run("true")', "-q"), ["starcheck: warning: cannot record this run: {{any}}", "SUMMARY pass=1 fail=0"])
    assert_eq(glob("outside/*"), [])

test_trouble_in_recording_is_one_warning = each({
    "a file in the way": "touch .starcheck",
    "a link": "ln -s outside .starcheck",
    "a link inside": "mkdir .starcheck; echo starcheck history 1 > .starcheck/format; ln -s ../outside .starcheck/runs",
}, only_warns)

def test_a_write_that_fails_changes_no_verdict():
    write("t.star", 'test_t = each(list(range(40)), lambda row: assert_true(True))')
    says(sh("trap '' XFSZ; ulimit -f 12; starcheck -q -j1"), "cannot record this run", "SUMMARY pass=40 fail=0")
    says(starcheck("results", "-q", status = 1), "not_run=")

def test_a_newer_format_is_refused_and_left_alone():
    write(".starcheck/format", "starcheck history 2\n")
    says(case('run("true")'), "warning: cannot record this run: {{any}} has format 2, which is newer")
    for command in ["results", "history", "--failed", "classify success"]:
        says(run("starcheck " + command, status = 2), "has format 2, which is newer")
    check_lines(run("ls -A .starcheck"), "format")

def test_review_without_a_terminal_points_to_classify():
    says(starcheck("review", status = 2), "starcheck classify")

MIXED = """
    def test_new():
        golden("a")
    test_rows = each(["true", "false"], lambda row: run(row))
"""

def test_list_chooses_by_the_latest_verdict():
    write("t.star", dedent(MIXED))
    assert_contains(starcheck("list", "--failed", stdout = "").stderr, "no failed cases")
    starcheck("t.star", status = 1)
    starcheck("list", "--failed", stdout = "t.star::test_rows/false")
    starcheck("list", "--unclassified", stdout = "t.star::test_new")

def test_results_come_in_every_format():
    case(MIXED, status = 1)
    tap = starcheck("results", "--format", "tap", "--junit", "j.xml", status = 1)
    check_lines(tap, ["TAP version 13", "...", "not ok {{number}} - t.star::test_rows/false", "..."])
    check_lines(read("j.xml"), ['tests="3"', "starcheck classify success t.star::test_new"], mode = "contains")
    events = [json.decode(line) for line in starcheck("results", "--format", "json", status = 1).stdout.splitlines()]
    assert_eq(sorted([e["verdict"] for e in events if "verdict" in e]), ["fail", "pass", "unclassified"])

def test_results_leave_bazels_report_alone():
    setenv("XML_OUTPUT_FILE", "r.xml")
    case(MIXED, status = 1)
    report = read("r.xml")
    assert_contains(report, 'tests="3"')
    starcheck("results", status = 1)
    starcheck("results", "99", status = 2)
    starcheck("results", "--bad", status = 2)
    assert_eq(read("r.xml"), report)

WORLD = ["--env", "E=a b", "--timeout", "40s", "--timeout-scale", "2"]
SPELT = "--env 'E=a b' --timeout 40s --timeout-scale 2"

def test_advice_keeps_the_flags_that_shape_a_world():
    write("t.star", 'def test_a():\n    sh("echo $E", stdout = "no")\ndef test_b():\n    run("true")')
    advice = ["rerun:  starcheck t.star::test_a -v " + SPELT, "accept: starcheck t.star::test_a --update " + SPELT]
    for args in [["t.star::test_a"], ["repeat", "-n1", "t.star"]]:
        says(starcheck(status = 1, *(args + WORLD)), *advice)
    says(starcheck("results", "--html", "r.html", status = 1), *advice)
    assert_contains(read("r.html"), "--timeout 40s")

def test_the_hunt_for_a_flaky_case_keeps_them_too():
    script = 'sh("test -e $1 || { touch $1; false; }", %r)' % abspath("tried")
    hunt = "hunt:   starcheck repeat -n 100 t.star " + SPELT
    check_lines(case(script, "--retries", "1", "--fail-on-skip", *WORLD), hunt, mode = "ordered")
    check_lines(starcheck("results", "--html", "r.html"), hunt, mode = "ordered")
    assert_contains(read("r.html"), "--timeout 40s")

def test_the_recorded_flags_hold_no_secret():
    setenv("MY_TOKEN", "first-" + "hidden")
    case('run("false")', "--env", "AUTH=Bearer " + getenv("MY_TOKEN"), "--env", "A_KEY=second-hidden", "--env", "EMPTY=", status = 1)
    check_lines(starcheck("results", status = 1), "rerun:  starcheck t.star -v --env AUTH --env A_KEY --env EMPTY=", mode = "ordered")
    run("grep -r hidden .starcheck", status = 1)
