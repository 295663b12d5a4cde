load("../_self.star", "case", "fails", "summary", "use_go")

def reported(status, *parts):
    """Checks that ./prog fails a case that wants its status, in every way of running it, unless crashes are allowed."""
    prog = abspath("prog")
    for call in ["run([%r]", "run([%r], merge = True", "run([%r], tty = True", "sh('\"$1\" 2>&1', %r"]:
        fails(call % prog + ", status = %d)" % status, "crashed with", "allow_crash = True", *parts)
    fails("start([%r], status = %d).wait()" % (prog, status), *parts)
    fails('xfail("x")\nrun([%r], status = 77)' % prog, *parts)
    run([prog], status = status, allow_crash = True)

def go_program(body, *flags):
    require("go")
    use_go()
    set_timeout("5m")
    write("main.go", "package main\n\nfunc main() {\n%s\n}\n" % body)
    run(["go", "build", "-o", "prog"] + list(flags) + ["main.go"])

def test_a_go_panic():
    go_program("var a []int\n_ = a[3]")
    reported(2, "a Go panic", "index out of range")
    for text in ['! "$1"', 'echo "$("$1")"']:
        fails("sh(%r, %r)" % (text, abspath("prog")), "crashed with a Go panic")
        sh(text, abspath("prog"), allow_crash = True)
    fails('load("@stdlib//cli.star", "check_usage_error")\ncheck_usage_error([%r])' % abspath("prog"), "a Go panic")

def test_a_go_deadlock():
    go_program("select {}")
    reported(2, "all goroutines are asleep")

def test_a_go_data_race():
    require("gcc")
    setenv("GORACE", "exitcode=0 atexit_sleep_ms=0")
    go_program("n, done := 0, make(chan bool)\ngo func() { n++; done <- true }()\nn++\n<-done", "-race")
    reported(0, "a data race")

def sanitized(row):
    require("gcc")
    write("x.c", "#include <stdlib.h>\nint main(int n, char **v) { %s; return 0; }\n" % row.body)
    if run(["gcc", "-g", "-fsanitize=" + row.sanitizer, "-o", "prog", "x.c"], status = "any").status:
        skip("gcc lacks this sanitizer")
    reported(row.status, row.says)

test_a_sanitizer = each({
    "address": struct(sanitizer = "address", body = "char *p = malloc(1); p[n] = 0", status = 1, says = "heap-buffer-overflow"),
    "undefined": struct(sanitizer = "undefined", body = "volatile int i = 2147483647; i += n", status = 0, says = "overflow"),
}, sanitized)

def python_program(body):
    require("python3")
    interpreter = run(["python3", "-c", "import sys; print(sys.executable)"], status = "any").stdout.strip()
    if not interpreter:
        skip("python3 does not run in a fresh home")
    write("prog", "#!%s\n%s\n" % (interpreter, body), executable = True)

def test_a_python_traceback():
    python_program("{}['a']")
    reported(1, "a Python traceback: KeyError: 'a'")

def test_a_handled_python_traceback_passes():
    python_program("import sys, traceback\ntry: {}['a']\nexcept KeyError: traceback.print_exc(); sys.exit(3)")
    assert_contains(run("./prog", status = 3).stderr, "Traceback")

def test_a_rust_panic():
    write("m.rs", 'fn main() { panic!("boom") }')

    # rustup's stand-in for rustc needs the caller's home.
    if sh('for rustc in rustc /usr/bin/rustc; do $rustc -o prog m.rs && exit; done; exit 1', status = "any", strict = False).status:
        skip("no rustc that works in a fresh home")
    reported(101, "a Rust panic", "boom")

def test_a_report_that_is_only_data_passes():
    write("log", "==1==ERROR: AddressSanitizer: heap-buffer-overflow\n")
    check_lines(run("cat log"), "AddressSanitizer", mode = "contains")

SEGV = '["sh", "-c", "kill -SEGV $$"]'
ON_TERM = """["sh", "-c", "trap 'kill -SEGV $$' TERM; echo up; while :; do sleep 0.01; done"]"""

test_nothing_absorbs_a_crash = each({
    "xfail": 'xfail("x")\nrun(%s)' % SEGV,
    "assert_fails": 'assert_fails(lambda: run(%s), "want 0")' % SEGV,
    "wait_until": "wait_until(lambda: sh('[ -f again ] || { touch again; kill -SEGV $$; }'))",
    "allow_failures": "repeat(lambda n: sh('[ $1 = 2 ] || kill -SEGV $$', str(n)), n = 2, allow_failures = 1)",
    "a wrapper script": """run(["sh", "-c", "sh -c 'kill -SEGV $$'; exit"], status = "nonzero")""",
    "stop": 'p = start(%s)\np.wait_for("up")\np.stop()' % ON_TERM,
    "the case's end": 'start(%s).wait_for("up")' % ON_TERM,
}, lambda script: fails(script, "SIGSEGV"))

def test_a_crash_that_status_names_passes():
    summary(case('p = start(%s, status = "SIGSEGV")\np.wait_for("up")\np.stop()' % ON_TERM), "pass=1 fail=0")

def test_a_servers_sanitizer_report_fails_at_the_end():
    fails("""start(["sh", "-c", "echo 'x.c:1:2: runtime error: shift' >&2; echo up; exec sleep 60"]).wait_for("up")""", "undefined behaviour")
