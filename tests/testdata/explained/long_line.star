def test_a_long_line_is_typed():
    check_lines(run("wc -c", stdin = "x" * 5000 + "\n", tty = True, echo = False), "5001")

def test_it_is_sent_in_pieces():
    p = start("wc -c", tty = True, echo = False)
    p.send("x" * 2500)
    p.send("x" * 2500 + "\n")
    p.close_stdin()
    check_lines(p.wait(), "5001")

def test_the_line_fits():
    check_lines(run("wc -c", stdin = "x" * 4095 + "\n", tty = True, echo = False), "5001")

def test_the_fix_works():
    check_lines(run("wc -c", stdin = "x" * 5000 + "\n", tty = True, pipe = ["stdin"]), "5001")
