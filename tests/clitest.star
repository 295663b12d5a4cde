load("_self.star", "gone", "left_nothing", "starcheck", "summary")

def add(dir, act, expected):
    files({dir + "/act.sh": "#!/bin/sh\n" + act + "\n", dir + "/assert.txt": expected})

def clitest(*args, **options):
    return starcheck("clitest", *args, **options)

def has(text, *parts):
    check_lines(text, list(parts), mode = "contains")

def test_every_key_of_the_configuration_counts():
    files({
        "MARK": "",
        "extra-one": "#!/bin/sh\necho extra\n",
        "conf/suite.yml": "\ufeff" + dedent("""
            project_root_marker: MARK
            build_command: false; printf '#!/bin/sh\\necho built\\n' > tool
            binary_name: tool
            copy_globs: [extra-*]
            test_dirs: ["it/*", "one/**", it/a]
            recursive: false
            patterns: {code: '[a-z]{3}\\d'}
            environment: {LEVEL: 010, ON: yes, RAW: $ROOT}
        """).replace("\n", "\r\n"),
    })
    add("it/a", "./tool; extra-one; echo abc1", "built\nextra\n{{code}}\n")
    add("one", "echo $LEVEL $ON $RAW", "010 yes $ROOT")
    add("it/deep/er", "echo a", "b")
    summary(clitest("-config", "conf/suite.yml", "--parallel=0"), "pass=2 fail=0")
    left_nothing()

def test_act_gets_the_environment_of_clitest():
    add("a", 'echo "$USER $HOME $TZ [$OTHER$WORK$TERM]"; [ "${PATH%%:*}" -ef . ] && ls "$TEST_TEMP_DIR" | xargs', "test /nowhere CET []\nact.sh")
    summary(clitest("-dir", "a", env = {"HOME": "/nowhere", "TZ": "CET", "OTHER": "x"}), "pass=1 fail=0")

def test_fixtures_are_copies_even_through_links():
    write("shared.txt", "shared\n")
    add("tests/a", "cat sub/link; echo changed > sub/link", "shared")
    add("tests/a/sub", "echo a fixture", "and no case")
    sh("ln -s ../../../shared.txt tests/a/sub/link")
    summary(clitest("-dir", "tests"), "pass=1 fail=0")
    assert_eq(read("shared.txt"), "shared\n")

def test_the_first_line_can_have_several_arguments():
    files({"a/act.sh": "#!/bin/sh -e -u\necho $-\n", "a/assert.txt": "{{flags:^(eu|ue)$}}"})
    summary(clitest("-dir", "a"), "pass=1 fail=0")

def test_failures_explain_themselves():
    write("clitest.yml", "root: .\nbinary_name: tool\n")
    add("tests/beyond", "seq 17", "1\n17\n")
    add("tests/crash", "echo ok; kill -SEGV $$", "ok")
    add("tests/empty", "echo ok", "# nothing\n\n")
    add("tests/near", "echo start; echo total: 13 files; echo end", "# counts\n  total: 12 files\n")
    add("tests/order", "echo oops >&2; echo done", "oops\ndone")
    add("tests/regex", "echo ok", "id {{id:[a-}}")
    add("tests/silent", "true", "ok")
    add("tests/typo", "echo id 7", "id {{numbr}}")
    r = clitest("-parallel", "1", status = 1)
    golden(re.sub(r"\d+\.\d\ds", "TIME", r.stdout))

def test_a_crash_of_the_last_program_fails_the_case():
    add("a", "echo ok; sh -c 'kill -ABRT $$'; exit $?", "ok")
    has(clitest("-dir", "a", status = 1), "a crash with SIGABRT")
    add("a", "echo ok; exit 3", "ok")
    clitest("-dir", "a")

def test_a_binary_that_was_not_built_is_named():
    write("clitest.yml", "root: .\nbinary_name: unbuilt\n")
    add("tests/a", "unbuilt", "ok")
    has(clitest(status = 1), "unbuilt matches no file in the project root")

def crlf_is_named(first_line):
    files({"a/act.sh": first_line + "\r\ntrue\r\ndate +ok -u\r\n", "a/assert.txt": "ok"})
    has(clitest("-dir", "a", status = 1), "CRLF")

test_a_script_with_crlf_is_told_so = each({"direct": "#!/bin/sh", "env": "#!/usr/bin/env sh"}, crlf_is_named)

def refused(row):
    write("clitest.yml", row[0])
    add("tests/a", "echo a", "a")
    has(clitest(status = 2).stderr, row[1])

test_a_bad_configuration_is_named_with_its_line = each({
    "key": ["root: .\ntest_dir: [tests]\n", 'clitest.yml:2:1: unknown key "test_dir"; did you mean test_dirs?'],
    "regex": ["root: .\npatterns:\n  id: a(b\n", 'clitest.yml:3:7: pattern "id" is an invalid regular expression'],
    "type": ["root: .\ntest_dirs: tests\n", "clitest.yml:2:12: test_dirs must be a list"],
    "glob": ["root: .\ncopy_globs: ['[a']\n", 'clitest.yml:2:14: "[a" is not a valid glob'],
    "twice": ["root: .\nroot: .\n", "clitest.yml:2: invalid YAML"],
    "escape": ['root: .\npatterns:\n  id: "\\d"\n', "single quotes"],
    "root": ["root: missing\n", "clitest.yml:1:7: the root"],
    "marker": ["project_root_marker: NO.SUCH\n", "clitest.yml:1:22: no NO.SUCH in"],
}, refused)

def test_a_failed_build_points_to_its_key():
    write("clitest.yml", "root: .\nbuild_command: exit 3\n")
    add("tests/a", "echo a", "a")
    has(clitest(status = 2), "clitest.yml:2: the build exited with status 3")
    has(clitest("-session", "-dir", "tests/a", status = 2).stderr, "clitest.yml:2: the build exited with status 3")

def test_what_will_not_run_gets_a_warning():
    files({"clitest.yml": "root: .\ntest_dirs: [tests, lost]\n", "tests/half/act.sh": ""})
    has(clitest(status = 2).stderr, "no directory with act.sh and assert.txt")
    add("tests/a", "echo a", "a")
    has(clitest().stderr, "lost matches no directory", "tests/half: it has act.sh but no assert.txt")

def test_bad_usage_is_refused():
    has(clitest(status = 2).stderr, "no clitest.yml here")
    has(clitest("-paralel", "2", status = 2).stderr, "did you mean --parallel?")
    has(clitest("tests", status = 2).stderr, "give a directory with -dir")
    has(clitest("-session", status = 2).stderr, "needs -dir")
    has(clitest("-dir", "lost", status = 2).stderr, "lost is not a directory")
    has(clitest("-dir", ".", "-config", "lost.yml", status = 2).stderr, "lost.yml")

def test_help_and_version_need_no_suite():
    has(clitest("-h"), "--session")
    assert_eq(clitest("-version").stdout, starcheck("version").stdout)

def test_verbose_shows_the_output_of_a_case_that_passed():
    add("a", "echo wanted; echo besides", "wanted")
    has(clitest("-v", "-dir", "a"), "besides")

def test_a_case_ends_at_its_time_limit_with_its_children():
    add("a", 'sleep 600 & echo $! > "$HOME/pid"; wait', "never")
    has(clitest("-dir", "a", env = {"CLITEST_CASE_TIMEOUT": "1s"}, status = 1), "timed out after 1s")
    gone(read(getenv("HOME") + "/pid"))
    has(clitest("-dir", "a", env = {"CLITEST_CASE_TIMEOUT": "soon"}, status = 2).stderr, "want a duration")

def test_the_history_knows_what_failed():
    write("clitest.yml", "root: .\n")
    add("tests/a", "echo a", "a")
    add("tests/b", "echo a", "b")
    summary(clitest(status = 1), "pass=1 fail=1")
    has(starcheck("results", status = "any"), "FAIL tests/b", "SUMMARY pass=1 fail=1")

def test_a_plain_run_gives_a_case_its_world_and_the_patterns_of_the_project():
    write("starcheck.star", 'suite(env = {"WHO": "me"}, patterns = {"code": "[a-z]{3}"})')
    add("tests/a", 'echo "$WHO abc"; [ "$TEST_TEMP_DIR" = "$WORK" ] && command -v act.sh', "me {{code}}\n{{path}}/act.sh")
    summary(starcheck(), "pass=1 fail=0")

def test_a_session_is_a_shell_where_act_would_run():
    files({"clitest.yml": "root: .\nenvironment: {WHO: me}\n", "app": "#!/bin/sh\necho app for $WHO\n"})
    add("tests/a", "app", "anything")
    r = clitest("-session", "-dir", "tests/a", "-shell", "sh", stdin = "ls; ./act.sh; exit 7\n", status = 7)
    check_lines(r, ["act.sh", "app", "assert.txt", "app for me"])
    has(clitest("-session", "-dir", "tests/a", "-shell", "no-such-shell", status = 2).stderr, "no-such-shell")
    has(clitest("-session", "-dir", "tests", status = 2).stderr, "no act.sh")
    left_nothing()

def test_other_commands_give_the_same_verdict():
    files({
        "clitest.yml": "root: .\nbuild_command: echo built > made\ncopy_globs: [made]\nenvironment: {MODE: new}\n",
        "tests/a/act.sh": "#!/bin/sh\necho ${MODE:-old}\n",
        "tests/a/assert.txt": "old\n",
    })
    starcheck("clitest", status = 1)
    remove("made")
    starcheck("--failed", status = 1)
    check_lines(starcheck("shell", "tests/a", stdin = "echo $MODE; cat made", env = {"SHELL": "/bin/sh"}), ["new", "built"])
