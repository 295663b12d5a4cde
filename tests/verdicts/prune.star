# Neither prune nor an update takes a golden file that some case still needs.

load("../_self.star", "case", "starcheck", "summary")

ELSEWHERE = "testdata/golden/t/test_a/elsewhere.golden"

def with_rows(set_up):
    files({
        "starcheck.star": "",
        "_rows.star": 'def rows():\n    return ["here"] + (["elsewhere"] if platform.os == "plan9" else [])',
        ELSEWHERE: "x",
    })
    case(set_up + "\ntest_a = each(ROWS, lambda row: golden(sh('echo ' + platform.os)))", "--update")
    starcheck("prune", "--delete")

def keeps(set_up):
    with_rows(set_up)
    assert_eq(glob("testdata/**/*.golden"), [ELSEWHERE, "testdata/golden/t/test_a/here.golden"])

test_a_row_that_may_exist_elsewhere_keeps_its_file = each({
    "platform": 'ROWS = ["here"]\nif platform.os == "plan9":\n    ROWS.append("elsewhere")',
    "variable": 'MORE = getenv("MORE", "")\nROWS = ["here"] + MORE.split()',
    "module": 'load("_rows.star", those = "rows")\nROWS = those()',
    "program": 'ROWS = sh("echo here").stdout.split()',
    "files": 'write("here", "")\nif exists("other"):\n    write("elsewhere", "")\nROWS = glob("*")',
}, keeps)

def test_a_fixed_table_loses_the_file_whatever_else_the_script_asks():
    with_rows('run("true")\nprint(platform.os)\nROWS = ["here"]')
    assert_eq(glob("testdata/**/*.golden"), ["testdata/golden/t/test_a/here.golden"])

def after(script, *args, **options):
    case('def test_a():\n    golden("1")\n    golden("2", name = "old")', "--update")
    case("def test_a():\n    " + "\n    ".join(script), *args, **options)
    starcheck("prune", "--delete")
    return [path.split("/")[-1] for path in glob("testdata/**/*.golden")]

def test_a_renamed_value_loses_its_file():
    assert_eq(after(['golden("1")', 'golden("2", name = "new")'], "--update"), ["test_a.golden", "test_a@new.golden"])

def test_removed_values_lose_their_files():
    assert_eq(after(['run("true")']), [])

def test_a_row_loses_the_file_of_a_removed_value():
    case('test_a = each(["x"], lambda row: golden(row, name = "old"))', "--update")
    case('test_a = each(["x"], lambda row: golden(row))', "--update")
    check_lines(starcheck("prune", status = 1), "testdata/golden/t/test_a/x@old.golden")

def not_reached(script):
    assert_eq(after(['golden("1")'] + script, status = "any"), ["test_a.golden", "test_a@old.golden"])

test_a_value_that_was_only_not_reached_keeps_its_file = each({
    "failed": ['fail("early")'],
    "skipped": ['skip("not now")'],
    "expected to fail": ['xfail("known")', 'run("false")', 'golden("2", name = "ol" + "d")'],
    "under a condition": ['if run("true").stdout: golden("2", name = "old")'],
    "named after the platform": ['if platform.os == "plan9": golden("2", name = platform.os)'],
}, not_reached)

def test_a_file_that_came_after_the_last_run_stays():
    case('golden("1")', "--update")
    sleep("50ms")
    write("testdata/golden/t/script@pulled.golden", "")
    starcheck("prune")
    assert_eq(glob("testdata/**/*.golden"), ["testdata/golden/t/script.golden", "testdata/golden/t/script@pulled.golden"])

def test_files_that_differ_only_in_case_are_never_made():
    r = case('golden("a", file = "Up.golden")\ngolden("b", file = "up.golden")', "--update", status = 2)
    check_lines(r, "differs only in case", mode = "contains")
    starcheck("classify", "success", "t.star", status = 2)
    assert_eq(glob("*.golden"), [])

def test_a_file_that_has_such_a_twin_is_an_error():
    write("want/up.golden", "a")
    case('golden("a", file = "want/up.golden")')
    for name in ["want/Up.golden", "Want/up.golden"]:
        r = case('golden("b", file = %r)' % name, "--update", status = 1)
        check_lines(r, "differs only in case from want/up.golden", mode = "contains")
    assert_eq(read("want/up.golden"), "a")

def shared(other):
    files({"starcheck.star": "", "x.txt": "a", "sub/other.star": other, "sub/_h.star": 'def same(f): golden("a", file = f)'})
    r = case('golden("b", file = "x.txt")', "--update", status = 2)
    check_lines(r, "(which names it too; update them together)", mode = "contains")
    starcheck("classify", "success", "t.star", status = 2)
    assert_eq(read("x.txt"), "a")

test_without_history_an_update_spares_a_file_that_another_script_names = each({
    "outright": 'golden("a", file = "../x.txt")',
    "by a constant": 'F = "//x.txt"\ndef test_a(): golden("a", file = F)',
    "through a helper": 'load("_h.star", "same")\ndef test_a(): same("../x.txt")',
}, shared)

def test_a_script_that_names_another_file_or_only_reads_it_holds_nothing_back():
    files({"x.txt": "a", "sub/other.star": 'golden("a", file = "x.txt")', "o.star": 'golden(read(source("x.txt")), file = "y")'})
    summary(case('golden("b", file = "x.txt")', "--update"), "pass=1 fail=0")
    assert_eq(read("x.txt"), "b")

def test_one_row_does_not_update_the_file_of_its_whole_table():
    write("x.txt", "a")
    write("t.star", 'test_a = each(["a", "b"], lambda row: golden(row, file = "x.txt"))')
    starcheck("t.star::test_a/b", status = 1)
    starcheck("t.star::test_a/b", "--update", status = 2)
    assert_eq(read("x.txt"), "a")
