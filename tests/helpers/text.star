load("@stdlib//text.star", "check_count", "check_sorted", "column", "count_lines", "lines", "table")
load("//tests/_self.star", "refuses")

PS = "  PID TTY   CMD\n    1 ?     init --user\n\n   20 pts/0 sh\n"

def test_lines_lose_their_ends():
    assert_eq(lines("a\r\n\nb"), ["a", "", "b"])
    assert_eq(lines(run("true")), [])
    refuses("text.star", r'lines(1)', "lines: text must be a string or a result, not int")

def test_lines_are_counted():
    assert_eq([count_lines("a 1\nb\n\na 1", pattern) for pattern in [None, "b", "a {{number}}", "..."]], [4, 1, 2, 0])
    refuses("text.star", r'count_lines("a", "")', "count_lines: pattern must be one line")

def test_a_count_is_checked():
    check_count("a\nb\n", 2)
    check_count("a\nb\n", 0, "{{number}}")
    assert_fails(lambda: check_count(run("echo a"), 2), "stdout has 1 line, want 2\nline 1: a")
    assert_fails(lambda: check_count("a\nb\nab", 1, "b"), "text has 2 lines with b, want 1\nline 2: b\nline 3: ab")
    refuses("text.star", r'check_count("a", "1")', "check_count: n must be a whole number")

def test_order_is_checked():
    check_sorted("B\na\na\n")
    check_sorted(["10", "9"], key = int, reverse = True, unique = True)
    assert_fails(lambda: check_sorted("a\nc\nb"), 'text is not sorted: line 3, "b", belongs before line 2, "c"')
    assert_fails(lambda: check_sorted([1, 1], unique = True), "the list has a repeat: item 2, 1, equals item 1, 1")
    assert_fails(lambda: check_sorted(run("true")), "stdout has 0 lines, and it takes 2 to show an order")
    refuses("text.star", r'check_sorted("a\nb", key = "n")', "check_sorted: key must be a function, not string")

def test_tables_are_read():
    assert_eq(table(PS)[0], {"PID": "1", "TTY": "?", "CMD": "init --user"})
    assert_eq(table("JOB ID  STATE\n------  -----\na b\tup", sep = "  "), [{"JOB ID": "a b", "STATE": "up"}])
    assert_eq(table("\ufeffa|b\r\n | 2\r\n", sep = "|"), [{"a": "", "b": "2"}])
    assert_eq(table("| a | b |\n|--|--|\n| 1 | |\n", sep = "|"), [{"a": "1", "b": ""}])
    assert_eq(table("a\tb\n\t\n\n", sep = "\t"), [{"a": "", "b": ""}])
    assert_eq(table("x y", header = ["all"]), [{"all": "x y"}])
    assert_fails(lambda: table("a b\n\n1"), "text line 3 has 1 cell, want 2 (a, b): 1")
    assert_fails(lambda: table("a,b\n1,2,3", sep = ","), "has 3 cells, want 2")
    assert_fails(lambda: table("a a"), "names a column twice")
    assert_fails(lambda: table(""), "text is empty, want a table")

def test_a_column_is_picked_by_name():
    assert_eq(column(PS, "PID"), ["1", "20"])
    assert_fails(lambda: column(PS, "pid"), 'text has no column "pid", only "PID", "TTY", "CMD"')
