# Scripts that would check less than they seem to, each beside neighbours that must pass.

load("../_self.star", "case", "fails", "starcheck", "summary")

def passes(script):
    check_lines(case(script + '\nrun("true")'), "fail=0", mode = "contains")

test_a_loop_over_an_empty_glob_fails = each({
    "for": 'for f in glob("tsetdata/*"):\n    read(f)',
    "sorted": 'for f in sorted(glob("tsetdata/*"), key = len):\n    read(f)',
    "enumerate": 'for i, f in enumerate(reversed(glob("tsetdata/*"))):\n    read(f)',
    "a slice": 'for f in glob("tsetdata/*")[:3]:\n    read(f)',
    "a filter": 'for f in [f for f in glob("tsetdata/*") if f]:\n    read(f)',
    "a comprehension as a statement": '[read(f) for f in glob("tsetdata/*")]',
    "a value that must not be empty": 'print(glob("tsetdata/*", allow_empty = False))',
}, lambda script: fails('xfail("x")\n' + script, 'nothing matches "tsetdata/*"', "t.star:2:", "allow_empty = True"))

def test_a_loop_over_an_empty_glob_fails_in_a_helper():
    write("_m.star", "def read_all(pattern):\n    for f in glob(pattern):\n        read(f)")
    fails('load("_m.star", "read_all")\nread_all("*.x")', 'nothing matches "*.x"', "t.star:2:")

def test_an_empty_glob_is_a_fine_value():
    for f in glob("*", allow_empty = True):
        fail(f)
    for f in glob("*") + ["a"]:
        write(f, "")
    assert_eq([f for f in glob("*.x")], [])
    for f in glob("*"):
        assert_eq([f, glob("*.x")], ["a", []])

def test_glob_knows_the_cases_directories():
    sh('touch "$HOME/a" "$TMPDIR/b"; mkdir "./~"; touch "./~/c"')
    for home in ["~", "$HOME", "${HOME}", "{{HOME}}"]:
        assert_eq(glob(home + "/*"), [getenv("HOME") + "/a"])
    assert_eq(glob("$TMPDIR/*"), [getenv("TMPDIR") + "/b"])
    assert_eq([glob("./~/*"), glob("*/c")], [["./~/c"], ["./~/c"]])

def test_text_and_bytes_compare_by_their_bytes():
    out = run(["printf", r"\377"]).stdout
    for text, raw in [(out, b"\xff"), ([(out,)], [(b"\xff",)]), ({out: out}, {b"\xff": b"\xff"}),
                      (set([out]), set([b"\xff"])), (struct(a = out), struct(a = b"\xff"))]:
        assert_eq(text, raw)
        assert_fails(lambda: assert_ne(text, raw), "anything else")
        assert_eq([text == raw, text != raw, raw in [text], raw not in [text]], [True, False, True, False])
    assert_eq([b"\xff" in out, out in b"a\xff", b"\xff" in {out: 1}, b"\xfe" in out], [True, True, True, False])
    assert_contains([out], b"\xff")
    assert_ne(out, b"\xfe")
    assert_ne({"a": 1, b"a": 1}, {"a": 1, "b": 1})
    assert_fails(lambda: assert_eq(out, b"\xfe"), r'got "\xff", want "\xfe"')
    assert_eq([type(str(b"\xff")), len(str(b"\xff"))], ["string", 1])

test_a_check_that_could_not_fail_is_an_error = each({
    "text and a number": ('assert_ne("0", 0)', "int()"),
    "a number and bytes": ('assert_ne(1.5, b"2")', "int()"),
    "nested": ('assert_ne({"a": ["x", "0"]}, {"a": ["x", 0]})', 'comparing "0" with 0'),
    "text and a list": ('assert_ne("", [])', "splitlines"),
    "text and a boolean": ('assert_ne("true", True)', "could not fail"),
    "a tuple and a list": ('assert_ne(("a",), ["a"])', "list()"),
    "a method": ('assert_ne("".strip, "")', "add ()"),
    "!=": ('assert_true("0" != 0)', "int()"),
    "not ==": ('assert_true(not ("0" == 0))', "int()"),
    "not in": ('assert_true(0 not in ["0", "1"])', "int()"),
    "a tuple": ('assert_true((1 == 2, "msg"))', "a tuple is always true"),
    "a tuple by keyword": ("assert_true(value = (False,))", "a tuple is always true"),
    "a list of conditions": ("assert_true([1 == 2])", "all()"),
    "a comprehension of conditions": ('assert_true([exists(f) for f in ["a"]])', "all()"),
    "or a text": ('assert_true("c" == "a" or "b")', "always true"),
    "the message first": ('assert_true("msg", 1 == 2)', "put the condition first"),
}, lambda row: check_lines(fails('xfail("x")\n' + row[0], row[1]), "t.star:2:", mode = "contains"))

def test_comparisons_that_can_fail_pass():
    assert_ne("a", None)
    assert_ne(1, 2.0)
    assert_ne(["a", "1"], ["b", 1])
    assert_true(0 not in ["0", 1])
    assert_true(0 not in [])
    assert_true("a,b".partition(","))
    assert_true([n for n in [1, 2] if n > 1])
    assert_eq(["0" == 0, "0" != 0, 3 in range(5), [] in {}], [False, True, True, False])

test_code_that_never_checks_is_an_error = each({
    "an unread match": ('def test_a():\n    m = match_lines("a", "b")', "nothing reads this m", "t.star:2:5"),
    "an unread global": ('run("true")\nm = re.search("a", "b")', "nothing reads this m", "t.star:2:1"),
    "an unread comparison": ('def test_a():\n    ok = "a" in run("true").stdout', "nothing reads this ok"),
    "an overwritten answer": ('ok = exists("a")\nok = exists(".")\nassert_true(ok)', "nothing reads", "t.star:1:1"),
    "an inner def": ('def test_a():\n    def inner():\n        inner()\n    run("true")', "nothing refers to inner"),
    "an inner lambda": ('def test_a():\n    f = lambda: fail()\n    run("true")', "nothing refers to f"),
    "after return": ('def test_a():\n    run("true")\n    return\n    run("false")', "never run", "t.star:4:5"),
    "after continue": ('for n in [1]:\n    continue\n    run("false")', "never run", "t.star:3:5"),
    "after both branches": ('for n in [1]:\n if n:\n  break\n else:\n  continue\n run("false")', "line 2"),
    "a helper's answer": ('def ok():\n    return "a" in run("true").stdout\nok()', "drops the result of ok()"),
    "all": ('all([n > 1 for n in [1]])', "all() is dropped"),
    "isdigit": ('run("true").stdout.isdigit()', "isdigit() is dropped"),
    "a repeated key": ('test_a = each({n % 2: n for n in [1, 2, 3]}, print)', "the key 1 is given twice", "t.star:1:"),
    "a repeated key by name": ('R = {"k": n for n in [1, 2]}\ntest_a = each(rows = R, fn = print)', "twice"),
    "a repeated key in dict": ('test_a = each(dict(zip([1, 1, 2], [1, 2, 3])), print)', "the key 1 is given twice"),
}, lambda row: fails(*row))

test_code_that_checks_passes = each({
    "a match read in a closure": 'def f():\n g = lambda: assert_true(m)\n m = exists(".")\n g()\n m = 1\nf()',
    "a match read in the next turn": 'ok = False\nwhile not ok:\n    ok = exists(".")',
    "a match read after break": 'for n in [1]:\n ok = exists(".")\n if n:\n  break\n ok = 0\nassert_true(ok)',
    "a match added to": 'ok = exists(".")\nok = ok and 1 < 2\nassert_true(ok)',
    "a match dropped on purpose": '_ = exists(".")',
    "unread captures": 'm = check_lines("a", "a")',
    "an early return": 'def f(n):\n    if n:\n        return\n    run("true")\nf(0)',
    "an answer that one caller takes": 'def ok():\n    return exists(".")\nok()\nassert_true(ok())',
    "a function named all": 'def all():\n    run("true")\nall()',
    "a repeated key elsewhere": 'assert_eq({n % 2: n for n in [1, 3]}, {1: 3})',
    "distinct keys": 'test_a = each({str(n): n for n in [1, 2]}, assert_true)',
}, passes)

def test_a_test_in_a_loaded_file_must_run_somewhere():
    shared = 'def test_lost():\n    run("true")\ndef helper():\n    run("true")\ntest_data = [1]\n'
    write("_m.star", shared)
    fails('load("_m.star", "helper")\nhelper()', "test_lost is in a loaded file", "_m.star:1:5", "t.star:1:1")
    passes('load("_m.star", lost = "test_lost")\ntest_found = lost')
    write("both/m.star", 'def test_a():\n    run("true")\nN = 1')
    write("both/t.star", 'load("m.star", "N")\nassert_eq(N, 1)')
    summary(starcheck("both"), "pass=2 fail=0")

def test_json_lines_refuses_bytes_that_are_not_utf8():
    fails('load("@stdlib//json.star", "json_lines")\njson_lines(str(b\'1\\n"\\xff"\'))', "it is not UTF-8")
