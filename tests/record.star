# starcheck record, from standard input and on a terminal.

load("_self.star", "gone", "left_nothing", "starcheck", "summary")

write("starcheck.star", "suite()\n")

def record(commands, *args, **options):
    return starcheck("record", "t.star", stdin = dedent(commands), *args, **options)

def holds(text):
    """Checks that t.star is exactly text and passes, and that nothing else is left."""
    assert_eq(read("t.star"), dedent(text))
    starcheck("t.star", "--no-history")
    check_lines(run("ls -A"), ["starcheck.star", "t.star"])
    left_nothing()

def says(result, *parts):
    check_lines(result.stderr, list(parts), mode = "contains")

def terminal():
    p = start("starcheck record t.star typed", tty = (100, 40))
    p.wait_for("record$ ", timeout = "30s")
    return p

def enter(p, line, shows):
    p.send(line + "\r")
    p.wait_for(shows)
    p.wait_for("record$ ")

def test_lines_become_the_statements_that_a_person_would_write():
    r = record(r"""
        # Make a file.
        mkdir d && cd d
        export A="x y" B=$WORK/b
        H=$(echo hi)
        cat <<'END' > f
        one \ $A

        two
        END
        cat f
        echo "$A $H" | tr x z  # a pipe
        echo a \
          b
        X=1 printenv X B
        unset A
        printenv A
        sh -c 'echo no >&2; exit 3'
        cd -
        pwd
    """, "does things")
    check_lines(r, ["$ cat f", r"one \ $A", "two"], mode = "ordered")
    says(r, "[status 3]", "added test_does_things to t.star")
    holds(r'''
        def test_does_things():
            # Make a file.
            run("mkdir d", stdout = "", stderr = "")
            cd("d")
            setenv("A", "x y")
            setenv("B", getenv("WORK") + "/b")
            setenv("H", run("echo hi", stderr = "").stdout.rstrip("\n"))
            sh(r"""
                cat <<'END' > f
                one \ $A

                two
                END
            """, stdout = "", stderr = "")
            run("cat f", stderr = "", stdout = """
                one \\ $A
                two
            """)
            # a pipe
            sh('echo "$A $H" | tr x z', stdout = "z y hi", stderr = "")
            run("echo a b", stdout = "a b", stderr = "")
            run("printenv X B", env = {"X": "1"}, stderr = "", stdout = """
                1
                {{WORK}}/b
            """)
            setenv("A", None)
            run("printenv A", status = 1, stdout = "", stderr = "")
            run("sh -c 'echo no >&2; exit 3'", status = 3, stdout = "", stderr = "no")
            cd("$WORK")
            run("pwd", stdout = "{{WORK}}", stderr = "")
    ''')

def test_a_file_that_is_a_single_case_is_refused():
    for text, line in {
        'run("true")\nrun("echo a", stdout = "a")\n': 2,
        'golden(run("echo a"))\n': 1,
        "def main():\n    for n in [1]:\n        assert_eq(n, 1)\nmain()\n": 3,
        'def round():\n    run("echo a", stdout = "a")\nrepeat(round, n = 2)\n': 2,
    }.items():
        write("t.star", text)
        says(record("true", status = 2), "t.star is a single case, with a check on line %d" % line, "def test_NAME()")
        assert_eq(read("t.star"), text)

def test_a_file_of_set_up_takes_a_case():
    write("t.star", dedent("""
        require("sh")
        def make():
            run("echo a", stdout = "a")
        fixture(make)
        write("a", "")
        setenv("A", "1")
        run("true")
        start("sh -c 'echo up; exec sleep 60'").wait_for("up")
    """))
    says(record("true"), "added test_recorded")

def test_cd_back_names_the_directory_after_its_variable_has_changed():
    record("cd\nexport HOME=$WORK\ncd $WORK\ncd -\npwd")
    assert_contains(read("t.star"), 'run("pwd", stdout = "{{HOME}}"')

def test_hashes_and_dates_become_patterns():
    require("git")
    record("""
        git init -q -b main
        git -c user.name=Ann -c user.email=ann@example.com commit --allow-empty -m '3 items'
        git log
    """)
    check_lines(read("t.star"), [
        r"[main (root-commit) {{\{\{.+\}\}}}] 3 items",
        r"commit {{\{\{.+\}\}}}",
        r"Date:   {{\{\{.+\}\}}}",
    ], mode = "contains")
    starcheck("repeat", "-n", "5", "t.star")
    write("t.star", read("t.star").replace("-b main", "-b trunk"))
    starcheck("t.star", status = 1)

def test_a_value_that_recurs_is_captured():
    record("""
        echo job 10$$ | tee a
        ID=$(echo 20$$)
        OTHER=$(echo 30$$)
        KEY=$(head -c 300 /dev/urandom | od -c)
        N=$(grep -c x a)
        cat a >&2
        echo got $ID
    """)
    holds(r"""
        def test_recorded():
            sh("echo job 10$$ | tee a", stdout = "job {{job:number}}", stderr = "")
            setenv("ID", sh("echo 20$$", stdout = "{{id:number}}", stderr = "").stdout.rstrip("\n"))
            setenv("OTHER", sh("echo 30$$", stderr = "").stdout.rstrip("\n"))
            setenv("KEY", sh("head -c 300 /dev/urandom | od -c", stderr = "").stdout.rstrip("\n"))
            setenv("N", run("grep -c x a", status = 1, stderr = "").stdout.rstrip("\n"))
            sh("cat a >&2", stdout = "", stderr = "job {{job}}")
            sh("echo got $ID", stdout = "got {{id}}", stderr = "")
    """)
    write("t.star", read("t.star").replace("got $ID", "got $OTHER"))
    summary(starcheck("t.star", status = 1), "pass=0 fail=1")

def test_a_fixture_is_made_anew_for_the_replays():
    write("t.star", 'def make():\n    sh("echo 10$$ > id")\nfixture(make)\n')
    record("cat id\n")
    assert_contains(read("t.star"), "{{number}}")
    starcheck("t.star")

def fails_after(change):
    write("starcheck.star", """suite(build = 'echo built >> builds; cp tool "$BIN"')\n""")
    write("tool", "#!/bin/sh\ncase $1 in loud) echo 3 items;; esac\n")
    run("chmod +x tool")
    record("tool loud\ntool quiet\nV=$(tool value)\nW=$(tool a)$(tool b)\n")
    check_lines(read("builds"), "built")
    starcheck("t.star")
    write("tool", "#!/bin/sh\ncase $1 in %s;; loud) echo 3 items;; esac\n" % change)
    run("chmod +x tool")
    summary(starcheck("t.star", status = 1), "pass=0 fail=1")

test_the_case_fails_when_the_program_changes = each({
    "number": "loud) echo 4 items",
    "stdout": "quiet) echo hello",
    "stderr": "quiet) echo warning >&2",
    "status": "quiet) exit 1",
    "stderr of an assignment": "value) echo warning >&2",
    "stderr of a long assignment": "a) echo warning >&2",
}, fails_after)

def test_the_set_ups_run_first_and_find_their_files():
    write("starcheck.star", 'suite(setup = lambda: setenv("FROM", "suite"))\n')
    write("sub dir/_lib.star", 'WORD = "loaded"\n')
    write("sub dir/data", "beside\n")
    before = 'load("_lib.star", "WORD")\nwrite("f", WORD + " " + read(source("data")))\n'
    write("sub dir/é.star", before)
    starcheck("record", "sub dir/é.star", stdin = "cat f\nprintenv FROM\n")
    assert_eq(read("sub dir/é.star"), before + "\n" + dedent("""
        def test_recorded():
            run("cat f", stdout = "loaded beside", stderr = "")
            run("printenv FROM", stdout = "suite", stderr = "")
    """))

def test_input_and_script_may_be_saved_in_any_way():
    before = '\ufeffdef test_recorded():\r\n\trun("true")'
    write("t.star", before)
    starcheck("record", "t.star", stdin = "\ufeff#!/bin/sh\r\ncat\r\n\r\n  seq 2")
    holds(before + "\r\n".join([
        "",
        "",
        "def test_recorded_2():",
        '    run("cat", stdout = "", stderr = "")',
        '    run("seq 2", stderr = "", stdout = """',
        "        1",
        "        2",
        '    """)',
        "",
    ]))

def test_a_missing_file_is_made_with_its_directory():
    starcheck("record", "new/dir/t.star", stdin = "true\nexit\n\n# the end\n")
    check_lines(read("new/dir/t.star"), ["def test_recorded():", 'run("true", stdout = "", stderr = "")'])

def refused(before, args, message):
    write("t.star", before)
    says(starcheck("record", stdin = "touch $ROOT/ran\n", status = 2, *args), message)
    assert_eq(read("t.star"), before)
    check_lines(run("ls -A"), ["starcheck.star", "t.star"])

test_what_cannot_work_is_refused_before_any_command = each({
    "name taken": ('def test_a():\n    run("true")\n', ["t.star", "a"], "t.star:1 has test_a already"),
    "bad name": ("", ["t.star", "a():"], "cannot name a case"),
    "no script": ("", ["a", "t.star"], "a is no .star file"),
    "helper file": ("", ["_t.star"], "a run takes no cases from"),
    "syntax": ("def (\n", ["t.star"], "t.star:1:"),
    "set-up fails": ('run("false")\n', ["t.star"], "t.star:1:1: the command exited with status 1"),
    "set-up skips": ('skip("not here")\n', ["t.star"], "the set-up skips the case: not here"),
    "own run": ("run = sh\n", ["t.star"], "t.star:1 has its own run"),
}, refused)

def stops_at(line, message):
    commands = "touch kept\n" + line + "\ntouch $ROOT/ran\n"
    says(record(commands, status = 1), "line 2 of the input cannot be recorded: ", message)
    assert_eq(read("t.star.recording"), commands)
    check_lines(run("ls -A"), ["starcheck.star", "t.star.recording"])

test_a_line_of_the_input_that_no_case_can_hold_ends_the_recording = each({
    "mistyped": ("no-such-program", 'no program "no-such-program"'),
    "mistyped in a shell": ("no-such-program > out", "the command exited with status 127"),
    "mistyped in an assignment": ("A=$(no-such-program)", 'no program "no-such-program"'),
    "syntax": ("echo )", "it is not valid shell text"),
    "open quote": ("echo 'a", "it is not valid shell text"),
    "no directory": ("mkdir a; cd b", "cd:"),
    "status": ("echo $?", "$? does not outlast its line"),
    "crash": ("touch a; kill -ABRT $$", "SIGABRT"),
    "flood": ("seq 200000", "past the limit of 1 MiB"),
    "long": ("echo " + "a" * 200000, "past the limit of 128 KiB"),
    "exit": ("exit", "commands follow this exit"),
}, stops_at)

def test_on_a_terminal_such_a_line_is_left_out_with_its_effects():
    p = terminal()
    p.send("touch kept\rmkdir a; cd b\r")
    p.wait_for("not recorded: cd:")
    p.send("ls\rexit\r")
    p.wait_for("without the 1 line", timeout = "30s")
    p.wait(timeout = "30s")
    holds("""
        def test_typed():
            run("touch kept", stdout = "", stderr = "")
            run("ls", stdout = "kept", stderr = "")
    """)

def test_undo_drops_a_line_and_its_effects():
    says(record("undo\ntouch a\ntouch b\nundo\nls\n"), "nothing to undo", "dropped `touch b`")
    holds("""
        def test_recorded():
            run("touch a", stdout = "", stderr = "")
            run("ls", stdout = "a", stderr = "")
    """)

def test_without_a_command_nothing_is_written():
    says(starcheck("record", "new/dir/t.star", stdin = "# nothing\nA=1\n", status = 1), "no command was recorded")
    check_lines(run("ls -A"), "starcheck.star")

def test_output_that_looks_like_syntax_stays_text():
    r = record(r"""printf '%s\n' '...' '{{any}}' '""" + '"""' + r""")' "$(printf '\377\033[1m')" """)
    assert_contains(r.stdout, "{{any}}")
    check_lines(r, "\x1b", mode = "absent")
    starcheck("t.star")
    script = read("t.star")
    for old, new in [("'...'", "'a'"), ("'{{any}}'", "'b'"), ("377", "376")]:
        write("t.star", script.replace(old, new, 1))
        check_lines(starcheck("t.star", status = 1), "stdout", mode = "contains")

def test_a_failed_replay_keeps_the_commands():
    write("t.star", "# mine\n")
    r = record('echo first\nmkdir "$ROOT/once"\n', "x", status = 1)
    says(r, "t.star:5:5: the command exited with status 1", "starcheck record t.star x < t.star.recording")
    assert_eq(read("t.star"), "# mine\n")
    assert_eq(read("t.star.recording"), 'echo first\nmkdir "$ROOT/once"\n')
    sh("sed 's/mkdir/mkdir -p/' t.star.recording | starcheck record t.star x")
    summary(starcheck("t.star"), "pass=1 fail=0")

def test_the_case_must_hold_for_what_the_prompt_showed():
    r = record('echo pid $$\nls "$ROOT" | grep mark || true; touch "$ROOT/mark"\n', status = 1)
    says(r, "varies", "your commands are saved")
    assert_contains(r.stdout, 'stdout = "pid {{number}}"')
    assert_eq(exists("t.star"), False)

SECRET = "hunter" + str(2 * 1234567)

def keeps_secret(line, message):
    setenv("MY_TOKEN", SECRET)
    r = record("true\n%s\necho %s\n" % (line.replace("SECRET", SECRET), SECRET), "--env", "MY_TOKEN", status = 1)
    says(r, message)
    assert_contains(r.stdout, "$ true\n")
    check_lines(r, SECRET, mode = "absent")
    assert_eq(read("t.star.recording"), "true\n%s\necho ***\n" % line.replace("SECRET", "***"))
    assert_eq(exists("t.star"), False)

test_secrets_are_never_written = each({
    "typed": ("echo SECRET", "it holds the value of $MY_TOKEN"),
    "in a comment": ("true # SECRET", "it holds the value of $MY_TOKEN"),
    "printed": ("printenv MY_TOKEN", "its stdout holds the value of $MY_TOKEN"),
}, keeps_secret)

def test_a_secret_may_pass_through_variables():
    setenv("MY_TOKEN", SECRET)
    r = record('A=$(printenv MY_TOKEN)\ntest -n "$A"\n', "--env", "MY_TOKEN")
    assert_contains(r.stdout, '$ test -n "$A"')
    check_lines(r, SECRET, mode = "absent")
    check_lines(read("t.star"), SECRET, mode = "absent")

def test_a_terminal_has_line_editing_and_history():
    p = terminal()
    p.send("cho one")
    p.press("home", "e", "enter")
    p.wait_screen("record$ echo one\none\nrecord$")
    p.press("up", "backspace", "backspace", "backspace", "2", "enter")
    p.wait_screen("record$ echo 2\n2\nrecord$")
    p.send("cat <<END\r")
    p.wait_for("> ")
    p.send("a\tb\rEND\r")
    p.wait_screen("a       b\nrecord$")
    p.press("ctrl-d")
    p.wait(timeout = "30s")
    holds('''
        def test_typed():
            run("echo one", stdout = "one", stderr = "")
            run("echo 2", stdout = "2", stderr = "")
            sh("""
                cat <<END
                a\tb
                END
            """, stdout = "a\tb", stderr = "")
    ''')

def test_ctrl_c_stops_a_command_or_a_line_and_not_the_recording():
    p = terminal()
    p.send("touch half; echo pid $$; exec sleep 600\r")
    pid = p.wait_for("pid {{pid:number}}\n").pid
    p.press("ctrl-c")
    p.wait_for("not recorded: it was stopped by Ctrl-C")
    gone(pid)
    p.wait_for("record$ ")
    p.send("echo 'never\rmind")
    p.wait_for("mind")
    p.press("ctrl-c")
    p.send("ls\rexit\r")
    p.wait(timeout = "30s")
    holds("""
        def test_typed():
            run("ls", stdout = "", stderr = "")
    """)

def test_a_pasted_path_of_the_world_becomes_its_variable():
    p = terminal()
    p.send("pwd\r")
    work = p.wait_for(r"{{dir:/\S+/work}}" + "\n").dir
    p.send("echo %s/a\rexit\r" % work)
    p.wait(timeout = "30s")
    check_lines(read("t.star"), ["...", """sh('echo "$WORK"/a', stdout = "{{"{{WORK}}"}}/a", stderr = "")"""])

def test_a_file_that_changes_meanwhile_keeps_its_change():
    p = terminal()
    enter(p, "seq 7 7", "\n7\n")
    write("t.star", 'def test_typed():\n    run("true")\n')
    p.send("exit\r")
    p.wait(timeout = "30s")
    holds("""
        def test_typed():
            run("true")

        def test_typed_2():
            run("seq 7 7", stdout = "7", stderr = "")
    """)

def ended_by(signal, status):
    p = terminal()
    enter(p, "seq 7 7", "\n7\n")
    p.signal(signal)
    p.wait(status = status)
    assert_eq(read("t.star.recording"), "seq 7 7\n")
    assert_eq(exists("t.star"), False)
    wait_until(left_nothing)

test_a_signal_loses_no_command = each({
    "hang-up": ("SIGHUP", 129),
    "terminate": ("SIGTERM", 143),
    "kill": ("SIGKILL", "SIGKILL"),
}, ended_by)
