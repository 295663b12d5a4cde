def test_most_lines_differ():
    check_lines(run("seq 1000"), ["1"])

def test_a_file_differs():
    sh("seq 1000 > out")
    assert_eq(read("out"), "1\n")

def test_one_difference_needs_no_file():
    check_lines(run("seq 1000"), [str(n) for n in range(1, 1000)] + ["end"])
