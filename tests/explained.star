# Failures whose cause is outside the script. Each script in testdata/explained is meant to fail, and its
# whole report is on file.

load("_self.star", "case", "fails", "gone", "starcheck", "use_go")

SCRUB = {"{{elapsed}}": "0.00s"}

def needs_proc():
    if run("test -e /proc/self/syscall", status = "any").status:
        skip("it needs Linux's /proc")

def is_root():
    return run("id -u").stdout == "0\n"

def report(name, scrub = {}):
    copy(source("testdata/explained/%s.star" % name), name + ".star")
    golden(starcheck(name + ".star", "-q", "-j4", status = 1), scrub = SCRUB | scrub)

def test_a_time_out_says_what_each_process_waits_on():
    needs_proc()
    require("flock")
    report("hangs")

def test_a_time_out_shows_the_loop_that_a_script_is_in():
    needs_proc()
    require("bash")

    # A busy machine can start too few commands for the report to see that they repeat.
    report("polling", {r"{{keeps starting sleep 0.1|waiting for a child}},": "DOING,", r"{{\n +sleep 0.1: .*}}": ""})
    polls = 'sh("until [ -e x ]; do sleep 0.05; done", timeout = 1)'
    wait_until(lambda: assert_contains(case(polls, status = 1).stdout, "sh: keeps starting sleep 0.05\n"), timeout = "30s")

def test_everyday_faults_are_evident():
    needs_proc()
    report("clues", {
        "{{TMPDIR}}/{{[^ ]*}}/work/": "$WORK/",
        "process {{number}}": "process PID",
        "-- {{number}}": "-- PID",
        r"{{\d{5}}}": "PORT",
    })

def compile(name):
    needs_proc()
    require("cc")
    copy(source("testdata/explained/%s.c" % name), name + ".c")
    run(["cc", "-g", "-pthread", "-o", name, name + ".c"])
    setenv("PATH", getenv("WORK") + ":" + getenv("PATH"))

def test_a_deadlock_of_threads_names_its_mutexes():
    if run("sh -c 'getconf GNU_LIBC_VERSION || true'").stdout == "":
        skip("it needs glibc")
    compile("locks")
    golden(case('run("locks", timeout = 1)', "-q", status = 1), scrub = SCRUB)

def test_a_crash_gives_its_place_if_the_kernel_tells():
    compile("crashes")
    r = case('run("crashes overflow")', "-q", status = 1)
    pid = re.findall(r"stderr: (\d+)", r.stdout)[0]
    if "crashes[%s]: segfault" % pid not in sh("dmesg || true").stdout:
        skip("the kernel's log does not show this crash")
    golden(r, scrub = SCRUB | {"stderr: {{number}}": "stderr: PID"})

def test_a_crash_without_a_place_says_how_to_get_a_backtrace():
    compile("crashes")
    r = case('run("crashes")', "-q", status = 1)
    golden(r, scrub = SCRUB | {"stderr: {{number}}": "stderr: PID"})
    require("gdb")
    shell, debugger = re.findall("`(.*?)`", r.stdout)
    check_lines(run(shell, stdin = debugger + "\n", status = "any"), "main {{.*}} at crashes.c:", mode = "contains")

def build_stuck():
    needs_proc()
    require("go")
    use_go()
    copy(source("testdata/stuck/main.go"), "stuck/main.go")
    write("stuck/go.mod", "module stuck\n\ngo 1.22\n")
    run("go build -trimpath -o ../bin/stuck .", cwd = "stuck")
    setenv("PATH", getenv("WORK") + "/bin:" + getenv("PATH"))

def test_a_time_out_shows_the_stuck_goroutines():
    build_stuck()
    report("goroutines", {"main.spin at stuck/main.go:{{number}}": "main.spin at stuck/main.go:N"})

def test_asking_for_goroutines_leaves_no_core_file_or_process():
    build_stuck()
    r = case("""
        sh('ulimit -c unlimited || true; echo $$ > pid; exec stuck deadlock', env = {"GOTRACEBACK": "crash"}, timeout = 1)
    """, "--keep", status = 1)
    check_lines(r, "main.deadlock at stuck/main.go:34", mode = "contains")
    assert_eq(re.findall("SIGQUIT|SIGABRT|crashed", r.stdout), [])
    assert_eq(sh('find "$TMPDIR" -name "core*"').stdout, "")
    gone(sh('cat "$(find "$TMPDIR" -name pid)"').stdout)

def test_other_programs_get_no_quit():
    r = case("""sh("trap 'echo got QUIT' QUIT; trap 'echo got TERM; exit' TERM; sleep 600 & wait", timeout = 1)""", status = 1)
    check_lines(r, "stdout: got TERM", mode = "contains")

def test_a_full_screen_program_shows_its_screen():
    needs_proc()
    report("screens")

def test_a_line_too_long_for_a_terminal():
    needs_proc()
    report("long_line")

def test_a_permission_test_as_root():
    if not is_root():
        skip("it needs root")
    report("root")

def test_an_ordinary_user_gets_no_hint_about_root():
    if is_root():
        skip("it needs an ordinary user")
    r = case('sh("touch a; chmod 400 a")\nrun("cat a", status = 1)', status = 1)
    assert_eq(re.findall("hint: .*", r.stdout), [])

def hints(result):
    return re.findall("hint: (.*)", result.stdout)

def needs_home(row):
    variable, dir, message, hint = row
    write("bin/tool", '#!/bin/sh\n[ -d "${%s:-$HOME/%s}" ] || { cat "$0.txt" >&2; exit 1; }\n' % (variable, dir))
    write("bin/tool.txt", message + "\n")
    run("chmod +x bin/tool")
    setenv("PATH", getenv("WORK") + "/bin:" + getenv("PATH"))
    assert_eq(hints(fails('run("tool")')), [])  # the caller has no such directory either

    write(getenv("HOME") + "/" + dir + "/file", "")
    assert_eq(hints(fails('run("false")')), [])
    assert_eq(hints(case('run("tool")', status = 1)), [hint])

    write("starcheck.star", re.findall(r"suite\(.*\)", hint)[0])
    case('run("tool")')

LACKS = "a case's own $HOME lacks %s; in starcheck.star, add suite(env = {\"%s\": \"$CALLER_HOME/%s\"})%s"

test_a_tool_needs_the_callers_home = each({
    name: [variable, dir, message, LACKS % (what, variable, dir, more)]
    for name, variable, dir, message, what, more in [
        ("rustup", "RUSTUP_HOME", ".rustup", "error: rustup could not choose a version of cargo to run", "rustup's toolchains", ""),
        ("asdf", "ASDF_DATA_DIR", ".asdf", "unknown command: node. Perhaps you have to reshim?", "asdf's tools", ", and copy .tool-versions into the case"),
        ("pyenv", "PYENV_ROOT", ".pyenv", "pyenv: version `3.12' is not installed", "pyenv's versions", ""),
        ("go", "GOMODCACHE", "go/pkg/mod", "main.go:3:8: module lookup disabled by GOPROXY=off", "Go's caches", ""),
    ]
}, needs_home)

def test_tmpfile_under_confinement():
    require("cc")
    if case('run("true")', "--confine", status = "any").status != 0:
        skip("it needs Landlock")
    write("scratch.c", '#include <stdio.h>\nint main(void) { if (!tmpfile()) { perror(0); return 1; } }\n')
    run("cc -o scratch scratch.c")
    setenv("PATH", getenv("WORK") + ":" + getenv("PATH"))
    golden(case('run("scratch")', "--confine", "-q", status = 1), scrub = SCRUB)
    check_lines(case('run("touch %s/denied")' % getenv("WORK"), "--confine", status = 1), "hint: confinement may be", mode = "contains")
    case('run("scratch")', "--confine", "--writable", "/tmp", env = {"TMPDIR": "/var/tmp"})

def test_a_child_left_running_is_named_under_verbose():
    needs_proc()
    script = 'sh("sleep 600 >/dev/null 2>&1 & until grep -q ^sleep /proc/$!/comm; do :; done")'
    check_lines(case(script, "-v"), "stopped what was left running: sleep 600", mode = "contains")
    started = case('start("sleep 600")', "-v")
    assert_contains(started.stdout, "started sleep 600")
    assert_eq(re.findall("left running", case(script).stdout + started.stdout), [])

def test_a_variable_that_the_case_did_not_get_is_named():
    write("t.star", """sh('echo "${MY_SETTING-}"', stdout = "on")""")
    hint = "your $MY_SETTING does not reach cases; pass it with --env MY_SETTING"
    check_lines(starcheck("t.star", env = {"MY_SETTING": "on"}, status = 1), hint, mode = "contains")
    starcheck("t.star", "--env", "MY_SETTING", env = {"MY_SETTING": "on"})
    without = starcheck("t.star", status = 1)
    check_lines(without, "FAIL t.star", mode = "contains")
    check_lines(without, "does not reach", mode = "absent")

def build_add():
    require("cc")
    write("add.c", "int main(int argc, char **argv) { volatile int n = 2147483646; n += argc; return 0; }\n")
    if run("cc -fsanitize=undefined -o add add.c", status = "any").status:
        skip("cc has no UBSan")
    setenv("PATH", getenv("WORK") + ":" + getenv("PATH"))

def test_a_report_in_a_sanitizers_log_fails_the_case_that_caused_it():
    build_add()
    mkdir("the logs")
    r = case("""
        def test_sound():
            run("add")
        def test_overflow():
            sh("add 1; true")
        def test_allowed():
            run("add 1", allow_crash = True)
        def test_own_path():
            run("add 1", env = {"UBSAN_OPTIONS": "log_path=own"})
        def overflows():
            run("add 1")
        def test_fixture():
            fixture(overflows)
    """, "-j4", env = {"UBSAN_OPTIONS": "log_path='the logs/ub'"}, status = 1, allow_crash = True)
    check_lines(r, [
        "t.star:4:{{number}}: the command crashed with undefined behaviour: add.c:1:{{any}}",
        "log: {{WORK}}/the logs/ub.{{number}}",
        "FAIL t.star::test_own_path {{any}}",
        "FAIL t.star::test_fixture {{any}}",
        "SUMMARY pass=2 fail=3",
    ], mode = "ordered")
    check_lines(run(["ls", "the logs"]), ["ub.{{number}}"] * 3)

def test_a_sanitizers_log_is_judged_with_its_command():
    build_add()
    r = case("""
        setenv("UBSAN_OPTIONS", "log_path=ub")
        def test_elsewhere():
            sh("mkdir sub; cd sub; add 1")
        def test_removed():
            run("add 1")
            sh("rm ub.*")
        def test_in_a_shell():
            s = start_shell()
            s.run("add 1", allow_crash = True)
            s.run("add 2")
        def test_in_the_background():
            s = start_shell()
            s.run("(until [ -e go ]; do sleep 0.01; done; add 1; touch done) &")
            sh("touch go; until [ -e done ]; do sleep 0.01; done")
            s.run("true", allow_crash = True)
        def test_expected():
            assert_fails(lambda: run("add 1"), "crashed")
            start_shell().run("add 1", allow_crash = True)
    """, "-q", status = 1, allow_crash = True)
    crashed = ["t.star:%d:{{number}}: the command crashed with undefined behaviour{{any}}" % n for n in [3, 5, 10, 15]]
    check_lines(r, crashed + ["command: a background job of {{any}}", "SUMMARY pass=1 fail=4"], mode = "ordered")
    r = starcheck("repeat", "--binary", "./add", "-n", "2", "--", "1", env = {"UBSAN_OPTIONS": "log_path=ub"}, status = 1, allow_crash = True)
    check_lines(r, "though the exit status is 0", mode = "contains")

def test_a_misspelt_keyword_of_a_helper_gets_a_suggestion():
    fails('load("@stdlib//http.star", "route")\nroute("GET /", header = {})', "did you mean headers?")

def test_a_helpers_local_variable_is_not_suggested_as_a_keyword():
    write("t.star", "def f(a, *, b):\n    colour = a\n    return colour\n\nf(1, b = 2, color = 3)\n")
    r = starcheck("t.star", status = 1)
    check_lines(r, 'unexpected keyword argument "color"', mode = "contains")
    check_lines(r, "did you mean", mode = "absent")

def test_a_script_in_utf16_is_called_that():
    write("t.star", b"\xff\xfex\x00=\x001\x00")
    check_lines(starcheck("t.star", status = 1), "t.star:1: the script is in UTF-16", mode = "contains")
