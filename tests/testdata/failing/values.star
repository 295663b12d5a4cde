load("_helper.star", "check_greeting")

def test_numbers_differ():
    assert_eq(len("abc"), 4, msg = "length")

def test_texts_differ():
    assert_eq(run("seq 3").stdout, """1
2
4
""")

def test_structures_differ():
    assert_eq({"name": "starcheck", "tags": ["fast", "strict", "clear"]}, {"tags": ["fast", "lax", "clear"], "name": "starcheck"})

def test_a_helper_fails():
    check_greeting("bye")

def test_a_golden_file_differs():
    golden("one\r\ntwo\r\n", file = "_lines.txt")

def test_the_script_is_wrong():
    print("so far")
    run("true").stdot.strip()

def test_nothing_is_checked():
    pass

def test_an_expected_failure_passes():
    xfail("a known bug")
    run("true")
