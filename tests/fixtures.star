load("@stdlib//text.star", "lines")
load("_self.star", "case", "fails", "gone", "left_nothing", "starcheck", "summary")

def passes(script, n, *args):
    summary(case(script, *args), "pass=%d fail=0" % n)

def test_it_runs_once_for_its_arguments_and_each_case_gets_a_copy():
    write("tests/_data.star", dedent('''
        def seeded(rows):
            sh('echo $1 >> "$ROOT/runs"; seq $1 > db; mkdir ~/d; chmod 500 ~/d; touch -t 200102030405 db; ln db hard', str(rows))
            setenv("DB", abspath("db"))
            setenv("TZ", None)
            return struct(rows = rows, paths = {"db": [abspath("db")]})
    '''))
    for name in "ab".elems():
        write("tests/%s.star" % name, dedent('''
            load("@stdlib//files.star", "check_mode")
            load("_data.star", "seeded")
            def uses(rows, _):
                db = fixture(seeded, rows)
                assert_eq((db.rows, db.paths["db"], getenv("DB"), getenv("TZ")), (rows, [abspath("db")], abspath("db"), None))
                check_mode("~/d", 0o500)
                check_lines(sh('date -r db +%Y; echo x >> "$DB"; wc -l < hard'), ["2001", str(rows + 1)])
                fixture(seeded, rows)
                assert_contains(read("db"), "x")
            test_uses = each([(rows, i) for rows in [2, 3] for i in range(5)], uses)
        '''))
    summary(starcheck("-j4"), "pass=20 fail=0")
    assert_eq(sorted(lines(read("runs"))), ["2", "3"])
    left_nothing()

def isolates(row):
    require(*row.needs)
    passes('''
        def made():
            sh(%r)
        def changes(n):
            fixture(made)
            sh(%r)
        test_changes = each(range(3), changes)
    ''' % (row.make, row.change), 3, "-j1")

GIT = "git -c user.name=a -c user.email=a@example.com "

test_no_case_reaches_another_through = each({
    "a git worktree": struct(
        needs = ["git"],
        make = "git init -q r; cd r; %s commit -q --allow-empty -m a; git worktree add -q ../w" % GIT,
        change = "cd w; %s commit -q --allow-empty -m b; [ $(git -C ../r rev-list --count w) = 2 ]" % GIT,
    ),
    "a SQLite file": struct(
        needs = ["sqlite3"],
        make = """sqlite3 db "create table t(p primary key); insert into t values('$WORK')" """,
        change = """[ "$(sqlite3 db 'pragma integrity_check; select p from t; delete from t' | xargs)" = "ok $WORK" ]""",
    ),
    "a value across the pages of a SQLite file": struct(
        needs = ["sqlite3"],
        make = """sqlite3 db "pragma page_size = 512; create table t(p);
            insert into t select json_group_array('$WORK/' || a.value) from generate_series(1, 60) a, generate_series(1, 400) b
            where a.value <= b.value % 60 group by b.value" """,
        change = """[ "$(sqlite3 db "pragma integrity_check; select count(*) from t, json_each(p) where value not like '$WORK/%'" | xargs)" = "ok 0" ]""",
    ),
    "an absolute link": struct(needs = ["ln"], make = 'echo a > f; ln -s "$WORK/f" l', change = "echo b >> l; [ $(wc -l < f) = 2 ]"),
    "a path across two blocks of a large file": struct(
        needs = ["head"],
        make = 'head -c 1048570 /dev/zero > f; echo "$WORK" >> f',
        change = '[ "$(tail -c +1048571 f)" = "$WORK" ]',
    ),
}, isolates)

def test_a_file_with_checksums_is_copied_unchanged():
    isolates(struct(
        needs = ["tar", "git"],
        make = 'ln -s "$WORK/f" l; tar cf a.tar l; git init -q; git config core.untrackedCache true; git add l; git status',
        change = '[ "$(tar tf a.tar)" = l ]; git fsck',
    ))

def test_a_path_that_cannot_be_moved_reaches_no_other_case():
    require("gzip")
    if platform.os != "linux":
        skip("the fixture's directory stays in place here")
    require("setsid")
    write("starcheck.star", 'suite(build = "setsid sleep 600 >/dev/null 2>&1 &")')
    r = case('''
        def packed():
            sh("echo first > f; pwd | gzip > where.gz")
            defer(lambda: run("cat f", stdout = "first"))
        def test_writes():
            fixture(packed)
            sh('dir=$(gunzip < where.gz); mkdir -p "$dir"; echo second > "$dir/f"')
    ''', status = 1)
    check_lines(r, ["was the directory of the fixture packed()", "SUMMARY pass=0 fail=1"], mode = "contains")

def test_what_its_owner_cannot_read_is_copied_with_its_mode():
    isolates(struct(
        needs = ["chmod"],
        make = "mkdir d; echo s > d/f; chmod 0 d/f d",
        change = 'ls -ld d | grep -q "^d---------"; chmod 700 d; ls -l d/f | grep -q "^----------"; chmod 600 d/f; grep -q s d/f',
    ))

def test_a_shared_process_in_one_cases_directory_is_not_in_the_next_ones():
    passes('''
        def shell():
            return start_shell()
        def test_a():
            fixture(shell, shared = True).run("cd " + getenv("WORK"))
        def test_b():
            write("input", "")
            fixture(shell, shared = True).run("rm -f input; true > stray", status = "any")
            run("ls", stdout = "input")
    ''', 2, "-j1")

def test_a_daemon_that_a_shared_server_starts_later_outlives_the_case():
    require("setsid")
    passes('''
        def shell():
            return start_shell()
        def test_a():
            fixture(shell, shared = True).run("(setsid sleep 600 >/dev/null 2>&1 & echo $! > pid)")
            run("sleep 0.1")
        def test_b():
            fixture(shell, shared = True).run("kill $(cat pid)")
    ''', 2, "-j1")

def test_a_sparse_file_keeps_its_holes_and_its_data():
    make = 'echo a > f; echo "$WORK" | dd of=f bs=1048576 seek=100 2>/dev/null; dd if=/dev/null of=f bs=1048576 seek=200 2>/dev/null'
    is_sparse = "[ $(du -k f | cut -f1) -lt 10000 ]"
    if sh(make + "; " + is_sparse, status = [0, 1]).status:
        skip("this file system has no holes")
    isolates(struct(
        needs = ["dd"],
        make = make,
        change = is_sparse + """; [ $(wc -c < f) = 209715200 ]; [ "$(tr -d '\\0' < f | xargs)" = "a $WORK" ]""",
    ))

def test_a_virtual_environment_moves():
    require("python3")
    if run("python3 -m venv --without-pip probe", status = "any").status:
        skip("python3 cannot make one here")
    isolates(struct(
        needs = ["python3"],
        make = """python3 -m venv --without-pip v; printf '#!%s\\nimport sys; print(sys.prefix)' "$WORK/v/bin/python" > v/bin/t; chmod +x v/bin/t""",
        change = '. v/bin/activate; [ "$(t)" = "$WORK/v" ]; [ "$VIRTUAL_ENV" = "$WORK/v" ]; rm v/bin/t',
    ))

def test_fixtures_nest_and_each_adds_to_the_path():
    passes('''
        load("@stdlib//fake.star", "check_calls", "fake", "reply")
        def tool(name):
            return fake(name, reply(stdout = name))
        def both():
            fixture(tool, "a")
            fixture(tool, "b")
        def uses(_):
            fake("c", reply(stdout = "c"))
            fixture(both)
            check_lines(sh("a; b; c"), "abc")
            check_calls(fixture(tool, "a"), [[]])
        test_uses = each(range(2), uses)
    ''', 2)

def test_an_unscripted_call_of_a_fixtures_fake_fails_the_case_that_made_it():
    r = case('''
        load("@stdlib//fake.star", "fake")
        def inner():
            fake("rm")
        def outer():
            fixture(inner)
        def calls(row):
            fixture([inner, outer][row[0]])
            repeat(lambda: sh(row[1] + " || true"), n = 2)
        test_it = each({"direct": [0, "rm x"], "nested": [1, "rm y"], "none": [1, "true"]}, calls)
    ''', status = 1)
    check_lines(r, [
        "FAIL t.star::test_it/direct {{any}}",
        "t.star:3:5: rm has no reply for the call: rm x",
        "FAIL t.star::test_it/nested {{any}}",
        "t.star:3:5: rm has no reply for the call: rm y",
        "SUMMARY pass=1 fail=2",
    ], mode = "ordered")

def late_call(row):
    fails('load("@stdlib//fake.star", "fake")\ndef f():\n  fake("zz")\n' + row, "zz has no reply for the call: zz late")

test_a_late_unscripted_call_fails_the_case = each({
    "deferred earlier": 'defer(lambda: sh("zz late || true"))\nf()',
    "in a trap": 'fixture(f)\nstart_shell().run("trap \'zz late; exit 0\' EXIT")',
    "while it is stopped": """fixture(f)
start(["sh", "-c", "trap 'zz late; exit 0' TERM; echo up; sleep 600 & wait"]).wait_for("up")""",
}, late_call)

def test_a_deferred_function_may_remove_the_calls_of_a_later_fake():
    case('load("@stdlib//fake.star", "fake")\ndefer(lambda: remove("$TMPDIR/.fakes"))\nfake("zz")\nrun("true")')

def test_a_case_that_removes_the_calls_of_a_fixtures_fake_is_told_so():
    fails('load("@stdlib//fake.star", "fake")\ndef f():\n  fake("zz")\nfixture(f)\nremove("$TMPDIR/.fakes")', "the calls of zz are lost")

def test_an_unscripted_call_of_a_shared_fixtures_fake_fails_the_run():
    r = case('load("@stdlib//fake.star", "fake")\ndef f():\n  fake("rm")\nfixture(f, shared = True)\nsh("rm x || true")', status = 2)
    check_lines(r, ["at the end of the fixture f()", "rm has no reply"], mode = "contains")

SERVER = '''
    def server():
        p = start(["sh", "-c", 'echo $$ > "$ROOT/pid"; echo up > log; echo up; exec sleep 600'])
        p.wait_for("up")
        defer(lambda: sh('kill -0 $1; touch "$ROOT/torn"', str(p.pid)))
        return struct(pid = p.pid, log = abspath("log"))
    def uses(_):
        s = fixture(server, shared = True)
        sh("kill -0 $1; [ ! -e log ]", str(s.pid))
        assert_eq(read(s.log), "up\\n")
        %s
    test_uses = each(range(3), uses)
'''

def test_a_shared_server_lasts_until_the_tear_down():
    passes(SERVER % "pass", 3, "-j1")
    assert_true(exists("torn"))
    gone(read("pid"))

def test_the_tear_down_runs_after_an_interrupt():
    write("t.star", dedent(SERVER % """sh('touch "$ROOT/begun"; sleep 600')"""))
    p = start("starcheck t.star", status = 130)
    wait_until(lambda: exists("begun"))
    p.signal("SIGINT")
    p.wait()
    assert_true(exists("torn"))
    gone(read("pid"))
    left_nothing()

def test_an_interrupt_ends_a_fixture_and_those_who_wait():
    write("t.star", """def f():\n  sh('touch "$ROOT/begun"; sleep 600')\ntest_a = each(range(4), lambda _: fixture(f))""")
    p = start("starcheck t.star -j2", status = 130)
    wait_until(lambda: exists("begun"))
    p.signal("SIGINT")
    summary(p.wait(), "pass=0 fail=0 not_run=4")
    left_nothing()

def test_waiting_is_not_timed_and_holds_no_job():
    passes('''
        def slow():
            set_timeout(30)
            wait_until(lambda: exists(getenv("ROOT") + "/other"), timeout = 30)
            sleep(1.5)
        def waits(_):
            set_timeout(1)
            fixture(slow)
            checked("it came")
        test_waits = each(range(4), waits)
        def test_other():
            sh('touch "$ROOT/other"')
    ''', 5, "-j2")

def test_an_asker_that_gives_up_spoils_nothing_for_the_others():
    r = case('''
        def slow():
            sleep(0.5)
        def test_a():
            wait_until(lambda: fixture(slow), timeout = 0.05)
        def test_b():
            fixture(slow)
            checked("it came")
    ''', "-j1", status = 1)
    summary(r, "pass=1 fail=1")

def test_a_failure_is_shown_once_and_fails_all_who_ask():
    r = case('''
        def f():
            sh("echo $((6 * 7)); exit 3")
        def asks(_):
            xfail("no excuse")
            fixture(f)
        test_asks = each(range(3), asks)
    ''', "-j1", status = 1)
    summary(r, "pass=0 fail=3")
    assert_eq(r.stdout.count("stdout: 42"), 1)
    check_lines(r, ["t.star:2:5: the fixture f() failed", "asked for at t.star:5:5", "shown in full for: t.star::test_asks/0"], mode = "contains")

def test_a_skip_skips_and_a_time_out_is_the_fixtures_own():
    summary(case('def f():\n  skip("no")\ntest_a = each(range(2), lambda _: fixture(f))', status = 125), "pass=0 fail=0 skip=2")
    fails("def f():\n  set_timeout(0.05)\n  sleep(9)\nfixture(f)", "the fixture timed out after 50ms")

def test_a_retry_builds_a_failed_fixture_again():
    r = case("""def f():\n  sh('[ -e "$ROOT/again" ] || { touch "$ROOT/again"; false; }')\nfixture(f)\nrun("true")""", "--retries=1")
    summary(r, "pass=1 fail=0 flaky=1")

def test_it_is_built_once_for_all_rounds():
    write("t.star", """def f():\n  sh('echo >> "$ROOT/runs"; touch f')\nrepeat(lambda: (fixture(f), remove("f"), run("true")), n = 4, parallel = 2)""")
    starcheck("repeat", "-n", "3", "--max", "2", "t.star")
    assert_eq(read("runs"), "\n")

def test_a_cycle_is_an_error_even_between_two_cases():
    r = case('''
        def a():
            sleep(0.1)
            fixture(b)
        def b():
            sleep(0.1)
            fixture(a)
        test_a = lambda: fixture(a)
        test_b = lambda: fixture(b)
    ''', "-j2", status = 1)
    check_lines(r, ["form a cycle: {{[ab]}}() -> {{[ab]}}() -> {{[ab]}}()", "fail=2"], mode = "contains")

test_it_refuses = each({
    "a lambda": ("fixture(lambda: 1)", "must be a def at the top level"),
    "a global from the world": ("P = free_port()\nQ = P + 1\ndef g():\n  return Q\ndef f():\n  return g()\nfixture(f)", "uses P, which line 1"),
    "a list filled from the world": ("L = []\nL.append(abspath())\ndef f():\n  return L\nfixture(f)", "uses L, which line 2"),
    "a path of the case": ("def f(p):\n  pass\nfixture(f, [abspath()])", "hold a path of this case"),
    "a result": ('def f(r):\n  pass\nfixture(f, run("true"))', "plain data"),
    "wrong arguments": ("def f(p):\n  pass\nfixture(f)", "does not take 0 arguments"),
    "a program to copy": ('def f():\n  return start("sleep 9")\nfixture(f)', "shared = True"),
    "golden": ('def f():\n  golden("a")\nfixture(f)', "cannot be used in a fixture"),
    "lock": ('def f():\n  lock("a")\nfixture(f)', "cannot be used in a fixture"),
    "endless nesting": ("def f(n):\n  fixture(f, n + 1)\nfixture(f, 0)", "past the limit of 100"),
    "a change to its value": ("def f():\n  return []\nfixture(f).append(1)", "frozen"),
}, lambda script, message: fails(script, message))

def test_constants_and_a_set_up_with_effects_are_fine():
    passes('''
        N = 2
        ARGS = ["echo", "a"]
        db = run(ARGS)
        def f():
            db = N
            return run(ARGS + [str(db)])
        def test_a():
            check_lines(fixture(f), "a 2")
    ''', 1)

def test_the_suites_set_up_runs_first_in_every_format():
    files({
        "starcheck.star": '''
            load("_lib.star", "greeting")
            def prepare():
                check_lines(fixture(greeting), "{{hi}}")
                write("~/.rc", "set up\\n")
            suite(setup = prepare, patterns = {"hi": "hel+o"}, littlecheck = ["old.sh"])
        ''',
        "_lib.star": 'def greeting():\n  return "hello"',
        "a.star": 'check_lines(read("~/.rc"), "set up")',
        "idle.star": "x = 1",
        "old.sh": "# RUN: sh %s\ncat ~/.rc\n# CHECK: set up\n",
    })
    r = starcheck(status = 1)
    check_lines(r, ["idle.star: the case runs no command", "SUMMARY pass=2 fail=1"], mode = "contains")
    write("_lib.star", 'def greeting():\n  return "bye"')
    check_lines(starcheck("a.star", status = 1), "starcheck.star:3:", mode = "contains")

def test_two_fixtures_on_one_base_do_not_undo_each_other():
    passes('''
        def base():
            files({"a": "0", "b": "0", "d/gone": "0", "d/kept": "0"})
            setenv("A", "0")
            setenv("PATH", "/base:" + getenv("PATH"))
        def left():
            fixture(base)
            write("a", "1")
            sh("rm d/kept")
            setenv("A", "1")
        def right():
            fixture(base)
            write("b", "2")
            sh("rm d/gone")
            setenv("PATH", "/right:" + getenv("PATH"))
        def test_both():
            path = getenv("PATH")
            fixture(left)
            fixture(right)
            assert_eq((read("a"), read("b"), getenv("A")), ("1", "2", "1"))
            assert_eq(getenv("PATH"), "/right:/base:" + path)
            sh("ls d", stdout = "")
    ''', 1)

def test_a_path_in_a_log_of_sqlite_is_refused():
    fails(r'''
        def logged():
            sh(r"printf '\067\177\006\202%s' $WORK > db-wal")
        fixture(logged)
    ''', "db-wal holds a path of the fixture under a checksum", "wal_checkpoint")
