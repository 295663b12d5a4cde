# The reports that programs read: JSON, TAP, JUnit XML and GitHub's annotations.

load("_self.star", "case", "starcheck", "summary")

MIXED = """
    def test_passes():
        run("true")
    def test_fails():
        assert_eq(1, 2)
    def test_skips():
        skip("not # today")
    def test_known():
        xfail("bug 7")
        run("false")
    def test_new():
        golden("x")
    def test_broken():
        1 // 0
"""

ODD = r"""
    def shows(row):
        sh(r"printf 'a\n\n...\n\033[1m\007\000]]>\377\357\277\276\n  ::error::x\n##[error]y\n'; exit 1")
    test_odd = each(["a # SKIP", "b\\# TODO", "c\nok 9", "\x1b<&\"]]>" + "é"[:1]], shows)
"""

def events(result):
    return [json.decode(line) for line in result.stdout.splitlines()]

def has(path, *parts):
    check_lines(read(path), list(parts), mode = "contains")

def prove(tap, status):
    require("prove")
    write("out.tap", tap.stdout)
    r = run("prove --exec cat out.tap", status = status, merge = True)
    check_lines(r, "Parse errors", mode = "absent")
    return r

def test_json_is_a_versioned_stream_and_nothing_else():
    all = events(case(MIXED, "--format", "json", "-v", "-j1", status = 1))
    assert_eq((all[0]["event"], all[0]["version"], all[-1]["event"], all[-1]["fail"]), ("run_start", 1, "run_end", 2))
    assert_eq([e["verdict"] for e in all if e["event"] == "case_end"], ["pass", "fail", "skip", "pass", "unclassified", "fail"])

def test_json_keeps_a_long_line_whole():
    all = events(case('run("cat", stdin = "x" * 1000000)', "--format=json"))
    assert_eq([len(e["command"]["stdout"]) for e in all if "command" in e], [1000000])

def refused(format):
    r = starcheck("missing.star", "--format", format, status = 2)
    assert_eq(r.stdout, "")
    assert_contains(r.stderr, "missing.star")

test_an_error_before_the_run_goes_to_stderr = each(["json", "tap"], refused)

def test_an_unknown_format_is_refused():
    assert_contains(starcheck("--format=junit", status = 2).stderr, "--junit FILE")

def test_tap_tells_the_verdicts_apart():
    r = case(MIXED, "--format=tap", status = 1)
    check_lines(r, r"""
        TAP version 13
        ok 1 - t.star::test_passes
        not ok 2 - t.star::test_fails
        ok 3 - t.star::test_skips # SKIP not \# today
        not ok 4 - t.star::test_known # TODO bug 7
        not ok 5 - t.star::test_new
        verdict: unclassified
        not ok 6 - t.star::test_broken
        1..6
    """, mode = "ordered")
    assert_contains(prove(r, 1).stdout, "Failed tests:  2, 5-6")

def test_names_and_output_are_only_text_to_prove():
    assert_contains(prove(case(ODD, "--format=tap", status = 1), 1).stdout, "Tests: 4 Failed: 4")

def test_junit_counts_each_kind_of_outcome():
    summary(case(MIXED, "--junit", "new dir/r.xml", status = 1), "pass=2 fail=2 skip=1 unclassified=1")
    has(
        "new dir/r.xml",
        '<testsuites name="starcheck" tests="6" failures="2" errors="1" time="{{float}}">',
        '<testsuite name="t.star" tests="6" failures="2" errors="1" skipped="1" time="{{float}}"',
        '<testcase classname="t" name="test_fails" file="t.star" line="4"',
        '<failure type="unclassified"',
        '<error type="error"',
    )

def test_a_retried_case_is_flaky_in_each_format():
    script = 'sh("test -e $1 || { touch $1; exit 1; }", %r)' % abspath("seen")
    check_lines(case(script, "--retries=1", "--format=tap", "--junit=r.xml"), ["ok 1 - t.star", "verdict: flaky"], mode = "ordered")
    has("r.xml", 'tests="1" failures="0" errors="0"', '<flakyFailure type="status"')

def test_a_failed_build_is_never_green():
    write("starcheck.star", 'suite(build = "echo oops; exit 3")')
    r = case('run("true")', "--format=tap", "--junit=r.xml", status = 2)
    assert_eq(r.stdout.splitlines()[-1], "Bail out! the build failed")
    has("r.xml", '<testsuites name="starcheck" tests="2" failures="0" errors="2"', 'name="build"', "stdout: oops", 'type="not_run"')

def test_an_interrupted_run_still_reports():
    write("t.star", 'sh("touch $1; sleep 60", %r)' % abspath("began"))
    p = start("starcheck t.star --format=tap --junit=r.xml")
    wait_until(lambda: exists("began"))
    has("r.xml", "the run did not finish")
    p.signal("SIGINT")
    check_lines(p.wait(status = 130), ["not ok 1 - t.star", "Bail out! interrupted by SIGINT"], mode = "ordered")
    has("r.xml", 'tests="1" failures="0" errors="1"', 'type="not_run"')

def replaces_stale(args):
    case('run("true")', "--junit=r.xml")
    starcheck(status = 2, env = {"XML_OUTPUT_FILE": "r.xml"}, *args.split())
    has("r.xml", 'tests="1" failures="0" errors="1"')

test_a_run_that_cannot_start_replaces_the_report = each(["missing.star", "--nope", "clitest", "littlecheck"], replaces_stale)

def after_a_bad_flag(args):
    case('run("true")', "--junit=r.xml")
    starcheck(status = 2, *args.split())
    has("r.xml", 'tests="1" failures="0" errors="1"')

test_so_does_one_with_a_bad_flag_before_junit = each(["--nope --junit r.xml", "-j x --junit=r.xml"], after_a_bad_flag)

def kept(text):
    write("pom.xml", text)
    for flags in [[], ["--nope"]]:
        assert_contains(case('run("true")', status = 2, *flags + ["--junit=pom.xml"]).stderr, "is not a JUnit report")
        assert_eq(read("pom.xml"), text)

test_only_a_junit_report_is_replaced = each({
    "other XML": '<?xml version="1.0"?>\n<project><testsuite/></project>\n',
    "a longer name": "<testsuites-config/>",
    "text": "notes on <testsuite>",
}, kept)

def replaced(text):
    write("report", text)
    case('run("true")', "--junit=report")
    has("report", 'tests="1" failures="0" errors="0"')

test_any_tools_report_is_replaced = each({
    "empty": "",
    "blank": "\n",
    "as saved on Windows": '\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<!-- old -->\r\n<testsuite name="a">',
}, replaced)

def test_other_commands_leave_the_report_alone():
    starcheck("list", "missing.star", status = 2, env = {"XML_OUTPUT_FILE": "r.xml"})
    assert_true(not exists("r.xml"))

def test_junit_goes_to_a_stream_once():
    write("t.star", 'run("true")')
    r = starcheck("--junit", "/dev/stderr")
    summary(r, "pass=1 fail=0")
    assert_eq((r.stderr.count("<?xml"), r.stderr.count("<testcase ")), (1, 1))
    sh("starcheck --junit /dev/stdout > both; starcheck --junit /dev/null; starcheck --junit /dev/fd/3 3>&1 >&2 | cat > piped")
    has("both", "SUMMARY pass=1", "<testcase ")
    has("piped", "<testcase ")
    run("mkfifo unread")
    assert_contains(starcheck("--junit", "unread", status = 2).stderr, "cannot write the report")

def unwritable(path):
    r = case('run("true")', "--junit", path, status = 2)
    assert_eq((r.stdout, read("t.star")), ("", 'run("true")'))
    check_lines(r.stderr, "starcheck: cannot write the report: {{.+}}")

test_a_bad_junit_path_is_found_first = each({"below a file": "t.star/r.xml", "a directory": ".", "a script": "t.star"}, unwritable)

def test_the_flag_wins_over_bazels_variable():
    case('run("true")', "--junit=a.xml", env = {"XML_OUTPUT_FILE": "b.xml"})
    assert_eq(glob("*.xml"), ["a.xml"])

def test_nothing_to_rerun_gives_empty_reports():
    case('run("true")')
    r = starcheck("--failed", "--format=tap", "--junit=r.xml")
    has("r.xml", 'tests="0" failures="0" errors="0"')
    assert_contains(prove(r, 0).stdout, "skipped: no case to run")

def other_tool(args):
    files({"a.sh": "# RUN: sh %s\necho hi\n# CHECK: hi\n", "c/act.sh": "#!/bin/sh\necho hi\n", "c/assert.txt": "hi\n"})
    assert_eq(events(starcheck("--format=json", "--junit=r.xml", *args.split()))[-1]["pass"], 1)
    has("r.xml", 'tests="1" failures="0" errors="0"')

test_other_tools_have_the_formats = each(["littlecheck a.sh", "clitest -dir c"], other_tool)

def test_github_gets_annotations_from_the_workspace():
    write("a,b/t.star", 'assert_eq("100%", 2)\n')
    r = starcheck("t.star", cwd = "a,b", status = 1, env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": abspath(".")})
    check_lines(r, r"::error file=a%2Cb/t.star,line=1,col={{\d+}},title=t.star::{{.*}}%0A{{.*}}100%25", mode = "contains")
    summary(r, "pass=0 fail=1")

def test_output_is_never_a_workflow_command():
    r = case(ODD, "-v", status = 1, env = {"GITHUB_ACTIONS": "true"})
    commands = [line for line in r.stdout.splitlines() if line.strip().startswith("::") or "##[" in line]
    assert_eq([line.split(",")[0] for line in commands], ["::error file=t.star"] * 4)
    assert_contains(r.stdout, r"\x3a:error::x")

def defused(row):
    case(ODD, status = 1)
    write("checks", "CHECK: nothing")
    r = starcheck(status = 1, merge = True, env = {"GITHUB_ACTIONS": "true"}, stdin = row[1], *row[0])
    assert_contains(r.stdout, r"##\x5berror]")
    check_lines(r, ["##[", "{{^ *}}::"], mode = "absent")

test_nor_is_it_in_the_report_of = each({
    "results": (["results"], ""),
    "repeat": (["repeat", "t.star"], ""),
    "shell": (["shell", "t.star::test_odd/a # SKIP"], "exit 1"),
    "dox": (["dox"], "::error::x\n##[error]y\n"),
    "filecheck": (["filecheck", "checks"], "::error::x ##[error]y\n"),
}, defused)

# For each command: the arguments that run one case, and that case's files. The case runs "sh $ACT" and expects "ok".
COMMANDS = {
    "cram": (["cram", "a.t"], {"a.t": '  $ sh "$ACT"\n  ok\n'}),
    "testscript": (["testscript", "a.txtar"], {"a.txtar": "exec sh $ACT\nstdout ^ok$\n"}),
    "littlecheck": (["littlecheck", "a.sh"], {"a.sh": '# RUN: sh "$ACT"\n# CHECK: ok\n'}),
    "clitest": (["clitest", "-dir", "a"], {"a/act.sh": '#!/bin/sh\nsh "$ACT"\n', "a/assert.txt": "ok\n"}),
}

def takes_the_flags_of_a_run(command, case_files):
    files(case_files)
    here = getenv("WORK")

    def run_with(act, *flags, **options):
        write("act", act)
        return starcheck(*(command + ["--env", "ACT=" + here + "/act"] + list(flags)), **options)

    assert_eq(run_with("echo ok", "-q").stdout, "SUMMARY pass=1 fail=0\n")
    assert_contains(run_with("echo ok", "--failed").stdout, "no failed cases")
    failed = run_with("echo no", "--fail-fast", "--keep", "--shuffle", status = 1)
    check_lines(failed, ["shuffled:", "kept:", "--env ACT="], mode = "contains")
    assert_contains(run_with("echo ok", "--failed", "--shuffle=7", "-j", "2").stdout, "pass=1")
    flaky = "test -e %s/tried && echo ok; touch %s/tried" % (here, here)
    assert_contains(run_with(flaky, "--retries", "1").stdout, "flaky")
    slow = run_with("sleep 60", "--timeout", "100", "--timeout-scale", "0.002", status = 1)
    assert_contains(slow.stdout, "timed out after 200ms")
    assert_contains(run_with("", "--retries=-1", status = 2).stderr, "cannot be negative")
    assert_contains(run_with("", "--shuffle", "7", status = 2).stderr, "did you mean --shuffle=7?")

    # Every flag of the plain run is in its help, but for those that it cannot follow.
    flags = lambda r: set(re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", r.stdout))
    of_a_run = flags(starcheck("--help"))
    assert_eq(set(["--jobs", "--retries"]) - of_a_run, set())
    missing = of_a_run - flags(starcheck(command[0], "--help"))
    assert_eq(missing - set(["--watch", "--unclassified", "--update", "--version"]), set())

test_the_command_of_a_format_takes_the_flags_of_a_run = each(COMMANDS, takes_the_flags_of_a_run)
