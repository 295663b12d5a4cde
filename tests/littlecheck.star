load("_self.star", "gone", "starcheck", "summary")

def littlecheck(*args, **options):
    return starcheck("littlecheck", *args, **options)

def test_files_run_in_the_callers_directory_and_environment():
    files({"data.txt": "here\n", "sub dir/t.sh": """
# RUN: %shell %s
cat data.txt # CHECK: here
echo "$WORD $0" # CHECK: hello sub dir/t.sh
"""})
    assert_eq(littlecheck("-s", "shell=/bin/sh", "sub dir/t.sh", env = {"WORD": "hello"}).stdout, "SUMMARY pass=1 fail=0\n")

def test_a_failure_points_at_its_check():
    write("t.sh", dedent(r"""
        # RUN: %sh %s
        echo took 12 ms; echo pear; echo done
        # CHECK: took {{\d+}} ms
        # CHECK: plum
        # CHECK: done
        # CHECK_ERR: oh
    """))
    check_lines(littlecheck("-s", "sh=sh", "t.sh", status = 1), """
        FAIL t.sh ({{elapsed}})
        t.sh:4:10: stdout line 2 does not match
        4 | # CHECK: plum
        |          ^^^^
        1   took 12 ms
        want  - plum
        got 2 + pear
        3   done
        $ sh t.sh   (exit 0)
        hint: on line 6, CHECK_ERR: is not a directive; did you mean CHECKERR:?
        rerun:  starcheck littlecheck -s sh=sh t.sh -v
        SUMMARY pass=0 fail=1
    """)
    assert_eq("\x1b[" in littlecheck("--force-color", "-s", "sh=sh", "t.sh", status = 1).stdout, True)

def test_progress_lists_files_and_only_skips_give_125():
    files({"a.sh": "# RUN: true\n# CHEKC: a\n", "b.sh": "# RUN: true\n# REQUIRES: false\n"})
    check_lines(littlecheck("-p", "a.sh", "b.sh"), [
        "warning: a.sh:2:3: CHEKC: is not a directive",
        "✔ a.sh",
        "- b.sh (skipped: requires false)",
    ], mode = "contains")
    littlecheck("b.sh", status = 125)

def test_files_take_turns_unless_jobs_are_asked_for():
    files({name: "# RUN: mkdir turn && sleep 0.05 && rmdir turn\n" for name in ["a", "b"]})
    summary(littlecheck("a", "b"), "pass=2 fail=0")
    run("mkfifo meet")
    files({"a": "# RUN: echo hi > meet\n", "b": "# RUN: cat meet\n# CHECK: hi\n"})
    summary(littlecheck("-j2", "a", "b"), "pass=2 fail=0")

def test_a_file_that_hangs_is_stopped():
    write("t.sh", "# RUN: sleep 600 & echo $! > pid; wait\n")
    check_lines(littlecheck("--timeout", "0.5", "t.sh", status = 1), ["t.sh:1:8: the case timed out"], mode = "contains")
    gone(read("pid"))

def test_runs_are_recorded():
    write("t.sh", "# RUN: echo a\n")
    littlecheck("--no-history", "t.sh", status = 1)
    assert_eq(glob(".starcheck/*"), [])
    littlecheck("t.sh", status = 1)
    check_lines(starcheck("results", status = "any"), ["t.sh"], mode = "contains")

def test_bad_arguments_are_refused():
    write("t.sh", "# RUN: true\n")
    for args, message in [([], "at least one file"), (["nosuch.sh"], "nosuch.sh"), (["-s", "a=", "t.sh"], "KEY=VALUE")]:
        check_lines(littlecheck(status = 2, *args).stderr, [message], mode = "contains")

def test_the_documented_settings_run_files_in_a_world():
    write("starcheck.star", re.search(r"(?s)```starlark\n(.*?)```", read(source("//docs/from-littlecheck.md")))[1])
    write("tests/checks/t.sh", '# RUN: %shell %s\ntest "$PWD" = "$WORK" && echo private # CHECK: private\n')
    summary(starcheck(), "pass=1 fail=0")

def test_a_fish_script_checks_its_own_errors():
    require("fish")
    write("t.fish", dedent(r"""
        #RUN: %fish -C 'set -g fish %fish' %s
        function greet
            echo größe $argv
        end
        greet \u23CE
        #CHECK: {{\w+}} {{\u23CE}}
        printf '%s\n' '    deep' '' \Xff
        #CHECK: {{^}}    deep
        #CHECK: {{^$}}
        #CHECK: \xff
        $fish -c 'echo (' 2>&1 | string match -r 'Unexpected.*' >&2
        #CHECKERR: Unexpected {{(?!luck).*}}
        $fish -c 'kill -TERM $fish_pid; sleep 5'
        echo $status # CHECK: 143
        exit 3
    """))
    summary(littlecheck("-s", "fish=fish", "t.fish"), "pass=1 fail=0")

def test_late_output_of_a_background_job_counts():
    write("late.sh", "# RUN: sh %s\n(sleep 0.4; echo late) &\n# CHECK: late\n")
    check_lines(starcheck("littlecheck", "late.sh"), "SUMMARY pass=1 fail=0")
