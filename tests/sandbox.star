load("_self.star", "case", "fails", "summary")

def escapes(script):
    write("p/starcheck.star", "")
    write("secret.star", "X = 1")
    symlink("../secret.star", "p/link.star")
    cd("p")
    before = tree("..")
    fails("OUT = %r\n" % getenv("WORK") + script, "outside the")
    remove("t.star")
    check_lines(sh("rm -rf .starcheck"), "")
    assert_eq(tree(".."), before)

test_a_script_cannot = each({
    "write in the project": 'write(source("x"), "")',
    "write above its directory": 'write("../../x", "")',
    "write through a link": 'symlink(OUT, "l")\nwrite("l/x", "")',
    "write through a dangling link": 'symlink(OUT + "/new", "l")\nwrite("l", "")',
    "write from an archive": 'files("-- ../../x --\\n")',
    "copy through a link": 'write("a/d/x", "")\nsymlink(OUT, "b/d")\ncopy("a", "b")',
    "remove elsewhere": 'remove(OUT + "/secret.star")',
    "change a mode through a link": 'symlink(OUT + "/secret.star", "l")\nchmod("l", 0o777)',
    "read elsewhere": 'read(OUT + "/secret.star")',
    "read through a link": 'read(source("link.star"))',
    "list elsewhere": 'symlink(OUT, "l")\nx = glob("l/*")',
    "go elsewhere": "cd(OUT)",
    "load from above": 'load("../secret.star", "X")',
    "load through a link": 'load("link.star", "X")',
}, escapes)

def limited(row):
    r = case("def test_a():\n    %s\ndef test_b():\n    run('true')" % row[0].replace("\n", "\n    "), "--timeout=2", status = 1)
    check_lines(r, row[1], mode = "contains")
    summary(r, "pass=1 fail=1")

test_a_limit_fails_one_case_and_the_rest_run = each({
    "range": ("list(range(1 << 33))", "10 million"),
    "a range that is only scanned": ("max(range(1 << 60))", "10 million"),
    "a repeated list": ("x = [0] * ((1 << 30) - 1)", "10 million"),
    "a repeated text": ('x = "ab"\nx *= 1 << 28', "256 MiB"),
    "recursion": ("def f():\n    f()\nf()", "1,000"),
    "JSON": ('json.decode("[" * 5000000)', "1000 levels"),
    "time": ("while True:\n    pass", "timed out"),
    "a pipe that nobody writes": ('run("mkfifo p")\nread("p")', "not a regular file"),
}, limited)

def test_oversized_source_is_refused():
    fails("#" * (9 << 20), "8 MiB")
    fails("x = 1" + "+1" * 3000000, "10,000")

def test_values_that_contain_themselves_are_harmless():
    summary(case("""
        def make():
            def again(n):
                return n and again(n - 1)
            return again
        FUNCTIONS = [make()]
        LIST = []
        STRUCT = struct(list = LIST)
        LIST.append(STRUCT)
        def test_a():
            assert_eq(FUNCTIONS[0](3), 0)
            assert_eq(str(STRUCT), "struct(list = [struct(...)])")
    """), "pass=1 fail=0")

def test_scripts_that_hold_too_much_memory_stop_the_run():
    lock("memory")
    fails("""
        held = []
        while True:
            held.append("x" * (64 << 20))
    """, "2 GiB of memory while running t.star")
