load("_self.star", "case", "fails", "gone", "left_nothing", "starcheck", "use_go")

use_go()
files(read(source("testdata/gotests.txtar")))

SCRUB = {"{{elapsed}}": "0.00s"}

GOOD = """
    shop/good:
     ✔ Cart adds tax ({{elapsed}})
     - Needs network ({{elapsed}})
"""

def shows_good(result):
    check_lines(result.stdout.removesuffix("\n"), GOOD)

def test_dox_runs_go_test_with_its_arguments():
    shows_good(starcheck("dox", "-v", "./good"))

def test_dox_filters_a_pipe_or_a_file():
    shows_good(sh("go test -json ./good | tee events | starcheck dox"))
    shows_good(sh("starcheck dox < events"))

def test_dox_runs_the_current_package_when_it_has_no_input():
    shows_good(sh("starcheck dox < /dev/null", cwd = "good"))

def test_dox_shows_failed_runs_with_their_output():
    golden(starcheck("dox", "-count", "6", "-run", "Flaky|Parse|Works", "./bad", status = 1), scrub = SCRUB)

def shows_the_cause(row):
    check_lines(sh(row[0] + " 2>&1", status = 1), row[1:], mode = "contains")

test_dox_fails_and_shows_the_cause = each({
    "build": ["starcheck dox ./unbuilt ./good", "{{.*}}undefined: missing", "FAIL 1 package failed"],
    "vet": ["starcheck dox ./unvetted", "{{.*}}wrong type string", "FAIL 1 package failed"],
    "panic": ["starcheck dox -run Panics ./bad", "{{ *}}x Panics ({{elapsed}})", "{{ *}}panic: boom{{.*}}"],
    "time-out": ["starcheck dox -run Hangs -timeout 200ms ./bad", "{{ *}}x Hangs (did not finish)", "{{ *}}panic: test timed out{{.*}}"],
    "TestMain": ["LEAK=1 starcheck dox -run Works ./bad", "{{ *}}a goroutine leaked", "FAIL 1 package failed"],
    "example": ["starcheck dox -run Example ./bad", "{{ *}}x [example] ({{elapsed}})", "{{ *}}this", "{{ *}}that"],
    "no tests": ["starcheck dox -run Nope ./good", "FAIL no test ran"],
    "bad flag": ["starcheck dox -count=x", 'invalid value "x"{{.*}}', "FAIL go exited with status 2"],
    "cut": ["go test -json ./good | sed '$d' | starcheck dox", "FAIL the events of 1 package were cut short"],
}, shows_the_cause)

def test_dox_colours_its_marks_when_asked():
    for args in [["dox", "--color", "always"], ["--color=always", "dox"]]:
        assert_true("\x1b[32m✔" in starcheck(*(args + ["./good"])).stdout)
    check_lines(starcheck("dox", "--color=red", status = 2).stderr, "{{.*}}want auto, always or never")

def test_dox_has_its_own_help():
    check_lines(starcheck("dox", "-h"), "dox runs go test{{.*}}", mode = "contains")

def test_a_signal_ends_dox_and_the_tests():
    r = sh("""
        starcheck dox -run Hangs ./bad &
        until [ -s bad/hanging ]; do sleep 0.05; done
        kill $!
        wait $!
    """, status = "SIGTERM")
    check_lines(r.stderr, "starcheck: interrupted by SIGTERM", mode = "contains")
    gone(read("bad/hanging"))

def test_a_signal_ends_dox_while_it_waits_for_events():
    sh("""
        mkfifo events
        starcheck dox < events > out &
        exec 3> events
        printf '{"Action":"%s","Package":"%s"}\\n' start waiting fail ended >&3
        until [ -s out ]; do sleep 0.05; done
        kill $!
        wait $!
    """, status = "SIGTERM")
    check_lines(read("out"), ["ended:", "waiting:"], mode = "contains")

def test_gotest_dox_gives_the_sentences_and_the_tests():
    case("""
        r = gotest_dox("./good")
        assert_eq((r.ok, r.problem, r.text), (True, "", "shop/good:\\n ✔ Cart adds tax\\n - Needs network\\n"))
        assert_eq([t.status for t in r.tests], ["pass", "skip", "pass"])

        r = gotest_dox("-count=2", "-run", "Flaky", dir = source("bad"), check = False)
        assert_eq((r.ok, r.text), (False, "shop/bad:\\n x Flaky (1 of 2 runs failed)\\n"))
        t = r.tests[0]
        assert_eq((t.package, t.name, t.sentence, type(t.elapsed)), ("shop/bad", "TestFlaky", "Flaky", "float"))
        assert_true(t.output.endswith("unlucky 2\\n"))
    """)

def test_gotest_dox_explains_a_failure():
    golden(case('gotest_dox("-run", "Parse|Works", "./bad", "./unbuilt", "./good")', status = 1), scrub = SCRUB)

def test_gotest_dox_leaves_nothing_when_it_is_stopped():
    write("t.star", 'gotest_dox("-run", "Hangs", "./bad")')
    sh("""
        starcheck t.star &
        until [ -s bad/hanging ]; do sleep 0.05; done
        kill $!
        wait $!
    """, status = "SIGTERM")
    gone(read("bad/hanging"))
    left_nothing()

def refuses(row):
    fails(row[0], "{{.*}}" + row[1] + "{{.*}}")

test_gotest_dox_refuses = each({
    "no tests": ['gotest_dox("-run", "Nope", "./good")', "go test: no test ran"],
    "no events": ['gotest_dox(events = "")', "there were no events"],
    "plain text": ['gotest_dox(events = "go: no such tool")', "other output: go: no such tool"],
    "bad flag": ['gotest_dox("-count=x")', 'stderr: invalid value "x"'],
    "events and args": ['gotest_dox(".", events = "")', "cannot go with arguments"],
}, refuses)

def test_a_filter_that_matches_no_subtest_is_no_success():
    use_go()
    write("go.mod", "module m\n")
    write("a_test.go", 'package m\nimport "testing"\nfunc TestA(t *testing.T) { t.Run("b", func(*testing.T) {}) }')
    check_lines(starcheck("dox", "-run", "TestA/b"), "✔ A b", mode = "contains")
    check_lines(starcheck("dox", "-run", "TestA/nope", status = 1), "FAIL no test ran", mode = "contains")

def package(*functions):
    write("p/p_test.go", "\n".join([
        'package p\nimport ("fmt"; "syscall"; "testing")\nvar _, _ = fmt.Print, syscall.Exit',
    ] + list(functions)))

def verbose(command):
    package(
        'func TestA(*testing.T) { fmt.Print("a") }',
        'func TestB(t *testing.T) { for _, n := range []string{"c", "d"} { t.Run(n, func(*testing.T) { fmt.Print(n) }) } }',
    )
    check_lines(sh(command), ["✔ A (", "✔ B (", "✔ B c (", "✔ B d ("], mode = "contains")

test_a_test_may_print_no_final_newline = each({
    "run": "starcheck dox -v ./p",
    "piped": "go test -json -v ./p | starcheck dox",
    "in a case": """echo 'print(gotest_dox("-v", "./p").text.replace("\\\\n", " ("))' > t.star; starcheck -v t.star""",
}, verbose)

def test_a_parallel_failure_shows_what_go_credited_to_another_test():
    package(
        "var logged, printed = make(chan int), make(chan int)",
        'func TestBad(t *testing.T) { t.Parallel(); logged <- 1; <-logged; fmt.Println("clue"); close(printed); t.Fail() }',
        'func TestGood(t *testing.T) { t.Parallel(); <-logged; t.Log("chatter"); logged <- 1; <-printed }',
    )
    r = starcheck("dox", "-parallel=2", "./p", status = 1)
    check_lines(r, ["x Bad ({{elapsed}})", "clue", "✔ Good ({{elapsed}})"], mode = "contains")
    check_lines(r, "chatter", mode = "absent")
    fails('gotest_dox("-parallel=2", "./p")', "clue")

def test_lists_benchmarks_and_coverage_are_shown():
    package("func TestA(*testing.T) {}", "func BenchmarkB(b *testing.B) { for b.Loop() {} }")
    check_lines(starcheck("dox", "-list", ".", "./p"), ["TestA", "BenchmarkB"], mode = "contains")
    r = starcheck("dox", "-run=^$", "-bench=.", "-benchtime=1x", "-count=2", "-cover", "./p")
    check_lines(r, ["goos: ", "coverage: "], mode = "contains")
    assert_eq(r.stdout.count(" ns/op"), 2)
    for flag in ["-list", "-bench"]:
        check_lines(starcheck("dox", "-run=^$", flag, "Nope", "./p", status = 1), "FAIL no test ran", mode = "contains")
    fails('gotest_dox("-list", ".", "./p")', "no test ran")

def test_a_failure_names_its_artifacts():
    write("go.mod", "module m\n\ngo 1.26\n")
    package("func TestA(t *testing.T) { t.ArtifactDir(); t.Fail() }")
    r = starcheck("dox", "-artifacts", "./p", status = 1)
    check_lines(r, "artifacts: {{.*}}_artifacts", mode = "contains")
    check_lines(r, "===", mode = "absent")

def test_a_test_that_exits_with_0_did_not_finish():
    package("func TestA(*testing.T) {}", 'func TestB(*testing.T) { fmt.Println("bye"); syscall.Exit(0) }')
    check_lines(starcheck("dox", "./p", status = 1), """
        shop/p:
         ✔ A ({{elapsed}})
         x B (did not finish)
            bye
         ! the test binary exited with status 0 before its tests had ended

        FAIL 1 test failed
    """)
    fails('gotest_dox("./p")', "x B (did not finish)")
