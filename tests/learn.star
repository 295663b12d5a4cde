# An update runs each case twice, to learn what varies.

load("_self.star", "case", "starcheck", "summary")

def by_run(first, second):
    """Returns shell text that does one thing in a case's first run, and another from then on."""
    return "if mkdir $ROOT/ran 2>/dev/null; then %s; else %s; fi" % (first, second)

def learns(command, want, old = '""'):
    """Checks the lines that an update writes for a command, and that they hold afterwards."""
    case("sh(%r, stdout = %s)\n" % (command, old), "--update")
    check_lines(read("t.star").split("stdout = ")[-1].removesuffix(")\n").strip('"'), _quoted(want))
    starcheck("t.star")

def _quoted(lines):
    return ["{{%s}}" % json.encode(line) for line in lines]

def refused(script, *parts):
    r = case(script, "--update", status = 1)
    check_lines(r, list(parts) + ["SUMMARY pass=0 fail=1"], mode = "contains")
    check_lines(r, ["accept:", "updated: t.", "updated: testdata"], mode = "absent")
    assert_eq(read("t.star"), dedent(script))
    assert_eq(glob("testdata/golden/*/*"), [])
    return r

def test_what_varies_gets_a_pattern_and_the_rest_stays():
    learns("echo job 10$$ has 3 items since 2001-02-03; mktemp $TMPDIR/n.XXXXXXXXXX; echo job 10$$ done", [
        "job {{job:number}} has 3 items since 2001-02-03",
        "{{TMPDIR}}/n.{{word}}",
        "job {{job}} done",
    ])

def test_times_of_the_run_get_patterns_even_where_both_runs_agree():
    learns("date; date +%F; date +%H:%M; date -u +%FT%TZ; date +%s; touch f; ls -l f | cut -d' ' -f6-", [
        "{{ctime}}",
        "{{date}}",
        "{{time}}",
        "{{timestamp}}",
        "{{number}}",
        "{{month_day}} {{time}} f",
    ])

def test_the_zone_of_the_case_counts():
    case('setenv("TZ", "XXX-5:30")\nrun("date +%H:%M", stdout = "")\n', "--update")
    check_lines(read("t.star"), 'stdout = "{{"{{time}}"}}"', mode = "contains")

def test_a_hash_that_depends_on_the_second_is_found():
    require("git")
    learns("git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m hi; git log", [
        "commit {{hex}}",
        "Author: a <a@b>",
        "Date:   {{ctime}}",
        "hi",
    ])

def test_the_patterns_of_the_project_come_first():
    write("starcheck.star", r'suite(patterns = {"ticket": r"BUG-\d+", "rest": ".+"})')
    learns("echo filed BUG-$$ after BUG-7", ["filed {{ticket}} after BUG-7"])

def test_patterns_and_dots_that_are_there_stay():
    learns("echo v2 10$$; " + by_run("seq 2", "seq 5") + "; echo end 10$$", [
        "v2 {{pid:[0-9]+}}",
        "...",
        "end {{pid}}",
    ], old = '"""\n    v1 {{pid:[0-9]+}}\n    ...\n    end\n"""')

def test_a_value_in_vars_goes_by_its_name():
    script = 'r = sh("echo 10$$")\ncheck_lines("got " + r.stdout, %s, vars = {"pid": r.stdout.strip()}, strict = True)\n'
    case(script % '""', "--update")
    assert_eq(read("t.star"), script % r'"got {{pid}}\n"')

def updates(before, after):
    """Checks that a script with {} for its expectations gets those of after, and then passes."""
    script = dedent(before).replace("%", "%%").replace("{}", '"%s"')
    case(script % (("",) * len(after)), "--update")
    assert_eq(read("t.star"), script % tuple(after))
    starcheck("t.star")

def test_a_value_that_recurs_in_other_checks_is_captured():
    write("new-id", "echo 10$$ > id\n")
    updates("""
        sh('sh "$ROOT/new-id"; echo job $(cat id); echo queued $(cat id) >&2', stdout = {}, stderr = {})
        sh("echo other 20$$", stdout = {})
        check_lines(run("cat id"), {})
    """, ["job {{job:number}}", "queued {{job}}", "other {{number}}", "{{job}}"])
    write("t.star", read("t.star").replace('run("cat id")', 'sh("echo 30$$")'))
    check_lines(starcheck("t.star", status = 1), "t.star:3:{{number}}: stdout", mode = "contains")

def test_a_new_check_uses_the_capture_of_an_old_one():
    updates("""
        sh("echo 10$$ | tee id", stdout = "{{n:number}}")
        run("cat id", stdout = {})
    """, ["{{n}}"])

test_captures_follow_the_turns_of_loops = each({
    "in one loop": ("""
        for _ in range(3):
            sh("echo 10$$ | tee id", stdout = {})
            run("cat id", stdout = {})
    """, ["{{id:number}}", "{{id}}"]),
    "from before the loop": ("""
        sh("echo 10$$ | tee id", stdout = {})
        for _ in range(3):
            run("cat id", stdout = {})
    """, ["{{id:number}}", "{{id}}"]),
    "not from one loop to the next": ("""
        sh("echo 20$$ | tee id", stdout = {})
        for n in ["1", "2"]:
            sh("echo 10$$ | tee $1", n, stdout = {})
        for n in ["1", "2"]:
            run(["cat", n], stdout = {})
        run("cat id", stdout = {})
    """, ["{{id:number}}", "{{number}}", "{{number}}", "{{id}}"]),
    "not out of a round": ("""
        sh("echo 10$$ > id")
        repeat(lambda: run("cat id", stdout = {}), n = 2)
        run("cat id", stdout = {})
    """, ["{{number}}", "{{number}}"]),
}, updates)

test_cases_that_share_a_literal_capture_only_if_they_agree = each({
    "rows agree": ("""
        def shows(_):
            sh("echo 10$$ | tee id", stdout = {})
            run("cat id", stdout = {})
        test_rows = each(["a", "b"], shows)
    """, ["{{id:number}}", "{{id}}"]),
    "cases differ": ("""
        def add():
            sh("echo 10$$ | tee id", stdout = {})
        def test_adds():
            add()
        def test_shows():
            add()
            run("cat id", stdout = {})
    """, ["{{number}}", "{{number}}"]),
}, updates)

def test_fixtures_are_made_anew_for_the_second_run():
    updates("""
        def server():
            return sh("echo 10$$").stdout
        def test_own():
            check_lines(fixture(server), {})
        def test_shared():
            check_lines(fixture(server, shared = True), {})
    """, ["{{number}}", "{{number}}"])

def test_the_name_of_today_gets_a_pattern():
    learns("date +'Happy %A!'; date +%B; date +'%b %Y'", ["Happy {{weekday}}!", "{{month}}", "{{month}} {{number}}"])

def test_rows_loops_and_helpers_share_what_is_learned():
    script = dedent("""
        def starts(_):
            sh("echo pid $$", stdout = %s)
        test_rows = each(["a", "b"], starts)
        def test_loop():
            for _ in range(3):
                sh("echo oops $$ >&2", stderr = %s)
    """)
    summary(case(script % ('""', "[]"), "--update"), "pass=3 fail=0")
    assert_eq(read("t.star"), script % ('"pid {{number}}"', '["oops {{number}}"]'))

def test_turns_of_a_loop_that_differ_the_same_way_in_both_runs_teach_nothing():
    script = 'for n in ["1", "2"]:\n    run(["echo", n], stdout = "")\n'
    check_lines(case(script, "--update", status = 2), "2 different values", mode = "contains")
    assert_eq(read("t.star"), script)

def test_rounds_that_agree_learn_the_date():
    script = 'repeat(lambda: run("date +%%F", stdout = "%s"), n = 2)\n'
    case(script % "", "--update")
    assert_eq(read("t.star"), script % "{{date}}")

def test_only_cases_to_be_updated_run_twice_and_their_steps_are_shown_once():
    r = case("""
        def test_new():
            print("a step")
            sh("echo new >> $ROOT/log; echo hi", stdout = "")
        def test_old():
            sh("echo old >> $ROOT/log; echo hi", stdout = "hi")
    """, "--update", "-v", "--keep")
    check_lines(read("log"), ["new", "new", "old"], mode = "unordered")
    assert_eq(r.stdout.count("a step"), 1)

test_lines_are_refused = each({
    "nothing fits": ("echo 'a b'", "echo 'c, d!'", ['no named pattern fits both "a b" and "c, d!"', "run 1: a b", "run 2: c, d!"]),
    "more lines": ("echo a", "echo a; echo b", ["the number of lines varies", "run 1: a", "run 2: a"]),
    "another order": ("echo 1; echo 2", "echo 2; echo 1", ['mode = "unordered"']),
    "another order, with ids": ("echo a $$; echo b $$", "echo b $$; echo a $$", ['mode = "unordered"']),
    "a second run that fails": ("echo a", "echo a; exit 3", ["in a second run, the command exited with status 3"]),
}, lambda first, second, parts: refused('sh(%r, stdout = "")\n' % by_run(first, second), *parts))

test_a_second_run_that_goes_another_way_is_refused = each({
    "skips": ('golden("a")\nif again: skip("busy")', "in a second run, the case was skipped: busy"),
    "more checks": ('check_lines("a", "")\nif again: check_lines("b", "b")', "reached other checks"),
    "fewer checks": ('if not again: check_lines("a", "")', "did not reach this check"),
    "another check fails": ('check_lines("a", "")\ncheck_lines(str(again), "False")', "t.star:3:26: in a second run"),
}, lambda body, part: refused("again = sh(%r).stdout != ''\n%s\n" % (by_run("true", "echo"), body), part))

def test_retries_serve_the_second_run_too():
    script = 'sh("echo >> $ROOT/log; echo hi; test $(wc -l < $ROOT/log) -ne 2", stdout = "%s")\n'
    case(script % "", "--update", "--retries=1")
    assert_eq(read("t.star"), script % "hi")

def test_a_secret_in_the_second_run_is_neither_written_nor_shown():
    script = 'sh(%r, stdout = "")\n' % by_run("echo key", "cat $ROOT/key")
    write("key", "hunter2hunter2\n")
    r = case(script, "--update", status = 1, env = {"API_TOKEN": "hunter2hunter2"})
    assert_contains(r.stdout, "SUMMARY pass=0 fail=1")
    check_lines(r, "hunter2", mode = "absent")
    assert_eq(read("t.star"), script)

def pastes(value, scrub):
    script = "out = sh('echo $$ > pid; echo \"pid $$ of 3, 7 items\"; date; date +%%F; mktemp').stdout\ngolden(%s, %s)\n"
    hint = check_lines(refused(script % (value, scrub)), "give golden() {{scrub:any}}", mode = "contains")
    case(script % (value, hint.scrub), "--update")
    starcheck("t.star")
    check_lines(read("testdata/golden/t/script.golden"), "7 items", mode = "contains")

test_a_golden_value_that_varies_is_refused_with_a_scrub_that_works = each({
    "text": ("out", "scrub = {}"),
    "scrubbed already": ("out", 'scrub = {"of {{number}}": "of N"}'),
    "JSON": ('{"out": out, "pid": int(read("pid").strip()), "size": 4}', "scrub = {}"),
    "tree": ('(write("out", out), tree("."))[1]', "scrub = {}"),
}, pastes)

def test_a_golden_value_with_only_the_date_is_refused_and_cannot_be_classified():
    refused('golden(run("date +%F"))\n', "is the time of this run", 'scrub = {"{{"{{date}}"}}": "<date>"}')
    starcheck("classify", "success", "t.star", status = 2)
    assert_eq(glob("testdata/golden/*/*"), [])

def test_markdown_learns_too():
    page = "```console\n$ echo job 10$$; date +%%F\n%s$ echo 10$$\n%s```\n"
    write("t.md", page % ("", ""))
    starcheck("t.md", "--update")
    assert_eq(read("t.md"), page % ("job {{job:number}}\n{{date}}\n", "{{job}}\n"))
    starcheck("t.md")

def stays(name, text, why):
    write(name, text)
    check_lines(starcheck(name, "--update", status = 1), why, mode = "contains")
    assert_eq(read(name), text)

test_a_format_without_named_patterns_refuses = each({
    "cram": ("t.t", "  $ echo $$\n", "not updated: the output varies"),
    "cram, the date": ("t.t", "  $ date +%F\n", "is the time of this run"),
    "testscript": ("t.txtar", "exec sh -c 'echo $$'\ncmp stdout want\n-- want --\n", "not updated: the output varies"),
}, stays)

test_text_on_the_wrong_stream_is_not_updated_away = each({
    "stdout": 'sh("echo hi >&2", stdout = "hi")',
    "stderr": 'sh("echo hi", stderr = "hi")',
    "among other lines": 'check_lines(sh("echo warning >&2; echo hi >&2"), "hi")',
    "golden": 'golden(sh("echo hi >&2"), file = "want")',
    "golden of stderr": 'golden(sh("echo hi").stderr, file = "want")',
}, lambda script: (write("want", "hi\n"), refused(script, "hint: std"), assert_eq(read("want"), "hi\n")))

def test_output_that_is_gone_from_both_streams_is_updated_away():
    case('sh("echo other >&2", stdout = "hi")\n', "--update")
    assert_eq(read("t.star"), 'sh("echo other >&2", stdout = "")\n')

def two_results_are_not_one_word(first, second):
    refused("sh(%r, stdout = '')\n" % by_run("echo " + first, "echo " + second), "no named pattern fits")

test_two_results_are_not_one_word = each([
    ("backup succeeded", "backup failed"),
    ("PASS", "FAIL"),
    ("tags: red green", "tags: green red"),
], two_results_are_not_one_word)

def test_other_numbers_are_not_another_order():
    learns(by_run("echo 1; echo 2; echo 3", "echo 2; echo 4; echo 5"), ["{{number}}"] * 3)
