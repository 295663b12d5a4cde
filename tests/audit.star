# starcheck audit: what it finds, what it leaves alone, and what it must not harm.

load("@stdlib//files.star", "check_exists", "check_file", "check_missing")
load("_self.star", "gone", "left_nothing", "starcheck")

UNREACHED = "no case reached this check"
IGNORED = "but passes whatever that is"
ANY_TEXT = "but passes whatever its lines say"
UNCHECKED = "the case accepts any status and checks nothing else"
STUBBED = "the case passes when the programs in $BIN do nothing"

def audit(script, *args, **options):
    write("t.star", dedent(script))
    return starcheck("audit", *args, **options)

def finds(script, findings, *args):
    """Checks that an audit has just these findings, each a line's number and a part of its message."""
    r = audit(script, status = 1 if findings else 0, *args)
    found = re.findall(r"(?m)^t\.star:\d+:\d+: .*", r.stdout)
    check_lines("\n".join(found), [r"t.star:%d:{{\d+}}: {{.*}}%s{{.*}}" % finding for finding in findings])
    check_lines(r, "AUDIT findings=%d " % len(findings), mode = "contains")
    return r

def with_program(settings = ""):
    """Makes a project whose build links $BIN/greet to a file of its own."""
    write("greet", '#!/bin/sh\necho "hello $1"\n', executable = True)
    write("probe.star", 'run("true")')
    if starcheck("probe.star", "--confine", "--no-history", status = "any").status != 0:
        skip("programs cannot be confined here")
    remove("probe.star")
    write("starcheck.star", """suite(build = 'ln -s "$ROOT/greet" "$BIN/greet"', %s)""" % settings)

def test_the_report_shows_each_kind_of_finding():
    with_program()
    golden(audit("""
        def test_unreached():
            for name in glob("*.log", allow_empty = True):
                check_lines(read(name), "done")
            run("greet you", stdout = "hello you")

        def test_only_absent():
            check_lines(run("greet you"), "error", mode = "absent")

        def test_skipped():
            skip("not today")
    """, status = 1))
    check_file("greet", ["#!/bin/sh", 'echo "hello $1"'])
    left_nothing()

test_an_unreached_check_is_found = each([
    "assert_eq(1, 2)",
    "golden(1)",
    'check_exists("a")',
    "own()",
    "theirs()",
    'run("false", status = 1)',
], lambda call: [write("_h.star", "def theirs():\n    assert_eq(1, 1)"), finds("""
    load("@stdlib//files.star", "check_exists")
    load("_h.star", "theirs")
    def own():
        assert_eq(1, 1)
    own()
    for _ in []:
        %s
""" % call, [(7, UNREACHED)])])

def test_code_that_need_not_run_is_no_finding():
    r = finds("""
        def quiet(n):
            if n > 1:
                fail("too many")
        def only_for_the_skipped():
            assert_eq(1, 1)
        def test_a():
            quiet(1)
            if run("true").status != 0:
                fail("broken")
            if exists("nothing"):
                assert_true(False)
            if exists("nothing"):
                assert_eq(1, 1)
                skip("not here")
            if platform.os == "plan9":
                assert_eq(1, 1)
            assert_fails(lambda: assert_eq(1, 2), "want")
        def test_skipped():
            skip("later")
            only_for_the_skipped()
        def test_known():
            xfail("a bug")
            assert_eq(1, 2)
            assert_eq(3, 3)
        def test_not_selected():
            assert_eq(1, 1)
        def row(n):
            run("true")
            if n == 2:
                assert_eq(n, 2)
        test_rows = each([1, 2], row)
    """, [], "--skip", "not_selected|rows/2")
    check_lines(r, [
        "not audited: t.star::test_known is expected to fail: a bug",
        "not audited: t.star::test_skipped is skipped: later",
        "AUDIT findings=0 accepted=0 audited=2 not_audited=2 reruns=0",
    ], mode = "ordered")

test_an_output_that_may_be_anything_is_found = each({
    "absent": 'check_lines(run("echo a"), "error", mode = "absent")',
    "not in": 'assert_true("error" not in sh("echo a >&2").stderr)',
    "returned": 'def f(): return run("echo a").stdout.strip()\nassert_ne(f(), "b")',
    "a bound": 'assert_true(len(run("echo a").stdout) < 100)',
    "one stream of two": 'r = sh("echo a; echo b >&2", stdout = "a"); assert_ne(r.stderr, "c")',
    "a live program": 'assert_ne(start("echo a").wait().stdout, "b")',
    "a shell": 'assert_ne(start_shell().run("echo a").stdout, "b")',
    "a round": 'repeat(lambda: assert_ne(run("echo a").stdout, "b"), n = 4, parallel = 2)',
    "a helper's result": 'load("@stdlib//cli.star", "transcript"); assert_ne(transcript(run("echo a")), "b")',
}, lambda script: finds(script, [(1, IGNORED)]))

test_an_output_that_matters_is_no_finding = each({
    "exact": 'run("echo a", stdout = "a")',
    "empty": 'assert_eq(run("true").stdout, "")',
    "not empty": 'assert_true(run("echo a").stdout)',
    "joined": 'r = sh("echo a; echo b >&2"); assert_contains(r.stdout + r.stderr, "b")',
    "a silent stderr": 'r = run("echo a", stdout = "a"); assert_true("panic" not in r.stderr)',
    "only shown": 'r = run("echo a"); print(r.stdout); assert_eq(r.status, 0, msg = r.stdout)',
    "equal to another": 'a, b = [run("echo a").stdout for _ in range(2)]; assert_eq(a, b)',
    "returned and dropped": 'def f():\n    return run("echo a").stdout.strip()\nf()',
    "meant to be wrong": 'assert_fails(lambda: check_lines(run("echo a"), "b"), "stdout")',
    "never read": 'run("echo a")',
    "unlike another": 'assert_ne(run("echo a").stdout, run("echo b").stdout)',
    "unlike an earlier one": 'a = run("echo a").stdout.strip()\nb = run("echo b").stdout.strip()\nassert_true(a != b)',
    "a narrow pattern": r'run("echo a", stdout = r"{{\w+}}"); check_lines(run("echo 1"), "{{number}}")',
    "a capture that is checked": 'assert_eq(check_lines(run("echo a"), "{{x:any}}").x, "a")',
    "any line, and more": 'r = run("echo a b", stdout = "{{any}}"); assert_contains(r.stdout, "b")',
    "any status, which is read": 'if run("true", status = "any").status: fail("no")',
    "any status, and a file": 'run("touch a", status = "any")\nif not exists("a"): fail("no")',
    "any status, and the output": 'run("echo a", status = "any", stdout = "a")',
    "any status in the clean-up": 'run("true"); run("false", status = "any")',
}, lambda script: finds(script, []))

def test_outputs_that_must_differ_do_not_hide_a_third():
    finds("""
        assert_ne(run("echo a").stdout, run("echo b").stdout)
        assert_ne(run("echo c").stdout, "d")
    """, [(2, IGNORED)])
    finds('assert_ne(run("echo a").stdout, "b")\nassert_ne(run("echo c").stdout, "d")', [(1, IGNORED), (2, IGNORED)])

test_a_pattern_for_any_text_is_found = each({
    "stdout": 'run("echo a", stdout = "{{any}}")',
    "more lines": 'run("seq 3", stdout = ["{{any}}", "..."])',
    "a list": 'sh("seq 2 >&2", stderr = ["{{.*}}", "{{.+}}"])',
    "check_lines": 'check_lines(run("echo a"), "{{any}}")',
    "a variable": 'out = run("echo a").stdout.strip()\ncheck_lines(out, "{{x:any}}", mode = "contains")',
}, lambda script: finds(script, [(1, ANY_TEXT)]))

def test_a_scrub_of_everything_is_found():
    script = 'golden(run("seq 3"), scrub = {"{{.+}}": "X"})\ngolden(run("echo a 1"), "n", scrub = {"{{number}}": "N"})'
    write("t.star", script)
    starcheck("--update", "--no-history")
    finds(script, [(1, ANY_TEXT)])

test_any_status_and_no_check_is_found = each({
    "alone": 'run("false", status = "any")',
    "prepared and shown": 'write("a", ""); r = sh("cat a", status = "any"); print(r.stdout, r.status)',
    "a table": 'test_a = each(["true", "false"], lambda program: run(program, status = "any"))',
}, lambda script: finds(script, [(1, UNCHECKED)]))

def test_one_case_is_enough_for_what_the_top_level_reads():
    script = """
        version = run("echo 1.0").stdout
        def test_a():
            run("true")
        def test_b():
            assert_%s(version, "%s\\n")
    """
    finds(script % ("eq", "1.0"), [])
    finds(script % ("eq", "1.0"), [], "--run", "test_a")
    finds(script % ("ne", "2.0"), [(1, IGNORED)])

def test_a_command_in_a_loop_costs_two_reruns():
    r = finds("""
        for n in range(20):
            run("echo a", stdout = "a")
            assert_ne(run("echo a").stdout, "b")
    """, [(3, IGNORED)])
    check_lines(r, "reruns=2", mode = "contains")

def test_a_rerun_does_not_sit_out_a_time_limit():
    r = audit("""
        set_timeout("1h")
        wait_until(lambda: run("echo a").stdout == "a\\n", timeout = "1h")
    """)
    check_lines(r, "note: 1 rerun ran out of time", mode = "contains")

def test_a_rerun_ends_at_a_golden_value_that_differs():
    write("t.star", 'golden(run("echo a"))\nsh(\'echo end >> "$ROOT/log"\')')
    starcheck("--update", "--no-history")
    remove("log")
    check_lines(starcheck("audit"), "reruns=1", mode = "contains")
    check_file("log", "end")

test_a_changed_output_reaches_no_command = each({
    "whole": "out.strip()",
    "a part": 'out.strip().partition("u")[2]',
}, lambda part: [write("box/precious", ""), check_lines(audit("""
    out = run("printf 'su%%s' bdir").stdout
    run(["rm", "-rf", getenv("ROOT") + "/box/" + %s])
""" % part), ["note: these outputs were not judged{{any}}", "t.star:1"], mode = "ordered"), check_exists("box/precious")])

def test_a_stubs_empty_output_harms_nothing_outside_the_case():
    with_program()
    write("box/precious", "")
    check_lines(audit("""sh('rm -rf "$ROOT/box/$(greet)"')"""), "these cases were denied a write", mode = "contains")
    check_exists("box/precious")

def test_only_cases_that_ran_a_program_answer_for_it():
    with_program()
    finds("""
        def made():
            sh("greet you > out")
        def test_other_programs():
            run("echo a", stdout = "a")
        def test_status_only():
            sh("cd /; greet")
        def test_fixture_checked():
            fixture(made)
            check_lines(read("out"), "hello you")
        def test_fixture_unchecked():
            fixture(made)
            assert_true(exists("out"))
        def test_fixture_unchecked_again():
            fixture(made)
            assert_true(exists("out"))
        def test_rounds():
            repeat("greet", n = 2)
    """, [(5, STUBBED), (10, STUBBED), (13, STUBBED), (16, STUBBED)])

def test_other_formats_are_tried_with_stubs():
    with_program('markdown = ["*.md"]')
    write("weak.md", "```console\n$ true\n$ greet > /dev/null\n```\n")
    write("sound.md", "```console\n$ greet you\nhello you\n```\n")
    check_lines(starcheck("audit", status = 1), [
        "weak.md:3{{(:\\d+)?}}: " + STUBBED,
        "AUDIT findings=1 accepted=0 audited=2 not_audited=0 reruns=2",
    ], mode = "ordered")

def test_a_comment_accepts_a_finding():
    write("t.star", "\ufeff" + dedent("""
        assert_ne(run("echo a").stdout, "b")  # audit: ok, on its line
        # audit: ok, above it
        assert_ne(run("echo a").stdout, "b")
        check_lines(run("echo a"), '''
            b
        ''', mode = "absent")  # audit: ok, at its end
        assert_ne(run("echo a").stdout, "b")
    """).replace("\n", "\r\n"))
    check_lines(starcheck("audit", status = 1), ["t.star:7:", "findings=1 accepted=3"], mode = "contains")

def test_green_means_that_something_was_audited_and_nothing_fails():
    check_lines(audit('run("false")', status = 1), "not audited: t.star fails: the command exited", mode = "contains")
    check_lines(audit('skip("no")', status = 125), "audited=0", mode = "contains")
    check_lines(audit("def (", status = 1), "not audited: t.star fails", mode = "contains")
    check_lines(audit('golden("new")', status = 1), "not_audited=1", mode = "contains")
    check_lines(audit('test_a = each([1], print)', "t.star::test_a/2", status = 2).stderr, 'no row "2"', mode = "contains")
    assert_eq(glob("*"), ["t.star"])
    check_missing(".starcheck")
    write("starcheck.star", 'suite(build = "false")')
    check_lines(audit('run("true")', status = 2).stderr, "the build exited with status 1", mode = "contains")

def test_secrets_are_masked():
    r = audit("""
        test_a = each([getenv("MY_TOKEN")], lambda word: assert_ne(run(["echo", word]).stdout, "b"))
    """, "--env", "MY_TOKEN", env = {"MY_TOKEN": "hunter2-hunter2"}, status = 1)
    check_lines(r, IGNORED, mode = "contains")
    check_lines(r, "hunter2", mode = "absent")

def test_it_shows_progress_and_stops_cleanly_in_a_rerun():
    write("t.star", dedent("""
        set_timeout("1h")
        out = run("echo a").stdout
        sh('cd "$ROOT"; if [ -f first ]; then echo $$ > new; mv new pid; exec sleep 600; fi; touch first')
        assert_eq(out, "a\\n")
    """))
    p = start("starcheck audit --timeout-scale 100", tty = True, env = {"TERM": "xterm"})
    p.wait_for("changing outputs: 0/1")
    wait_until(lambda: exists("pid"))
    p.send("\x03")
    p.wait(status = 130)
    assert_eq(p.screen().strip(), "")
    gone(read("pid"))
    left_nothing()
