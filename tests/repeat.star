load("_self.star", "case", "fails", "gone", "left_nothing", "starcheck", "summary", "use_go")

def test_a_command_is_repeated():
    r = repeat("true", n = 20, parallel = 4)
    assert_eq([r.runs, r.passed, r.failed, r.failures], [20, 20, 0, []])
    assert_true(0 < r.durations.min and r.durations.min <= r.durations.median and r.durations.p95 <= r.durations.max)

def test_each_round_has_its_own_copy_but_absolute_paths_are_shared():
    write("d/log", "start\n")
    chmod("d/log", 0o640)
    cd("d")
    shared = abspath("shared")

    def round(n):
        check_lines(sh('echo $1 >> log; echo $1 >> "$2"; mkdir ~/once $TMPDIR/once; cat log $WORK/d/log; ls -l log', str(n), shared), """
            start
            {{n}}
            start
            {{n}}
            -rw-r-----{{any}}
        """, vars = {"n": n})

    repeat(round, n = 5, parallel = 3)
    assert_eq(read("log"), "start\n")
    check_lines(read("shared"), ["1", "2", "3", "4", "5"], mode = "unordered")

def flaky(n):
    sh('case $1 in *3) echo "lost $TMPDIR/x in ${1}ms" >&2; exit 1;; *7) exit 2;; esac', str(n))

def test_failures_are_grouped_by_cause():
    r = repeat(flaky, n = 25, allow_failures = 5)
    assert_eq([(f.count, f.first_round) for f in r.failures], [(3, 3), (2, 7)])
    assert_contains(r.failures[0].cause, "lost")

def test_too_many_failures_fail_the_case():
    assert_fails(lambda: repeat(flaky, n = 25), "round 3: the command exited with status 1")
    assert_fails(lambda: repeat(flaky, n = 25, allow_failures = 4, keep_going = True), "round 3")
    assert_fails(lambda: repeat("false", n = 2, allow_failures = 5), "round 1")

def test_the_duration_is_added_to_the_time_limit():
    case('set_timeout(0.5)\nassert_true(repeat("true", duration = 0.7).passed > 1)')

test_rounds_that_prove_nothing_fail = each({
    "no bound": ('repeat("true")', "or duration is needed"),
    "all cut off": ('repeat("sleep 600", duration = 0.1)', "no round ran to its end"),
    "a hung round": ('xfail("x")\nrepeat("sleep 600", n = 2, timeout = 0.1)', "round timed out"),
    "the case's time": ('set_timeout(0.2)\nrepeat("sleep 600", n = 2, allow_failures = 2)', "case timed out"),
    "what it printed": ('repeat(lambda n: print("in round", n), n = 2)', "printed: in round 1"),
    "an idle function": ("repeat(lambda: None, n = 2)", "round runs no command"),
    "a returned comparison": ('repeat(lambda: run("true").stdout == "x", n = 2)', "checks nothing"),
    "a shared list": ('seen = []\nrepeat(lambda: seen.append(run("true")), n = 4, parallel = 2)', "frozen"),
}, lambda row: fails(*row))

def test_every_round_compares_with_one_golden_file():
    script = 'repeat(lambda n: golden(sh("pwd; echo %s", str(n))), n = 4, parallel = 2)'
    summary(case(script % "same", status = 1), "pass=0 fail=0 unclassified=1")
    case(script % "same", "--update")
    assert_eq(glob("testdata/**/*.golden"), ["testdata/golden/t/script.golden"])
    fails(script % "other", "differs from its golden file")
    check_lines(case(script % "$1", "--update", status = "nonzero"), "varies between rounds", mode = "contains")
    check_lines(case('repeat(lambda n: golden("x", name = str(n)), n = 2)', "--update", status = 1), "only 1 of 2 rounds", mode = "contains")
    assert_eq(read("testdata/golden/t/script.golden"), "{{WORK}}\nsame\n")

# Fails in rounds 3 and 6 for one cause, and in round 5 for another.
COUNTING = """#!/bin/sh
echo >> count
n=$(($(wc -l < count)))
echo "round $n"
case $n in
3|6) echo "error: lost 0x$n$n in $TMPDIR/f" >&2; exit 1;;
5) kill -SEGV $$;;
esac
"""

SCRUB = {"{{duration}}": "<time>", "{{TMPDIR}}/{{path}}": "<temp>"}

def test_the_command_groups_and_saves_failures():
    write("flaky", COUNTING, executable = True)
    golden(starcheck("repeat", "--binary", "./flaky", "-n", "8", "--continue", "--dir", "out", status = 1), scrub = SCRUB)
    assert_eq(glob("out/round-*"), ["out/round-3", "out/round-5", "out/round-6"])
    assert_eq(read("out/round-6/stdout"), "round 6\n")
    assert_contains(read("out/round-6/stderr"), "lost")
    left_nothing()

def test_the_command_stops_at_the_first_failure_and_can_be_silent():
    write("flaky", COUNTING, executable = True)
    check_lines(starcheck("repeat", "-s", "--binary", "flaky", status = 1), ["failure rate: 33% ({{any}})", "time: {{any}}", "2/3 PASSED"])

def test_a_clean_run_says_what_it_rules_out():
    check_lines(starcheck("repeat", "-v", "-n", "2", "--binary", "echo", "--", "-x", "y"), """
        ok round 1 ({{elapsed}})
        stdout:
          -x y
        ...
        failure rate: below 78% (95% confidence)
        time: min {{duration}}, median {{duration}}, p95 {{duration}}, max {{duration}}; {{duration}} in all
        2/2 PASSED
    """)

def test_force_replaces_only_its_own_directory():
    write("mine/notes", "kept")
    args = ["repeat", "--binary", "false", "--dir"]
    starcheck(status = 1, *args + ["out"])
    check_lines(starcheck(status = 2, *args + ["out"]).stderr, "exists already", mode = "contains")
    starcheck(status = 1, *args + ["out", "-f"])
    for foreign in ["mine", "."]:
        check_lines(starcheck(status = 2, *args + [foreign, "-f"]).stderr, "leaves it alone", mode = "contains")
    assert_eq(read("mine/notes"), "kept")

def lookalike(command):
    write("notes", "kept")
    args = ["repeat", "--binary", "false", "--dir", "out", "-f"]
    starcheck(status = 1, *args)
    sh(command, cwd = "out")
    check_lines(starcheck(status = 2, *args).stderr, "leaves it alone", mode = "contains")
    assert_eq(read("notes"), "kept")

test_force_goes_by_more_than_names = each({
    "a file": "echo mine > round-7",
    "a link": "ln -sf ../notes .starcheck-repeat",
}, lookalike)

def test_an_interrupt_ends_the_rounds_and_sums_up():
    write("second", '#!/bin/sh\nmkdir once && exit\necho $$ > pid.new; mv pid.new pid; exec sleep 600\n', executable = True)
    script = 'rm -rf once pid; starcheck repeat --binary ./second "$@" & until [ -f pid ]; do sleep 0.01; done; kill -INT $!; wait $!'
    check_lines(sh(script), ["stopped: interrupted by SIGINT", "...", "cut off: 1 round", "1/1 PASSED"])
    gone(read("pid"))
    sh(script, "-n", "5", status = 130)
    left_nothing()

def test_cases_are_repeated_on_one_build():
    files({"starcheck.star": 'suite(build = "echo built >> builds")', "t.star": """
        def test_good():
            run("mkdir fresh")
        def test_third():
            assert_true(len(sh('echo >> $ROOT/n; cat $ROOT/n').stdout) != 3, msg = "third")
        def test_skipped():
            skip("not here")
    """})
    check_lines(starcheck("repeat", "t.star::test_good", "-n", "20", "--max", "4"), ["...", "20/20 PASSED"])
    assert_eq(read("builds"), "built\n")
    check_lines(starcheck("repeat", "t.star", status = 1), ["FAIL round 3", "t.star:4:5: third", "2/3 PASSED"], mode = "contains")
    starcheck("repeat", "t.star::test_skipped", status = 125)

def go_package():
    use_go()
    copy(source("testdata/flaky"), "flaky")
    write("go.mod", "module example.com/m\n\ngo 1.26\n")

def test_a_go_test_that_fails_in_two_ways_gives_two_groups():
    go_package()
    r = starcheck("repeat", "./flaky", "-n", "100", "--continue", "--", "-run", "TestFlaky", status = 1)
    check_lines(r, r"""
        ...
        2 causes of failure:
        2x first in round 25: exit status 1: TestFlaky: flaky_test.go:{{number}}: stale entry {{any}}
        2x first in round 50: exit status 2: panic: assignment to entry in nil map{{.*}} at flaky_test.go:{{number}}
        failure rate: 4% (95% interval 1.6% to 9.8%)
        time: {{any}}
        96/100 PASSED
    """)

def test_a_hung_go_test_shows_its_stack_and_an_empty_one_fails():
    go_package()
    hung = starcheck("repeat", "example.com/m/flaky", "--timeout", "1", "--", "-test.run=TestHangs", status = 1)
    check_lines(hung, ["timed out after 1s", "SIGQUIT", "flaky.TestHangs"], mode = "contains")
    check_lines(starcheck("repeat", "flaky", "-n", "1", "--", "-run", "Nope", status = 1), "no test ran", mode = "contains")
    check_lines(starcheck("repeat", "flaky", "-n", "1", "--bench", ".", "--", "-run", "Nope", "-benchtime=1x"), "ns/op", mode = "contains")
    write("flaky/broken.go", "package flaky\nvar x int = \"\"\n")
    check_lines(starcheck("repeat", "flaky", status = 2).stderr, "broken.go:2", mode = "contains")

def nothing_passes(row):
    go_package()
    write("p/p_test.go", 'package p\nimport "testing"\n' + row[0])
    r = starcheck("repeat", "p", "-n", "3", "--continue", status = 1, *row[2:])
    check_lines(r, [row[1], "0/3 PASSED"], mode = "contains")

test_a_go_package_does_not_pass_when = each({
    "every test skips": ("func TestA(t *testing.T) { t.Skip() }", "every test was skipped"),
    "TestMain runs none": ("func TestMain(*testing.M) {}\nfunc TestA(*testing.T) {}", "no test ran"),
    "a test exits with 0": ('import "syscall"\nfunc TestA(*testing.T) {}\nfunc TestB(*testing.T) { syscall.Exit(0) }', "without printing PASS"),
    "no benchmark matches": ("func TestA(*testing.T) {}\nfunc BenchmarkA(*testing.B) {}", "no benchmark ran", "--bench", "Nope"),
}, nothing_passes)

def test_a_sanitizer_report_fails_a_round_that_exits_with_0():
    require("gcc")
    write("a.c", "int main(int n, char **v) { volatile int x = 2147483647; x += n; return 0; }\n")
    if run("gcc -fsanitize=undefined a.c", status = "any").status != 0:
        skip("gcc has no sanitizers")
    args = ["repeat", "--binary", "./a.out", "-n", "3", "--continue"]
    check_lines(starcheck(status = 1, *args), [
        "though the exit status is 0",
        "3x first in round 1: {{.*}}signed integer overflow",
        "0/3 PASSED",
    ], mode = "contains")
    check_lines(starcheck(*args + ["--allow-crash"]), ["...", "3/3 PASSED"])

# The report is imitated, since -race would first rebuild the standard library.
def test_a_data_race_fails_a_go_package_that_exits_with_0():
    go_package()
    write("p/p_test.go", dedent(r"""
        package p
        import "testing"
        func TestA(*testing.T) { println("==================\nWARNING: DATA RACE") }
    """))
    r = starcheck("repeat", "p", "-n", "2", "--continue", status = 1)
    check_lines(r, ["2x first in round 1: a data race, though the exit status is 0", "0/2 PASSED"], mode = "contains")

def test_a_program_gets_env_and_follows_timeout_scale():
    starcheck("repeat", "-n", "1", "--env", "WORD=yes", "--binary", "sh", "--", "-c", 'test "$WORD" = yes')
    slow = run("starcheck repeat -n 1 --timeout 100 --timeout-scale 0.002 --binary sleep 60", status = 1)
    assert_contains(slow.stdout, "timed out after 200ms")

def test_the_command_takes_the_flags_of_a_run():
    write("t.star", dedent("""
        def test_good():
            tags("sound")
            run("true")
        def test_bad():
            run("false")
    """))
    for flags in [["--run", "good", "--jobs", "2"], ["--skip", "bad", "--max", "2"], ["--tag", "sound", "-j2"]]:
        check_lines(starcheck("repeat", "t.star", "-n2", *flags), "2/2 PASSED", mode = "contains")
    for flag in ["-q", "--quiet", "-s", "--silent"]:
        quiet = starcheck("repeat", "t.star", flag, status = 1)
        assert_contains(quiet.stdout, "PASSED")
        check_lines(quiet, "rerun:", mode = "absent")
    assert_contains(starcheck("repeat", "t.star", "--run", "none", status = 2).stderr, "no case selected")
    assert_contains(starcheck("repeat", "--binary", "true", "--run", "a", status = 2).stderr, "-- -run TestName")

def test_a_filter_that_leaves_no_row_ends_the_rounds():
    write("t.star", 'write("a", "")\ntest_rows = each(glob("*"), lambda row: run("true"))')
    check_lines(starcheck("repeat", "t.star", "--run", "none", status = 1), "no case selected", mode = "contains")
