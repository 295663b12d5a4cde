# Each stated limit, and the inputs that defeat a naive matcher.

load("_self.star", "case", "fails", "summary")

def limited(row, *flags):
    r = case("def test_a():\n    %s\ndef test_b():\n    run('true')" % row[0].replace("\n", "\n    "), "-j1", status = 1, *flags)
    check_lines(r, list(row[1:]), mode = "contains")
    summary(r, "pass=1 fail=1")

def doubled(first, step):
    return "x = %s\nfor _ in range(40):\n    %s\n" % (first, step)

# Each starts near its limit, to be quick.
TEXT = '"a" * (129 << 20)'
LIST = "[0] * 5000001"

test_a_limit_fails_one_case_and_the_rest_run = each({
    "range": ("list(range(1 << 33))", "10 million"),
    "a range that is only scanned": ("max(range(1 << 60))", "10 million"),
    "a repeated list": ("x = [0] * ((1 << 30) - 1)", "10 million"),
    "a repeated text": ('x = "ab"\nx *= 1 << 28', "256 MiB"),
    "a text added to itself": (doubled(TEXT, "x += x"), "t.star:4:{{any}}256 MiB"),
    "a list added to itself": (doubled(LIST, "x = x + x"), "t.star:4:{{any}}10 million"),
    "extend": (doubled(LIST, "x.extend(x)"), "t.star:4:{{any}}10 million"),
    "replace": (doubled('"aa"', 'x = x.replace("a", x)'), "t.star:4:{{any}}256 MiB"),
    "join": (doubled('"aaaaaaaaaaaaaaa"', "x = x.join(x.elems())"), "t.star:4:{{any}}256 MiB"),
    "percent": (doubled(TEXT, 'x = "%s%s" % (x, x)'), "t.star:4:{{any}}256 MiB"),
    "format": (doubled(TEXT, 'x = "{}{y}".format(x, y = x)'), "t.star:4:{{any}}256 MiB"),
    "a key formatted many times": ('x = "%(a)s" * 300 % {"a": "a" * (1 << 20)}', "t.star:2:{{any}}256 MiB"),
    "the same in place": ('x = "%(a)s" * 300\nx %= {"a": "a" * (1 << 20)}', "t.star:3:{{any}}256 MiB"),
    "a field formatted many times": ('x = ("{0!r}" * 300).format("a" * (1 << 20))', "t.star:2:{{any}}256 MiB"),
    "a deep value written out": ("x = []\nfor _ in range(2000):\n    x = [x]\ny = str(x)", "t.star:5:{{any}}1,000"),
    "a number squared": (doubled("3", "x *= x"), "t.star:4:{{any}}1,048,576 bits"),
    "recursion": ("def f():\n    f()\nf()", "1,000"),
    "JSON": ('json.decode("[" * 5000000)', "1000 levels"),
    "a file": ('run("dd if=/dev/null of=f bs=1048576 seek=257")\nread("f")', "256 MiB"),
    "a tree": ('write("d/f", ("a" * 1023 + "\\n") * 1024)\nsh("for n in $(seq 256); do ln d/f d/$n; done")\n_ = tree("d")', "256 MiB"),
    "a pipe that nobody writes": ('run("mkfifo p")\nread("p")', "not a regular file"),
}, limited)

test_a_value_shared_40_levels_deep_is_refused_by = each(
    ["assert_eq(x, x)", "assert_contains([x], x)", "print(x)", "golden(x)", "json.encode(x)", "str(x)", '"%s" % x'],
    lambda call: limited((doubled("1", "x = [x, x]") + "y = " + call, "t.star:5:{{any}}10 million")),
)

def test_a_global_shared_40_levels_deep_is_frozen_or_refused():
    test = "def test_a():\n    assert_eq(len(x), 2)"
    summary(case(doubled("1", "x = [x, x]") + test), "pass=1 fail=0")
    fails(doubled("1", "x = (x, x)") + "y = [x]\n" + test, "10 million")

def test_a_format_is_measured_by_what_it_writes():
    huge = ["a" * (1 << 20)] * 300
    assert_eq("%%(huge)s %(a)d" % {"a": 7 % 4, "huge": huge}, "%(huge)s 3")
    assert_eq("{1} {a!r}".format(huge, 2, a = "x", huge = huge), '2 "x"')

def test_a_long_list_is_still_extended_in_place():
    first = [0]
    same = first
    first += range(5000)
    first += first
    assert_eq((len(same), len(same + same), len(same)), (10002, 20004, 10002))

test_the_time_limit_ends = each({
    "a loop": ("while True:\n    pass", "t.star:{{number}}:{{any}}timed out"),
    "what cannot be interrupted": (doubled("1", "x = (x, x)") + "setenv('A', 'a')\ny = {x: 1}", "timed out", "some time after t.star:5"),
}, lambda row: limited(row, "--timeout=1"))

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

def test_hundreds_of_gaps_do_not_explode():
    gaps = "...\na\n" * 500
    check_lines("a\n" * 5000 + "b", gaps + "b")
    assert_fails(lambda: check_lines("a\n" * 5000, gaps + "...\nb"), "line")

def test_unordered_pairs_10000_overlapping_patterns():
    # Taking the first line that fits would leave the narrow patterns nothing.
    output = ["a%d" % n for n in range(5000)] + ["b%d" % n for n in range(5000)]
    patterns = [r"{{[ab]\d+}}"] * 5000 + ["{{[a]}}%d" % n for n in range(5000)]
    check_lines("\n".join(output), patterns, mode = "unordered")
    assert_fails(lambda: check_lines("\n".join(output[1:] + ["b0"]), patterns, mode = "unordered"), "line")

def test_300000_reversed_lines_are_paired_or_explained():
    got, want = run("seq 300000 -1 1"), run("seq 300000").stdout
    check_lines(got, want, mode = "unordered")
    for mode in ["exact", "ordered"]:
        assert_fails(lambda: check_lines(got, want, mode = mode), "stdout")
    assert_fails(lambda: assert_eq(got.stdout, want), "line 1")
