# A case's directories and environment, and the project's settings for them.

load("@stdlib//files.star", "check_file")
load("_self.star", "case", "left_nothing", "starcheck", "summary")

def test_the_environment_holds_only_what_is_listed():
    case(r"""
        check_lines(run("env -u GIT_CEILING_DIRECTORIES"), '''
            BIN={{BIN}}
            HOME={{HOME}}
            LANG=C.UTF-8
            PATH={{BIN}}:{{any}}
            ROOT={{ROOT}}
            TERM=dumb
            TMPDIR={{TMPDIR}}
            TZ=UTC
            USER={{any}}
            WORK={{WORK}}
        ''', mode = "unordered")
    """, env = {"LEAK": "1", "GOCOVERDIR": None})

def test_directories_start_empty_whatever_came_before():
    summary(case("""
        def row(script):
            check_lines(sh('find "$WORK" "$HOME" "$TMPDIR" -mindepth 1; test -w .'), "")
            sh(script)
        test_a = each(["true", "touch a", "touch ~/a", "touch $TMPDIR/.a", "chmod 500 .", "rmdir ~", "sleep 0.1", "true 2", 'touch -r . "$ROOT/then"; touch a; touch -r "$ROOT/then" .', ":"], row)
    """, "-j1"), "pass=10 fail=0")
    left_nothing()

def test_clean_up_opens_locked_directories_and_follows_no_link():
    write("precious/file", "kept")
    case('''sh('mkdir -p d/e; ln -s "$ROOT/precious" d/link; chmod 0 d/e d')''')
    left_nothing()
    check_file("precious/file", "kept")

def test_keep_leaves_only_the_directories_of_failed_cases():
    r = case('test_a = each(["true", "false"], lambda c: sh("echo $1 > note; $1", c))', "--keep", status = 1)
    kept = check_lines(r, "kept:   {{dir:path}}", mode = "contains").dir
    assert_eq(glob(getenv("TMPDIR") + "/*/*"), [kept])
    check_file(kept + "/work/note", "false")

def test_a_socket_fits_in_the_temporary_directory():
    long = getenv("TMPDIR") + "/" + "d" * 100
    mkdir(long)
    case('def test_%s():\n    assert_true(len(getenv("TMPDIR") + "/service.sock") < 100)' % ("n" * 200), env = {"TMPDIR": long})

def test_settings_reach_every_case():
    write("tools/helper", "#!/bin/sh\necho helped\n", executable = True)
    write("starcheck.star", dedent(r"""
        suite(
            build = ['echo "$SECRET" >> builds', 'cp tools/helper "$BIN/built"'],
            path = ["tools"],
            env = {"CACHE": "$CALLER_HOME/c:${WORK}/w:$$OTHER"},
            pass_env = ["DB"],
            patterns = {"ticket": r"[A-Z]+-\d+"},
        )
    """))
    summary(case("""
        test_runs = each(["built", "helper"], lambda name: check_lines(run(name), "helped"))
        def test_env():
            check_lines(sh('echo "$CACHE $DB ${SECRET-unset}"'), "/caller/c:{{WORK}}/w:$OTHER {{ticket}} unset")
    """, env = {"HOME": "/caller", "DB": "AB-1", "SECRET": "s"}), "pass=3 fail=0")
    assert_eq(read("builds"), "s\n")

def test_a_failed_build_runs_no_case():
    write("starcheck.star", 'suite(build = "echo $((6*7)) errors >&2; exit 1")')
    check_lines(case('run("true")', status = 2), ["42 errors", "SUMMARY pass=0 fail=0 not_run=1"], mode = "contains")

def misconfigured(row):
    files({"starcheck.star": "\n#\n" + row[0], "t.star": 'run("true")'})
    check_lines(starcheck(status = 2).stderr, ["starcheck.star:2:", row[1]], mode = "contains")

test_bad_settings_are_named_with_their_line = each({
    "a misspelt key": ('suite(biuld = "make")', "did you mean build?"),
    "a bad duration": ('suite(timeout = "soon")', "number of seconds"),
    "a bad pattern": ('suite(patterns = {"p": "("})', "patterns"),
    "a missing path": ('suite(tests = ["nosuch"])', "nosuch"),
    "two calls": ("suite(); suite()", "second time"),
    "a command": ('run("make")', "only be called by a case"),
}, misconfigured)

def test_a_command_has_the_callers_timer_slack():
    show = "cat /proc/self/timerslack_ns"
    if sh("[ -r /proc/self/timerslack_ns ]", status = [0, 1]).status:
        skip("needs Linux")
    case("run(%r, stdout = %r)" % (show, run(show).stdout))
