load("_self.star", "case", "fails")

def holds(row):
    check_lines(*row[:2], **(row[2] if len(row) > 2 else {}))

def does_not_hold(row):
    assert_eq(match_lines(*row[:2], **(row[2] if len(row) > 2 else {})), None)

test_matches = each({
    "edge whitespace and blank lines": ("  a \r\n\nb", "a\nb\n"),
    "a regex that ends in a brace": ("123", r"{{\d{3}}}"),
    "named patterns": ("3 1.5 1m2s 2026-01-02 1.2.3", "{{number}} {{float}} {{duration}} {{date}} {{semver}}"),
    "a configured pattern": ("0.25s", "{{elapsed}}"),
    "a capture used again": ("id 7\nagain 7", "id {{n:number}}\nagain {{n}}"),
    "vars as literal text": ("a.c", "{{v}}", {"vars": {"v": "a.c"}}),
    "quoted literals": (b"{{\n...\n\xff", [r'{{"{{"}}', '{{"..."}}', r'{{"\xff"}}']),
    "dots with backtracking": ("a\nb\na\nc", "...\na\nc"),
    "ordered": ("a\nx\nb", "a\nb", {"mode": "ordered", "window": 2}),
    "unordered": ("ab\na", ["{{a.*}}", "ab"], {"mode": "unordered"}),
    "contains": ("one two", "two", {"mode": "contains"}),
    "absent": ("one two", "three", {"mode": "absent"}),
    "strict": ("a\n  b\n", "\n    a\n      b\n    ", {"strict": True}),
}, holds)

test_does_not_match = each({
    "part of a line": ("abc", "b"),
    "an extra line": ("a\nb", "a"),
    "inner whitespace": ("a  b", "a b"),
    "a capture that changed": ("id 7\nagain 8", "id {{n:number}}\nagain {{n}}"),
    "vars are no regex": ("abc", "{{v}}", {"vars": {"v": "a.c"}}),
    "another invalid byte": (b"\xfe", r'{{"\xff"}}'),
    "outside the window": ("a\nx\ny\nb", "a\nb", {"mode": "ordered", "window": 2}),
    "unordered with one too many": ("a\na", "a", {"mode": "unordered"}),
    "a missing final newline": ("a", "a\n", {"strict": True}),
}, does_not_hold)

def test_captures_are_attributes():
    assert_eq(check_lines("port 8080", "port {{port:number}}").port, "8080")
    assert_true(match_lines("a", "a"))

def test_directories_have_names():
    check_lines(sh("pwd; echo $HOME $TMPDIR $ROOT $BIN"), ["{{WORK}}", "{{HOME}} {{TMPDIR}} {{ROOT}} {{BIN}}"])

def test_a_match_on_the_other_stream_is_pointed_out():
    fails('check_lines(sh("echo no >&2"), "no")', "stderr does match")

def test_absent_looks_at_both_streams():
    assert_fails(lambda: check_lines(sh("echo panic >&2"), "panic", mode = "absent"), "stderr")

test_a_bad_expectation_is_an_error_even_for_match_lines = each({
    "only dots": ('"..."', "cannot fail"),
    "empty": ('"", mode = "contains"', "checks nothing"),
    "a bad regex": ('"{{(}}"', "t.star:1:"),
    "a misspelt mode": ('"a", mode = "orderd"', "did you mean ordered?"),
}, lambda row: fails('x = match_lines("a", %s)' % row[0], row[1]))

def is_not_dropped(printed, expected):
    script = 'sh("echo one; echo %s >&2", stdout = ["one", "%s"])' % (printed, expected)
    r = case(script, "--update", status = 1)
    assert_contains(r.stdout, 'stderr has the missing line "%s"' % expected)
    assert_eq(read("t.star"), script)

test_a_line_that_moved_to_the_other_stream_is_not_dropped = each({
    "plain": ("hello", "hello"),
    "with a pattern": ("took 3 ms", "took {{number}} ms"),
    "with a path": ("wrote $WORK/f", "wrote {{WORK}}/f"),
}, is_not_dropped)

def test_a_golden_line_that_moved_is_not_dropped_unless_it_has_no_letter():
    script = 'golden(sh("echo one; echo wrote $WORK >&%d; echo --- >&%d"))'
    case(script % (1, 1), "--update")
    assert_contains(case(script % (2, 1), "--update", status = 1).stdout, "stderr has the missing line")
    assert_contains(case(script % (1, 2), "--update").stdout, "updated:")

def test_a_failed_attempt_captures_nothing():
    check_lines("1", "{{x:number}}")
    assert_fails(lambda: (check_lines("2", "{{x:number}}"), fail("no")), "no")
    check_lines("1", "{{x}}")

def test_a_capture_lasts_for_the_rest_of_the_case():
    run("echo job 12", stdout = "job {{id:number}}")
    check_lines("end 12", "end {{id}}")
    start("echo end 12").wait_for("end {{id}}")
    assert_fails(lambda: run("echo end 13", stdout = "end {{id}}"), "stdout")
    check_lines("end 7", "end {{id}}", vars = {"id": 7})
    assert_true(match_lines("job 99", "job {{id:number}}"))
    repeat(lambda: (check_lines("12", "{{id}}"), check_lines("5", "{{id:number}}")), n = 2)
    check_lines("end 12", "end {{id}}")
    check_lines("job 13", "job {{id:number}}")
    check_lines("end 13", "end {{id}}")

def test_an_earlier_capture_hides_no_named_pattern():
    check_lines("a/b", "{{path:path}}")
    check_lines("c/d", "{{path}}")

def test_a_capture_does_not_reach_another_case():
    r = case("""
        def test_a():
            check_lines("1", "{{id:number}}")
        def test_b():
            check_lines("1", "{{id}}")
    """, "-j1", status = 1)
    check_lines(r, ["unknown pattern {{\"{{id}}\"}}", "pass=1 fail=1"], mode = "contains")
