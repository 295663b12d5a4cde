files({"a.txt": "1\n", "b.txt": "1\n2\n"})

def test_a_line_differs():
    check_lines(sh("echo 'a.txt 12ms'; echo 'b.txt 9ms'; echo 'total: 2 file'; echo 'skipped c.txt' >&2"), """
        a.txt {{duration}}
        b.txt {{duration}}
        total: {{number}} files
    """)

def test_a_line_is_missing():
    check_lines(run("seq 3"), """
        1
        2
        two and a half
        {{number}}
    """)

def test_a_line_is_extra():
    check_lines(run("seq 4"), ["1", "2", "4"])

def test_lines_are_out_of_order():
    check_lines(run("seq 5"), "4\n2", mode = "ordered")

def test_a_line_should_be_absent():
    check_lines(sh("echo fine; echo 'error: disk' >&2"), "error", mode = "absent")

WANTED = """
    1
    3
"""

def test_the_expectation_stands_elsewhere():
    check_lines(run("seq 2"), WANTED, msg = "counting")

def test_only_invisible_things_differ():
    check_lines("a \r\nb\x1b[0m\n", "a\nb\n", strict = True)

def test_a_pattern_is_unknown():
    check_lines("7", "{{nubmer}}")
