load("_self.star", "case", "fails", "starcheck", "summary")

FILE = "testdata/golden/t/script.golden"

def test_a_value_is_unclassified_until_accepted():
    summary(case('golden(run("echo one"))', status = 1), "pass=0 fail=0 unclassified=1")
    assert_true(not exists(FILE))
    check_lines(starcheck("t.star", "--update"), "updated: " + FILE, mode = "contains")
    assert_eq(read(FILE), "one\n")
    summary(starcheck("t.star"), "pass=1 fail=0")
    r = starcheck("t.star", "--update")
    summary(r, "pass=1 fail=0")
    check_lines(r, "updated", mode = "absent")
    fails('golden(run("echo two"))', "- one", "+ two")

def differs(row):
    write(FILE, row[0])
    fails("golden(%r)" % row[1], row[2])

test_nothing_is_trimmed = each({
    "no final newline": ("a\n", "a", "final newline"),
    "a blank line": ("a\n", "a\n\n", "blank lines"),
    "a trailing space": ("a\n", "a \n", "a·"),
    "CRLF": ("a\n", "a\r\n", "line ends"),
    "invalid bytes": (b"\xff", b"\xfe", r"\xfe"),
}, differs)

def test_every_kind_of_value_is_stored():
    files({"d/a.txt": "in %s\n" % abspath("d"), "d/e/b": ""})
    chmod("d/e/b", 0o755)
    symlink("a.txt", "d/link")
    golden(tree("d"), name = "tree")
    golden({"b": [1, 2.5, None], "a": "line\n" + abspath("x")}, name = "dict")
    golden("took 12ms in %s\n" % abspath("7"), name = "scrubbed", scrub = {"{{duration}}": "<time>", "{{WORK}}/{{number}}": "<dir>"})

def test_a_value_is_called_by_its_type():
    r = case('golden(tree("."), name = "a")\ngolden([1], name = "b")\ngolden({"k": 1}, name = "c")', status = 1)
    check_lines(r, ["tree {{.*}}has no golden file", "list has no golden file", "dict has no golden file"], mode = "contains")

def test_the_case_goes_on_after_a_difference():
    check_lines(case('golden("1", name = "a")\ngolden("2", name = "b")', status = 1), ["@a.golden", "@b.golden"], mode = "contains")

def test_a_second_value_needs_a_name():
    fails('golden("1")\ngolden("2")', "second golden value")

def test_a_case_that_fails_otherwise_is_not_updated():
    case('golden("1")\nrun("false")', "--update", status = 1)
    case('xfail("a bug")\ngolden("1")', "--update", status = 1)
    assert_true(not exists("testdata"))

def test_two_values_for_one_file_are_refused():
    r = case('test_a = each(["1", "2"], lambda text: golden(text, file = "same.txt"))', "--update", status = 2)
    check_lines(r, ["same.txt was not updated", "SUMMARY pass=0 fail=2"], mode = "contains")
    assert_true(not exists("same.txt"))

def test_a_file_edited_during_the_run_is_left_alone():
    write("g.txt", "old")
    case("""
        golden("new", file = "g.txt")
        sh('printf edited > "$ROOT/g.txt"')
    """, "--update", status = 2)
    assert_eq(read("g.txt"), "edited")

def test_a_golden_file_stays_in_the_project():
    fails('golden("1", file = "../outside.txt")', "outside the project")
    fails('golden("1", file = "t.star")', "is a script")

def test_the_file_is_the_same_from_anywhere():
    files({"p/starcheck.star": "", "p/tests/a.star": 'golden("1")', "elsewhere/x": ""})
    starcheck("--update", cwd = "p")
    summary(starcheck(abspath("p/tests/a.star"), cwd = "elsewhere"), "pass=1 fail=0")

def test_names_never_collide():
    names = ["a/b", "a*b", "a_b", "Yes", "yes", "../x", "n" * 300, "n" * 301]
    case("test_a = each(%r, golden)" % names, "--update")
    stored = glob("testdata/golden/t/test_a/*.golden")
    assert_eq(len(set([path.lower() for path in stored])), len(names))
    summary(starcheck("t.star"), "pass=8 fail=0")
