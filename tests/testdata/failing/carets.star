def test_one_digit_in_a_long_line():
    check_lines(run("echo copied 1482 files, 90417233 bytes, 0 errors"), "copied 1482 files, 90417283 bytes, 0 errors")

def test_two_digits_far_apart():
    assert_eq("2024-03-01T10:15:00Z,alice,1200.50,EUR,settled,4411,north\n", "2024-03-07T10:15:00Z,alice,1200.50,EUR,settled,4417,north\n")

def test_after_wide_characters_tabs_and_escapes():
    check_lines("合計\t\x1b[1m金額\x1b[0m 🎉 12345 円 (tax included)", "合計\t\x1b[1m金額\x1b[0m 🎉 12845 円 (tax included)")

def test_after_a_pattern():
    check_lines("    done in 1250 ms: 17 passed, 2 failed, 0 skipped", "done in {{number}} ms: 17 passed, 3 failed, {{number}} skipped")

def test_something_is_only_missing():
    check_lines("usage: notes [-v] COMMAND [FILE...]", "usage: notes [-qv] COMMAND [FILE...]")

def test_a_very_long_line_is_cut():
    assert_eq("0123456789" * 500 + "x" + "0123456789" * 500, "0123456789" * 500 + "y" + "0123456789" * 500)

def test_a_golden_file():
    golden("the first line\nbalance carried forward: 1,204,771.20\n", file = "_ledger.txt")

def test_lines_that_are_plainly_different_have_none():
    check_lines("3 files\nnothing to commit, working tree clean", ["4 files", "your branch is behind by two commits"])
