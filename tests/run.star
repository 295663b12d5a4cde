load("_self.star", "case", "fails", "gone", "left_nothing", "starcheck", "summary")

def test_a_result_has_its_fields():
    r = sh("echo out; echo err >&2; exit 3", status = 3)
    assert_eq((r.stdout, r.stderr, r.status, r.signal), ("out\n", "err\n", 3, None))
    assert_eq(type(r.duration), "float")
    assert_eq(run(["echo", "a b"]).command, "echo 'a b'")

def test_text_is_split_as_by_a_shell():
    assert_eq(run(r'''printf '[%s]' "a b" 'c $d' e\ f "\d" "" a#b''').stdout, r"[a b][c $d][e f][\d][][a#b]")

test_shell_syntax_is_refused = each(
    ["a | b", "a > b", "a; b", "a &", "a *", "a $X", 'a "$X"', "a `b`", "a #b", "a ~", "X=1 a", "a\nb", "(a)"],
    lambda text: fails("run(%r)" % text, "sh()"),
)

def test_sh_stops_at_the_first_failure_and_takes_arguments():
    assert_eq(sh('echo "$1|$2"; false; echo after', "a b", "$c", status = 1).stdout, "a b|$c\n")

def test_sh_dedents_a_here_document():
    check_lines(sh("""
        cat <<END
        inside
        END
        echo after
    """), ["inside", "after"])

def test_statuses_can_be_listed_or_named():
    sh("exit 2", status = [1, 2])
    sh("exit 2", status = "nonzero")
    run("true", status = "any")
    assert_eq(sh("kill -TERM $$", status = "SIGTERM").signal, "SIGTERM")
    assert_fails(lambda: run("true", status = "nonzero"), "status 0, want nonzero")

test_a_crash_is_never_an_expected_failure = each(
    [0, "nonzero", "any", 139],
    lambda status: assert_fails(lambda: sh("echo ok; kill -SEGV $$", status = status), "SIGSEGV"),
)

def test_a_crash_below_the_shell_is_not_nonzero():
    assert_fails(lambda: sh("sh -c 'kill -SEGV $$'; true", status = "nonzero"), "SIGSEGV")

def test_a_missing_program_is_never_an_expected_failure():
    fails('run("mytoool", status = "nonzero")', "mytoool", "PATH: ")
    fails('sh("mytoool", status = "nonzero")', "missing program")

def test_options_reach_the_command():
    mkdir("sub")
    check_lines(sh('pwd; echo "$A ${TZ-unset}"', cwd = "sub", env = {"A": "1", "TZ": None}), ["{{WORK}}/sub", "1 unset"])
    assert_eq(sh("echo 1; echo 2 >&2; echo 3", merge = True).stdout, "1\n2\n3\n")

def test_output_is_bytes():
    assert_eq(bytes(run("cat", stdin = b"\xff\x00\r\n").stdout), b"\xff\x00\r\n")

def test_a_background_child_neither_holds_up_the_command_nor_outlives_the_case():
    pid = abspath("pid")
    case("""check_lines(sh('sleep 600 & echo $! > "$1"; echo up', %r), "up")""" % pid)
    gone(read(pid))

def test_a_time_out_reaches_descendants_that_ignore_TERM():
    pid = abspath("pid")
    fails("""sh('trap "" TERM; sleep 600 & echo $! > "$1"; echo step$((0+1)); wait', %r, timeout = 1)""" % pid, "timed out", "step1", "t.star:1:1")
    gone(read(pid))

def test_the_case_has_a_time_limit():
    check_lines(case('run("sleep 600")', "--timeout", "0.2", status = 1), "timed out after 200ms", mode = "contains")
    fails('set_timeout("100ms")\nsleep(600)', "timed out after 100ms")

def interrupted(signal):
    write("t.star", dedent("""
        def test_a():
            defer(lambda: run(["touch", getenv("ROOT") + "/deferred"]))
            sh('echo $$ > "$ROOT/pid.new"; mv "$ROOT/pid.new" "$ROOT/pid"; exec sleep 600')
        def test_b():
            golden("never")
    """))
    r = sh("""
        starcheck t.star -j1 --update &
        until [ -f pid ]; do sleep 0.01; done
        kill -$1 $!
        wait $!
    """, signal[0], status = signal[1])
    summary(r, "pass=0 fail=0 not_run=2")
    gone(read("pid"))
    assert_true(exists("deferred"))
    left_nothing()

test_an_interrupt_cleans_up = each({"INT": ("INT", 130), "TERM": ("TERM", 143), "HUP": ("HUP", 129)}, interrupted)

def test_the_runners_input_is_not_inherited():
    write("t.star", 'check_lines(run("cat"), "")')
    summary(sh("mkfifo open; starcheck t.star <> open"), "pass=1 fail=0")

def test_commands_have_no_terminal_to_disturb():
    sh("stty raw < /dev/tty", status = "nonzero")

def test_job_control_neither_stops_nor_alters_the_runners_terminal():
    require("bash")
    write("t.star", 'run("bash -ic true")\nsh("stty raw < /dev/tty", status = "nonzero")')
    r = sh("stty -g > before; starcheck t.star; stty -g > after", tty = True)
    assert_contains(r.stdout, "pass=1 fail=0")
    assert_eq(read("after"), read("before"))

def test_large_input_does_not_deadlock():
    text = "x" * 10000000
    assert_eq(len(run("cat", stdin = text).stdout), len(text))
    run("true", stdin = text)

def test_scripts_just_written_are_never_busy():
    summary(case("""
        def row(n):
            write("s", "#!/bin/sh\\necho %d\\n" % n, executable = True)
            check_lines(run("./s"), str(n))
            check_lines(sh("./s"), str(n))
        test_write = each(range(200), row)
    """, "-j16"), "pass=200 fail=0")

def test_endless_output_stops_at_the_limit():
    fails('run("yes")', "256 MiB")

def test_a_very_long_line_is_no_end_of_input():
    r = sh("head -c 1000000 /dev/zero | tr '\\0' x; echo; echo last")
    check_lines(r, ["{{x+}}", "last"])
    assert_fails(lambda: check_lines(r, ["{{x+}}", "other"]), "line 2")

def test_a_read_error_is_no_end_of_input():
    write("checks", "CHECK-NOT: a")
    for command in ["filecheck --allow-empty checks", "dox"]:
        assert_contains(sh("starcheck %s 0>> checks" % command, status = "nonzero").stderr, "bad file descriptor")

def test_closed_output_ends_the_run_and_leaves_nothing():
    write("t.star", 'test_many = each(range(2000), lambda n: run("sleep 0.01"))')
    check_lines(sh("starcheck t.star | head -n 1"), "t.star:")
    left_nothing()

def test_version_prints_one_line():
    check_lines(starcheck("version"), "starcheck {{any}}")
