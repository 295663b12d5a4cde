"""start_shell, under each shell of the family."""

load("_self.star", "case", "fails", "gone", "left_nothing", "summary")

SHELLS = ["dash", "bash", "zsh"]

def started(name):
    require(name)
    return start_shell(name)

def fails_in(name, script, *parts):
    require(name)
    return fails("s = start_shell(%r)\n%s" % (name, dedent(script)), *parts)

def state_lasts(name):
    s = started(name)
    s.run("x=1; f() { echo f$1; }; alias a='echo alias'; mkdir d; cd d; set -- p q; exec 9>log; umask 027")
    s.run("echo $x $2 $?; f 2; a; pwd; echo kept >&9; umask | tail -c 4", stdout = "1 q 0\nf2\nalias\n{{WORK}}/d\n027")
    assert_eq(read("d/log"), "kept\n")
    assert_eq(s.run("echo $$").stdout, s.run("echo $$").stdout)
    if name != "zsh":  # which parses a whole text first
        s.run("alias b='echo same text'\nb", stdout = "same text")
    s.run("")
    s.run("# nothing")

test_state_lasts = each(SHELLS, state_lasts)

def output_is_exact(name):
    s = started(name)
    r = s.run("printf out; printf err >&2")
    assert_eq((r.stdout, r.stderr), ("out", "err"))
    assert_eq(s.run(r"printf 'a\000\001\n0 s\nend\n'").stdout, "a\x00\x01\n0 s\nend\n")
    s.run("head -c 3000000 /dev/urandom >random")
    assert_eq(s.run("cat random").stdout == read("random"), True)
    s.run("echo 1; echo 2 >&2; echo 3 >/dev/stdout", merge = True, stdout = "1\n2\n3")
    s.run("cat; read line || echo empty", stdout = "empty", stderr = "")
    s.run("cat <<E\nit's $((1 + 1))\nE\nx=$(cat <<E\nin\nE\necho side); echo \"$x\"", stdout = "it's 2\nin\nside")

test_output_is_exact = each(SHELLS, output_is_exact)

def settings_do_not_hide_the_end(row):
    s = started(row.shell)
    s.run(row.text)
    s.run("/bin/sh -c 'exit 3' | /bin/cat || :; /bin/echo one | /bin/cat", stdout = "one")
    if row.text != "set -e":
        s.run("/bin/sh -c 'exit 3'; /bin/echo not reached", status = 3, stdout = "")
        s.run("/bin/sh -c 'exit 4' | /bin/cat; /bin/echo not reached", status = 4, stdout = "")
    s.run("/bin/echo two", stdout = "two")

test_settings_do_not_hide_the_end = each(matrix(shell = SHELLS, text = [
    "set -x",
    "set -v",
    "set -e",
    "set -u",
    "set -aCf",
    "PATH=/nowhere",
    "IFS=0123456789",
    "echo() { :; }; printf() { :; }; read() { :; }",
    "alias echo=: printf=: command=: builtin=: eval=: set=: unset=: break=:",
    "exec 2>&-",
    "exec 2>/dev/null 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- <&-",
]), settings_do_not_hide_the_end)

def redirections_last(name):
    s = started(name)
    s.run("exec 3>&1 >log")
    s.run("echo hidden", stdout = "")
    s.run("exec >&-")
    s.run("exec >&3; echo back", stdout = "back")
    assert_eq(read("log"), "hidden\n")

test_redirections_last = each(SHELLS, redirections_last)

def tracing_shows_only_the_text(name):
    s = started(name)
    s.run("set -x", stderr = "")
    s.run("echo hi", stdout = "hi", stderr = "{{.*}}echo hi")
    s.run("set +x")
    s.run("echo hi", stderr = "")

test_tracing_shows_only_the_text = each(SHELLS, tracing_shows_only_the_text)

def a_failure_stops_the_text_and_not_the_shell(name):
    s = started(name)
    s.run("kept=yes; f() { return 3; }")
    for text in [
        "f",
        "f && echo no",
        "f | cat",
        "true | f",
        "true | { f; echo no; }",
        "{ f; echo no; } | cat",
        "(f; echo no)",
        "x=$(f; echo no)",
        "if true; then f; echo no; fi",
        "for i in 1 2; do while :; do f; echo no; done; echo no; done",
        "case a in a) f; echo no;; esac",
        "false || f",
        "[ a = a ] && f",
        "eval f",
    ]:
        s.run(text + "; echo no", status = 3, stdout = "")
        s.run(text + "\necho no", status = 3, stdout = "")
    for text in ["! true", "while read x; do :; done <missing", "cd missing", "break", ". ./missing", "echo $((1 / 0))"]:
        s.run(text + "\necho no", status = [1, 2, 127], stdout = "")
    s.run("echo $kept $?", stdout = "yes 0")

test_a_failure_stops_the_text_and_not_the_shell = each(SHELLS, a_failure_stops_the_text_and_not_the_shell)

def what_may_fail(name):
    s = started(name)
    for text in [
        "false || true",
        "! false",
        "[ a = b ] && echo no",
        "if true; then [ a = b ] && echo no; fi",
        "{ [ a = b ] && echo no; } >log",
        "for i in 1 2; do false && break; done",
        "for i in 1 2; do continue; done",
        "yes | head -1 >log",
        "lax() { false; true; }; lax",
        ": $(false)",
        "false & wait",
    ]:
        s.run(text + "\necho yes", stdout = "yes")
    s.run("false; echo $?", strict = False, stdout = "1")
    s.run("own() ( set -e; false; echo no ); own", status = 1, stdout = "")

test_what_may_fail = each(SHELLS, what_may_fail)

def the_report_names_the_statement(name):
    fails_in(name, 's.run("echo a; false; echo b")', "t.star:2:16: `false` exited with status 1, want 0")
    fails_in(name, 's.run("false | cat")', "t.star:2:8: the pipeline's stage `false` exited with status 1, want 0")
    fails_in(name, 's.run("false | grep x", status = 1)', "{{.*}}would have hidden")
    fails_in(name, 's.run("echo $(nosuch)")', "{{.*}}the substitution of `nosuch` exited with status 127{{.*}}")
    fails_in(name, 's.run("nosuch", status = "any")', "{{.*}}`nosuch` exited with status 127{{.*}}")
    fails_in(name, 's.run("true", status = 1)', "t.star:2:{{.*}} the command exited with status 0, want 1")
    fails_in(name, """s.run("sh -c 'kill -SEGV $$'", status = "nonzero")""", "t.star:2:{{.*}}SIGSEGV{{.*}}")

test_the_report_names_the_statement = each(SHELLS, the_report_names_the_statement)

def syntax_errors(name):
    fails_in(name, 's.run("echo \'a")', "t.star:2:13: the shell text does not parse: {{.*}}")
    s = started(name)
    s.run("x=1")
    for text in ["echo 'a", "fi", "echo $(", "echo )"]:
        assert_eq(s.run(text, strict = False, status = "nonzero").stderr != "", True)
    s.run("echo $x", stdout = "1")

test_syntax_errors = each(SHELLS, syntax_errors)

def the_end_of_the_shell(name):
    fails_in(name, 's.run("f() { exit 1; }; f", status = 1)', "t.star:2:{{.*}} the shell itself exited with status 1")
    fails_in(name, 's.run("exit 0; false")', "t.star:2:{{.*}} the shell itself exited with status 0")
    fails_in(name, 's.run("kill -9 $$")', "t.star:2:{{.*}} the shell itself was killed by SIGKILL")
    fails_in(name, 's.run("set -e; false")', "t.star:2:{{.*}} the shell itself exited with status 1")
    fails_in(name, 's.run("exit 3")', "t.star:2:{{.*}} exited with status 3, want 0")
    fails_in(name, 's.run("exec true")\ns.run("true")', "t.star:3:{{.*}} the shell has already ended, at t.star:2{{.*}}")
    fails_in(name, """s.run("trap 'exit 4' EXIT")""", "t.star:1:{{.*}} the shell exited with status 4, want 0")
    started(name).run("printf last; exit 3", status = 3, stdout = "last")
    started(name).run("exec cat", stdout = "")

test_the_end_of_the_shell = each(SHELLS, the_end_of_the_shell)

def jobs_and_time_limits(name):
    pids = abspath("pids")
    r = fails_in(
        name,
        's.run("sleep 60 & echo $! >%s")\ns.run("echo partial; sleep 60", timeout = 0.3)' % pids,
        "t.star:3:{{.*}} the command timed out after 300ms",
    )
    assert_contains(r.stdout, "partial")
    gone(read(pids))
    summary(case('start_shell(%r).run("sleep 60 & echo $! >%s")' % (name, pids)), "pass=1 fail=0")
    gone(read(pids))
    left_nothing()

    s = started(name)
    s.run("{ head -c 300000 /dev/zero; : >written; } &")
    wait_until(lambda: exists("written"))
    s.run("wait $!")

test_jobs_and_time_limits = each(SHELLS, jobs_and_time_limits)

def test_a_flood_is_stopped():
    fails('start_shell().run("yes")', "{{.*}}output passed the limit of 256 MiB on one stream")

def test_a_program_that_is_no_shell():
    fails('s = start_shell("false")', "t.star:1:{{.*}} the shell ended as it started")
    fails('s = start_shell("nosuch")', 't.star:1:{{.*}} no program "nosuch" on PATH{{.*}}')
    fails("print(start_shell())", "{{.*}}runs no command and makes no check")

def shared_shell():
    s = start_shell()
    s.run("x=kept")
    return s

def test_rounds_take_turns_in_a_shared_shell():
    s = fixture(shared_shell, shared = True)
    repeat(lambda: s.run("echo $x; echo $x", stdout = "kept\nkept"), 20, parallel = 4)

def test_update_rewrites_an_output():
    case('start_shell().run("echo new", stdout = "old")', "--update")
    assert_contains(read("t.star"), 'stdout = "new')

def a_crash_inside_a_function_counts(name):
    script = """s.run("f() { sh -c 'kill -SEGV $$'; echo on; }")\ns.run("f", stdout = "on"%s)"""
    fails_in(name, script % "", "a program that the text ran crashed: Segmentation fault", "allow_crash = True")
    summary(case("s = start_shell(%r)\n" % name + script % ", allow_crash = True"), "pass=1 fail=0")

test_a_crash_inside_a_function_counts = each(["dash", "bash"], a_crash_inside_a_function_counts)

def code_must_come_from_a_success(name):
    fails_in(name, """s.run('eval "$(sh -c "exit 3")"')""", "whose output is run as code, exited with status 3")
    started(name).run('eval "$(echo x=1)"; eval "$(false || true)"; echo $x', stdout = "1")

test_code_must_come_from_a_success = each(SHELLS, code_must_come_from_a_success)

def test_a_background_job_can_write_between_commands():
    s = start_shell()
    early = s.run("(seq 300000; touch done) &").stdout
    wait_until(lambda: exists("done"), timeout = 50)
    assert_eq((early + s.run("wait").stdout).count("\n"), 300000)
