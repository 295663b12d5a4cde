load("_self.star", "gone", "left_nothing", "starcheck", "summary")

def script(text, *args, **options):
    write("t.txtar", dedent(text))
    r = starcheck("testscript", "t.txtar", *args, **options)
    if r.status == 0 and not args:
        check_lines(r, "SUMMARY pass=1 fail=0", mode = "contains")
    return r

def test_a_failure_points_at_its_line_and_can_be_accepted():
    text = "# sorting\nexec sort in\ncmp stdout want # why\n\n-- in --\nb\na\n-- want --\na\nc\n--  z  --\nend"
    write("t.txtar", text)
    check_lines(starcheck("testscript", "-q", "t.txtar", status = 1), """
        FAIL t.txtar ({{elapsed}})
        t.txtar:3:1: stdout differs from want at line 2
        3 | cmp stdout want # why
        | ^^^^^^^^^^^^^^^
        1   a
        want  - c
        got 2 + b
        $ sort in   (exit 0)
        expected: t.txtar:10
        rerun:  starcheck testscript t.txtar -v
        accept: starcheck testscript t.txtar --update
        SUMMARY pass=0 fail=1
    """)
    starcheck("testscript", "-u", "t.txtar")
    assert_eq(read("t.txtar"), text.replace("\nc\n", "\nb\n"))
    starcheck("t.txtar")

def test_text_on_the_other_stream_gets_a_hint_and_no_update():
    for command, stream, hint in [
        ("echo hello >&2", "stdout", "stderr does match; write: cmp stderr want"),
        ("echo other >&2; echo hello", "stderr", "stdout does match; write: cmp stdout want"),
        ("echo hello >&2; echo more >&2", "stdout", "stderr has the expected lines"),
    ]:
        text = "exec sh -c '%s'\ncmp %s want\n-- want --\nhello\n" % (command, stream)
        for args in [[], ["--update"]]:
            r = script(text, status = 1, *args)
            assert_contains(r.stdout, hint)
            check_lines(r, "accept:", mode = "absent")
            assert_eq(read("t.txtar"), text)

def test_the_originals_other_flags_are_refused_by_name():
    for flag in ["-continue", "-work"]:
        for spelt in [flag, "-" + flag, flag + "=true"]:
            assert_contains(script("exec true", spelt, status = 2).stderr, flag + " is not supported")

def test_what_fails_says_why():
    for text, message in {
        "! exec no-such-program": 't.txtar:1:1: no program "no-such-program" on PATH',
        "! exec no-such-program &": 't.txtar:1:1: no program "no-such-program" on PATH',
        "! exec sh -c 'kill -SEGV $$'": "crashed with SIGSEGV, which ! does not accept",
        "! exec sh -c 'kill -ABRT $$' &\nwait": "t.txtar:2:1: the command crashed with SIGABRT",
        "# nothing\n-- a --\n": "the script has no command",
        "exec true\n-- ../a --\n": "t.txtar:2:1: ../a is not a file in $WORK",
        "exec true\n-- .gomodproxy/a --\n": ".gomodproxy is not supported",
        "exec true\rexec false": "lines end in CR alone",
        "exec seq 100\n! stdout ^50$": "51   51",
        "grep b a\n-- a --\nshown": "1   shown",
        "exists b\n-- a --\n-- b -- ": "line 3 starts no file",
        "plugin a": "plugin is not supported",
        "rm $ROOT/t.txtar": "outside the sandbox",
        "[linxu] exec true": 'unknown condition "linxu"',
        "echo a": "to run the program, write: exec echo",
        "exec echo Hello\nstdout hello": "line 1, which differs only in case",
        "exec echo a\n! stdout a": "stdout matches `a` at line 1",
        "exec echo a\ncmp a stdout\n-- a --\n": "only the first argument can be a stream",
        "exec sh -c '(sleep 0.2; echo late) &'\n! stdout late": "stdout matches `late`",
    }.items():
        assert_contains(script(text + "\n", status = 1).stdout, message)

def test_an_update_that_would_not_hold_is_refused():
    for text, message in {
        "exec pwd\ncmp stdout a": "differs from run to run",
        "exec printf x\ncmp stdout a": "lacks a final newline",
        "exec echo -- b --\ncmp stdout a": "would start another file",
        "exec echo $API_TOKEN\ncmp stdout a": "holds the value of $API_TOKEN",
        "exec echo x\nunix2dos a\ncmp stdout a": "the script has changed a",
        "exec echo x\ncmpenv stdout a": "never rewritten",
        "exec echo old\ncmp stdout a\nexec echo x\ncmp stdout a": "different values",
        "exec echo x\ncmp stdout a\nexec echo y\ncmp stdout a": "different values",
        "exec echo x\ncmp stdout a\ngrep old a": "a has no match",
    }.items():
        text += "\n-- a --\nold\n"
        r = script(text, "-u", "-e", "API_TOKEN", env = {"API_TOKEN": "hunter2-hunter2"}, status = "nonzero")
        assert_contains(r.stdout, message)
        assert_eq(read("t.txtar"), text)

def test_the_environment_is_testscripts_however_the_script_is_run():
    script("""
        exec env
        stdout ^HOME=/no-home$
        stdout ^TMPDIR=${WORK@R}/.tmp$
        stdout ^TZ=UTC$
        ! stdout ^(LANG|TERM|USER|OTHER)=
        [net] exec false
        [short] exec false
    """, "-e", "TZ=UTC", env = {"OTHER": "1"})
    starcheck("t.txtar", "--env", "TZ=UTC")
    assert_contains(starcheck("testscript", "--short", "-e", "TZ", "t.txtar", status = 1).stdout, "t.txtar:7:1")

def test_a_terminal_takes_what_ttyin_types():
    script("""
        ttyin word
        exec sh -c 'echo ask >/dev/tty; read a </dev/tty; echo got $a; cat'
        ttyout ask
        stdout '\\Agot plum\\n\\z'
        ttyin -stdin word
        exec sh -c 'test -t 0 && cat'
        cmp stdout word
        -- word --
        plum
    """)

def test_jobs_end_with_the_script():
    r = script("""
        exec sh -c 'echo $$ >$OUT; exec sleep 60' &
        exec sh -c 'until test -s $OUT; do sleep 0.01; done'
        exec cat &input&
        wait input
        wait
    """, "--timeout", "2", "-e", "OUT=" + getenv("WORK") + "/pid", status = 1)
    assert_contains(r.stdout, "t.txtar:5:1: the case timed out")
    gone(read("pid"))
    left_nothing()

def test_go_is_a_command():
    require("go")
    script("go env GOPATH\nstdout ^${WORK@R}/.gopath$\ngo version\nstdout go$goversion\n! go nonsense\n")

def test_the_project_of_the_docs_runs():
    write("starcheck.star", re.search(r"(?s)```starlark\n(.*?)```", read(source("//docs/from-testscript.md")))[1])
    files({"notes.sh": '#!/bin/sh\necho "$1" >>"$NOTES_FILE"\n', "testdata/script/a.txtar": dedent("""
        notes milk
        lines notes.txt
        stdout '^ *1$'
        shout a b
        stdout '^A B$'
        [pg] exec false
    """)})
    summary(starcheck(), "pass=1 fail=0")
    summary(starcheck("testscript", "testdata/script"), "pass=1 fail=0")
    starcheck("--env", "PGHOST=db", status = 1)

def test_a_projects_command_must_fail_after_a_bang():
    write("starcheck.star", dedent("""
        suite(
            setup = lambda: setenv("FIRST", read("first").strip()),
            commands = {"sh": lambda text: sh(text), "same": lambda a, b: assert_eq(a, b), "typo": lambda: [][0]},
            conditions = {"is": lambda text: text == "yes", "vague": lambda: "no"},
        )
    """))
    tail = "\n-- first --\n1\n"
    script("same $FIRST 1\n! same 1 2\n! sh 'echo no >&2; exit 3'\nstderr no\n[is:no] exec false" + tail)
    for text, message in {
        "same 1 2": "starcheck.star:3",
        "! same 1 1": "t.txtar:1:1: same succeeded, but ! wants it to fail",
        "! same 1": "does not take 1 argument",
        "! typo": "out of range",
        "[is:yes] exec false": "exited with status 1",
        "[vague] exec true": "want True or False",
    }.items():
        assert_contains(script(text + tail, status = 1).stdout, message)
    write("starcheck.star", 'suite(commands = {"cmp": len})')
    assert_contains(script("exec true", status = 2).stderr, "one of testscript's own")

def test_history_repeat_and_shell_take_scripts():
    files({"s/a.txtar": "exec true\n", "s/b.txt": "cd d\nexec false\n-- d/f --\nhere\n", "s/sub/c.txtar": "exec false\n"})
    summary(starcheck("testscript", "s", status = 1), "pass=1 fail=1")
    summary(starcheck("testscript", "s", "--failed", status = 1), "pass=0 fail=1")
    summary(starcheck("--failed", status = 1), "pass=0 fail=1")
    assert_contains(starcheck("repeat", "-n", "3", "s/a.txtar").stdout, "3/3 PASSED")
    assert_eq(starcheck("shell", "s/b.txt", stdin = "cat f\n", env = {"SHELL": "/bin/sh"}).stdout, "here\n")

def test_an_update_leaves_a_file_that_is_also_input():
    text = "exec sed s/b/bb/ in\ncmp stdout in\n-- in --\nb\n"
    assert_contains(script(text, "-u", status = 1).stdout, "; compare with a file of ")
    assert_eq(read("t.txtar"), text)

def test_an_update_leaves_such_a_file_where_no_access_times_are_kept():
    require("unshare")
    mount = "mount -t tmpfs -o noatime none $TMPDIR"
    # audit: ok, it only asks whether this user can mount
    if run(["unshare", "-rm", "sh", "-c", mount], status = "any").status != 0:
        skip("cannot mount a file system")
    text = "exec sed s/b/bb/ in\ncmp stdout in\n-- in --\nb\n"
    write("t.txtar", text)
    r = run(["unshare", "-rm", "sh", "-c", mount + " && starcheck testscript -u t.txtar"], status = 1)
    assert_contains(r.stdout, "line 1 names in, which may be its input")
    assert_eq(read("t.txtar"), text)

def test_an_update_rewrites_a_file_that_is_named_and_not_read():
    write("probe", "a")
    # audit: ok, it only asks whether the file system keeps access times
    if sh("touch -a -t 200001010000 probe; cat probe >/dev/null; ls -lu probe").stdout.count(" 2000 "):
        skip("this file system keeps no times of access")
    script("exec echo help\ncmp stdout help\n-- help --\nold\n", "-u")
    assert_contains(read("t.txtar"), "-- help --\nhelp\n")
