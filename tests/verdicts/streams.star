load("../_self.star", "case", "fails", "summary")

LATE = 'load("@stdlib//text.star", "check_count"); r = sh("{ sleep 0.6; echo error; echo error >&2; } &")\n'

test_a_check_for_nothing_waits_for_late_output = each([
    'check_lines(r, "error", mode = "absent")',
    'check_lines(r.stderr, "error", mode = "absent")',
    'check_lines(r, "")',
    'check_lines(r.stdout, [])',
    'assert_eq(r.stderr, "")',
    'assert_eq(r.stdout.splitlines(), [])',
    'assert_true("error" not in r.stdout)',
    'assert_true(not match_lines(r, "error"))',
    'check_count(r, 0)',
    'check_count(r, 0, "error")',
    'assert_true(match_lines(r, "error", mode = "absent"))',
], lambda check: fails(LATE + check, "t.star:2:"))

def test_late_output_that_is_fine_passes_and_joins_the_result():
    r = sh("{ sleep 0.6; echo late; } & echo up")
    check_lines(r, "error", mode = "absent")
    assert_eq(r.stdout, "up\nlate\n")

def test_a_stream_that_never_ends_proves_nothing_absent():
    check_lines(sh("sleep 600 & echo up"), "up")
    assert_true("up" in sh("sleep 600 & echo up").stdout)
    fails('check_lines(sh("sleep 600 & echo up"), "error", mode = "absent")', "a child of the command still holds its stdout")

def merged(check):
    for option in ["tty", "merge"]:
        fails('load("@stdlib//text.star", "check_count")\nr = sh("echo x >&2", %s = True)\n%s' % (option, check), "always empty")

test_a_merged_stderr_cannot_be_checked = each([
    'assert_eq(r.stderr, "")',
    'assert_eq(r.stderr.strip(), "")',
    'assert_true("x" not in r.stderr)',
    'check_lines(r.stderr, "x", mode = "absent")',
    'golden(r.stderr)',
    'check_count(r.stderr, 0, "x")',
    'e = r.stderr\nrun("true")\ncheck_lines(e, "", msg = "errors")',
], merged)

def test_a_merged_stderr_can_still_be_used():
    r = sh("echo x >&2", merge = True)
    assert_contains(r.stderr + r.stdout, "x")
    check_lines(r.stdout + r.stderr, "x")
    assert_eq(r.status, 0, msg = "it said " + r.stderr)
    print(r.stderr)
    check_lines(r, "y", mode = "absent")
    assert_eq(run("true").stderr, "")

def test_a_wait_passes_over_the_terminals_echo():
    fails('''
        p = start("sh", tty = True)
        p.wait_for("{{[#$] }}")
        p.send("false && echo Done\\r")
        p.wait_for("Done", timeout = 1)
    ''', "only the terminal's echo")

def test_a_wait_sees_the_programs_copy_of_what_was_typed():
    p = start("cat", tty = True)
    p.send("one\rtwo\r")
    p.wait_for("{{^one$}}")
    p.wait_for("{{^two$}}")
    p.close_stdin()
    assert_eq(p.wait().stdout.count("one"), 2)

def changes_a_source(script):
    files({"in.txt": "a\n", "data/in.txt": "a\n"})
    check_lines(case(script, "-j1", status = 1), ["in.txt, which source() gave", "copy(source("], mode = "contains")

test_a_source_must_not_change = each({
    "an argument": 'run(["sed", "-i", "s/a/b/", source("in.txt")])',
    "shell text": 'sh("echo b >> " + source("in.txt"))',
    "a variable": 'setenv("F", source("in.txt"))\nsh("rm $F")',
    "a directory": 'sh("echo b >> in.txt", cwd = source("data"))',
    "a shared set-up": 'F = source("in.txt")\ndef test_a():\n  run("true")\ndef test_b():\n  run(["rm", F])',
    "a row": 'test_a = each(glob(source("data/*")), lambda path: run(["sed", "-i", "s/a/b/", path]))',
}, changes_a_source)

def test_a_source_can_be_read_linked_and_copied():
    write("in.txt", "a\n")
    summary(case('''
        copy(source("in.txt"))
        sh('sed -i s/a/b/ in.txt; cat "$1"; ln -s "$1" link; touch "$ROOT/other"', source("in.txt"))
    '''), "pass=1 fail=0")
