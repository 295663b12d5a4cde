"""Checks of lines do not pass on what they cannot see."""

load("../_self.star", "case", "fails", "starcheck")

RED = r'"\x1b[31merror\x1b[0m: disk full\n"'
UTF16 = r"""sh("printf '\\377\\376e\\0r\\0r\\0\\n\\0'")"""

test_hidden_text_is_not_absent = each({
    "colour": ('check_lines(%s, "error: disk", mode = "absent")' % RED, "without the escape codes"),
    "colour, CHECK-NOT": ('check_lines(%s, "CHECK-NOT: error: disk", mode = "filecheck")' % RED, "without the escape codes"),
    "UTF-16": ('check_lines(%s, "err", mode = "absent")' % UTF16, "is UTF-16"),
    "UTF-16, CHECK-NOT": ('check_lines(%s, "CHECK-NOT: err", mode = "filecheck")' % UTF16, "is UTF-16"),
    "UTF-16, match_lines": ('assert_eq(match_lines(%s, "err", mode = "contains"), None)' % UTF16, "is UTF-16"),
}, lambda row: fails(*row))

def test_what_is_not_there_is_still_absent():
    red = "\x1b[31merror\x1b[0m: disk full\ndone\n"
    check_lines(red, "warning", mode = "absent")
    check_lines(red, ["CHECK: done", "CHECK-NOT: error: disk"], mode = "filecheck")
    check_lines(sh(r"printf 'a\0b\0c\0'"), "d", mode = "absent")  # audit: ok, the check is what is tested

test_lost_nesting_fails = each({
    "text": r'check_lines("a:\nb: 1\n", "a:\n  b: 1")',
    "list": r'check_lines("a:\nb: 1\n", ["a:", "  b: 1"])',
    "ordered": r'check_lines("a:\nb: 1\nc\n", ["a:", "  b: 1"], mode = "ordered")',
}, lambda script: fails(script, "it is level with line 1, not deeper than it", "indent all expected lines alike"))

def test_width_does_not_count_and_a_flat_expectation_is_lenient():
    check_lines("a:\n\tb: 1\nc:\n", ["a:", "  b: 1", "c:"])
    check_lines("a:\n\tb: 1\nc:\n", ["a:", "b: 1", "c:"])

def test_an_update_repairs_nesting():
    case(r'check_lines("a:\nb: 1\n  c\n", ["a:", "  b: {{number}}", "  c"])', "--update")
    check_lines(read("t.star"), '["a:", "b: {{"{{number}}"}}", "  c"]', mode = "contains")
    starcheck("t.star")

def is_dead(row):
    write("t.sh", "# RUN: true\n" + row[0])
    check_lines(starcheck("t.sh", status = 1), ["t.sh:2:3: " + row[1], "meant as a comment"], mode = "contains")
    r = starcheck("littlecheck", "t.sh", merge = True)
    check_lines(r, row[1], mode = "contains")

test_a_dead_directive_fails_except_under_the_littlecheck_command = each({
    "CHECK-NOT": ("# CHECK-NOT boom\n", "CHECK-NOT is not a directive"),
    "no final newline": ("# CHECK: a", "CHECK: is ignored"),
}, is_dead)

def test_a_count_of_zero_is_not_blind():
    count = 'load("@stdlib//text.star", "check_count")\ncheck_count(%s, 0, "error: disk")'
    fails(count % r'"\x1b[31merror\x1b[0m: disk full"', "error: disk")
    fails(count % r'run(["printf", r"\377\376e\0r\0r\0o\0r\0\n\0"])', "UTF-16")
