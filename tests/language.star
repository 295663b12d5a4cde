# The built-ins for checks, control, files, text and data, and load.

load("@stdlib//files.star", "check_file", "check_missing")
load("@stdlib//text.star", "lines")
load("_self.star", "case", "fails", "starcheck", "summary")

def test_assertions_pass_and_fail():
    assert_eq({"a": [1.0]}, {"a": [1]})
    assert_ne(1, 2)
    assert_contains("abc", "b")
    assert_contains({"k": 1}, "k")
    assert_fails(lambda: assert_eq(1, "1"), 'got 1, want "1"')
    assert_fails(lambda: assert_ne(1, 1), "anything else")
    assert_fails(lambda: assert_true([], msg = "items"), "items: got []")
    assert_fails(lambda: assert_contains([1], 2), "does not contain 2")
    assert_fails(lambda: assert_fails(lambda: None, "x"), "did not fail")
    assert_fails(lambda: assert_fails(lambda: fail("this"), "that"), "in other words")

def test_assert_eq_looks_deeper_than_the_operator():
    a, b = [], []
    for _ in range(50):
        a, b = [a], [b]
    assert_eq(a, b)

test_only_checks_and_statuses_can_be_expected_to_fail = each({
    "a time-out": 'run("sleep 600", timeout = 0.05)',
    "a limit": "range(1 << 40)",
    "a script error": "1 // 0",
    "a missing program": 'run("no-such-program")',
}, lambda call: [fails(script % call) for script in ['xfail("x")\n%s', 'assert_fails(lambda: %s, "{{any}}")']])

def test_deferred_functions_run_last_first_even_after_a_time_out():
    fails("""
        def note(text):
            sh('echo $1 >> "$ROOT/log"', text)
        defer(lambda: note("outer"))
        defer(lambda: note("inner"))
        set_timeout(0.1)
        sleep(600)
    """, "timed out")
    check_file("log", ["inner", "outer"])

def test_files_are_written_listed_and_removed():
    files("""
        -- a.txt --
        one
          two
        -- d/e/b.txt --
        three
    """)
    write("raw", "\n  as it is")
    assert_eq([read("a.txt"), read("raw")], ["one\n  two\n", "\n  as it is"])
    assert_eq(glob("**/*.txt"), ["a.txt", "d/e/b.txt"])
    cd("d")
    assert_eq(abspath("e"), getenv("WORK") + "/d/e")
    symlink("e", "link")
    remove("link")
    assert_eq(glob("*"), ["e"])
    remove("e")
    check_missing("e")

def test_copy_takes_a_directorys_contents_with_their_modes():
    copy(source("testdata/fixture"))
    check_lines(run("./go.sh"), "ran")
    assert_eq(tree(), tree(source("//tests/testdata/fixture")))
    copy("a.txt", "sub")
    assert_eq(read("sub/a.txt"), "one\n")

def test_a_decimal_mode_is_caught():
    fails('write("a", "")\nchmod("a", 755)', "0o755")

def test_variables_are_set_and_removed():
    setenv("A", "1")
    setenv("TZ", None)
    check_lines(sh('echo "$A ${TZ-unset}"'), "1 unset")
    assert_eq([getenv("A"), getenv("TZ"), getenv("TZ", "none")], ["1", None, "none"])
    assert_eq(platform.os, run("uname").stdout.strip().lower())

def test_text_and_data():
    assert_eq(strip_ansi("\x1b[1;31mred\x1b[0m\x1b]0;title\x07"), "red")
    assert_eq(dedent("\n  a\n    b\n  "), "a\n  b\n")
    assert_eq(json.decode(json.encode(struct(a = ["\x7f", 1]))), {"a": ["\x7f", 1]})
    assert_eq(json.decode("{", default = 0), 0)
    assert_eq(math.floor(2.5), 2)
    assert_eq(lines(run("seq 2")), ["1", "2"])

def test_regular_expressions():
    assert_eq(re.match("b", "ab"), None)
    assert_eq(re.search(r"(?P<k>\w)=(\d)", " a=1").groups(), ("a", "1"))
    assert_eq(re.search(r"(?P<k>\w)=", " a=1")["k"], "a")
    assert_eq(re.findall(r"(\w)=(\d)", "a=1 b=2"), [("a", "1"), ("b", "2")])
    assert_eq(re.sub(r"(\d)", r"$\1", "1 2", count = 1), "$1 2")
    assert_eq(re.sub(r"\w", lambda m: m.group().upper(), "a b"), "A B")
    assert_eq(re.split(r"\s*,\s*", "a , b,c"), ["a", "b", "c"])
    assert_eq(re.escape("a.b"), r"a\.b")

def test_load_finds_modules_beside_the_file_from_the_root_and_in_stdlib():
    files({
        "starcheck.star": "",
        "lib/a.star": 'load("b.star", "B")\nA = B',
        "lib/b.star": "B = 1",
        "stdlib/text.star": 'load("@stdlib//text.star", built_in = "lines")\nlines = lambda text: built_in(text)[::-1]',
        "tests/t.star": 'load("//lib/a.star", "A")\nload("@stdlib//text.star", "lines")\nassert_eq([A] + lines("a\\nb"), [1, "b", "a"])',
    })
    summary(starcheck(), "pass=1 fail=0")

def test_a_module_only_defines_things():
    write("_m.star", 'X = run("true")')
    fails('load("_m.star", "X")', "_m.star:1:5", "only defines things")

test_the_dialect_refuses = each({
    "a comparison": ('"a" in run("true").stdout', "assert_contains"),
    "a bare name": ("run", "does nothing"),
    "match_lines as a statement": ('match_lines("a", "b")', "use check_lines()"),
    "assert": ("assert 1 == 2", "assert_eq"),
    "assert as a call": ("assert(False)", "assert_eq"),
    "a regex in a plain string": (r'check_lines("1", "{{\d}}")', 'r"..."'),
    "a backspace in a pattern": (r'check_lines("a", "{{\ba}}", mode = "absent")', "word boundary"),
    "format on a pattern": ('check_lines("a 1", "{} {{number}}".format("a"))', "vars = "),
    "a NUL byte": ('run("true")\n\x00run("false")', "t.star:2:1"),
    "a forgotten load": ('check_exists("a")', 'add load("@stdlib//files.star", "check_exists")'),
    "a misspelt name": ('chek_lines("a", "a")', "did you mean check_lines?"),
}, lambda row: fails(*row))

def test_the_dialect_has_loops_sets_and_recursion():
    case("""
        n = 0
        while n < 3:
            n += 1
        def depth(n):
            return n and 1 + depth(n - 1)
        assert_eq([n, len(set([1, 1])), depth(900), '{{"a": {}}}'.format(1)], [3, 1, 900, '{"a": 1}'])
    """)
