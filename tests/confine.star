# The inner project is this case's $WORK, which is outside the inner cases' directories.

load("_self.star", "case", "fails", "left_nothing", "starcheck", "summary", "use_go")

write("probe.star", 'run("true")')
probe = starcheck("probe.star", "--confine", status = [0, 2])
if probe.status == 2:
    check_lines(probe.stderr, "cannot confine programs: {{.*}}Landlock", mode = "contains")
    skip("this system has no Landlock")
remove("probe.star")
files({"starcheck.star": "suite(confine = True)", "out/file": "precious\n"})
mkdir("out/empty")

HINT = "confinement may be the cause{{.*}}writable"

def has(text, *parts):
    check_lines(text, list(parts), mode = "contains")

def denied(script):
    if "setsid" in script:
        require("setsid")
    before = str(tree("out"))
    fails("sh(%r)" % ('cd "$ROOT/out"; ' + script), HINT)
    assert_eq(str(tree("out")), before)
    assert_eq(read("out/file"), "precious\n")
    assert_eq([path.split("/")[-1] for path in glob("out/*")], ["empty", "file"])

test_a_change_outside_is_denied = each({
    "append": "echo x >>file",
    "create": "echo x >new",
    "truncate": "truncate -s 0 file",
    "remove": "rm file",
    "mkdir": "mkdir new",
    "rmdir": "rmdir empty",
    "rename": "mv file new",
    "move away": 'mv file "$WORK"',
    "symlink": "ln -s file new",
    "fifo": "mkfifo new",
    "hard link": 'ln file "$WORK/link"',
    "through a symlink": 'ln -s "$PWD/file" "$WORK/link"; echo x >"$WORK/link"',
    "in BIN": 'echo x >"$BIN/new"',
    "beside the case": 'mkdir "$WORK/../../other"',
    "in a new session": "setsid -w env -i /bin/sh -c 'echo x >new'",
}, denied)

def test_a_case_has_its_directories_streams_and_terminals():
    case("""
        sh('mkdir d; echo a >d/f; ln d/f "$HOME/l"; mv d "$TMPDIR"; : >"$HOME/l"; rm -r "$TMPDIR/d"; test ! -s "$HOME/l"')
        r = sh("echo a >/dev/stdout; echo b >/dev/stderr; echo c >/dev/null")
        assert_eq((r.stdout, r.stderr), ("a\\n", "b\\n"))
        check_lines(sh("stty size </dev/tty >/dev/tty", tty = (70, 20)), "20 70")
    """)
    left_nothing()

def test_another_cases_directories_are_denied():
    write("starcheck.star", 'suite(confine = True, writable = ["out"])')
    case("""
        def test_owner():
            sh('echo "$WORK" >"$ROOT/out/new"; mv "$ROOT/out/new" "$ROOT/out/where"')
            wait_until(lambda: exists(source("out/tried")))
            assert_true(not exists("x"))

        def test_other():
            wait_until(lambda: exists(source("out/where")))
            r = sh('touch "$(cat "$ROOT/out/where")/x"', status = 1)
            sh('touch "$ROOT/out/tried"')
            assert_contains(r.stderr, "Permission denied")
    """, "-j2")
    assert_true(exists("out/tried"))

def test_background_programs_and_rounds_are_confined():
    fails('start(["touch", getenv("ROOT") + "/new"]).wait()', HINT)
    r = fails('repeat(["touch", getenv("ROOT") + "/new"], n = 2)', HINT)
    assert_eq(r.stdout.count("confinement may be"), 1)
    case("""
        repeat(["touch", "own", abspath("shared")], n = 4, parallel = 2)
        assert_eq((exists("own"), exists("shared")), (False, True))
    """)

def test_the_flag_confines_every_kind_of_case():
    remove("starcheck.star")
    touch = "touch '%s'" % abspath("out/new")
    files({"t.star": "sh(%r)" % touch, "c.sh": "# RUN: mktemp >/dev/null && %s && echo ok\n# CHECK: ok\n" % touch})
    files({"it/act.sh": "#!/bin/sh\n%s && echo ok\n" % touch, "it/assert.txt": "ok"})
    for args in [["t.star"], ["repeat", "-n1", "t.star"], ["littlecheck", "c.sh"], ["clitest", "-dir", "it"]]:
        has(starcheck(status = 1, *(args + ["--confine"])), HINT)
        assert_true(not exists("out/new"))
        starcheck(*(args + ["--confine", "--writable", "out"]))
        remove("out/new")
    has(starcheck("t.star", "--confine", status = 1), "rerun:  starcheck t.star -v --confine")
    starcheck("shell", "t.star", "--confine", stdin = touch + "\n", env = {"SHELL": "/bin/sh"}, status = 1)
    has(starcheck("repeat", "--confine", "--binary", "true", status = 2).stderr, "--confine is for cases")

def test_only_a_denial_under_confinement_gets_the_hint():
    check_lines(fails('run("false")'), "confinement", mode = "absent")
    fails("""
        sh('touch "$ROOT/new" || true')
        assert_true(exists(source("new")))
    """, HINT)
    remove("starcheck.star")
    check_lines(fails('sh("echo Permission denied; false")'), "confinement", mode = "absent")

def test_writable_paths_the_build_and_coverage_are_allowed():
    mkdir(getenv("HOME") + "/cache")
    mkdir("cover")
    symlink("out/empty", "link")
    write("starcheck.star", 'suite(confine = True, build = "mkdir built", writable = ["out/file", "link", "built", "$CALLER_HOME/cache"])')
    case("""
        sh('cd "$ROOT"; echo x >out/file; touch out/empty/a built/a "$GOCOVERDIR/a" "$1/cache/a"', %r)
        sh('rm "$ROOT/out/file"', status = 1)
    """ % getenv("HOME"), env = {"GOCOVERDIR": abspath("cover")})

def test_the_callers_coverage_and_logs_get_directories_but_not_the_project():
    write("starcheck.star", "suite(confine = True)")
    case("""
        sh('touch "$GOCOVERDIR/a" "$LLVM_PROFILE_FILE" "$ROOT/logs/asan.1"')
        sh('touch "$ROOT/new"', status = 1)
    """, env = {"GOCOVERDIR": "cover", "LLVM_PROFILE_FILE": "profiles/%p.profraw", "ASAN_OPTIONS": "log_path=logs/asan"})
    r = case('run("true")', env = {"LLVM_PROFILE_FILE": "%p.profraw"}, status = 2)
    check_lines(r.stderr, "LLVM_PROFILE_FILE writes in {{WORK}}: it holds the project", mode = "contains")

def refused(row):
    write("starcheck.star", "suite(confine = True, %s)" % row[0])
    r = case('sh("true")', status = 2, merge = True, env = {"HOME": None})
    has(r, row[1])
    check_lines(r, "pass=1", mode = "absent")
    left_nothing()

test_a_bad_writable_path_stops_the_run = each({
    "missing": ('writable = ["nope"]', "nope does not exist; make it"),
    "not built": ('writable = ["nope"], build = "true"', 'after the build: writable path "nope"'),
    "empty": ('writable = [""]', "it is empty"),
    "tilde": ('writable = ["~/x"]', "only $ROOT and $CALLER_HOME expand"),
    "no home": ('writable = ["$CALLER_HOME"]', "the caller has no $HOME"),
    "above the cases": ('writable = ["/"]', "holds $BIN and every case's directories"),
}, refused)

def test_go_tests_run_once_the_cache_is_writable():
    require("go")
    use_go()
    files({"go.mod": "module m\n", "m_test.go": 'package m\nimport "testing"\nfunc TestIt(t *testing.T) { t.TempDir() }\n'})
    mkdir("cold")
    has(case("gotest_dox()", env = {"GOCACHE": abspath("cold")}, status = 1), HINT)
    summary(case("gotest_dox()", "--writable", getenv("GOCACHE")), "pass=1 fail=0")

def test_what_confinement_does_not_stop():
    write("out/linked", "")
    sh("mkdir open; ln out/linked open/link")
    helper = start(["sleep", "60"])
    case("""
        check_lines(sh('cat "$ROOT/out/file"'), "precious")
        sh('cd "$ROOT/out"; chmod 600 file; chown "$(id -u)" file; touch -c -d 2001-01-01 file')
        sh('echo x >"$ROOT/open/link"')
        sh("kill %d")
        check_lines(run("grep NoNewPrivs /proc/self/status"), "NoNewPrivs:\\t1")
    """ % helper.pid, "--writable", "open")
    helper.wait(status = "SIGTERM")
    check_lines(run("stat -c '%a %y' out/file"), "600 2001-01-01 {{any}}")
    assert_eq(read("out/linked"), "x\n")
