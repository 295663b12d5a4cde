DRAW = r"printf '\033[?1049h\033[2J\033[3;3H[ ] pears\033[1;1HBasket\033[2;3H[x] apples';"
LEAVE = r"printf '\033[?1049l'; echo 'cannot save';"

def test_the_status_is_wrong():
    write("menu", DRAW + LEAVE + "exit 3")
    run("sh menu", tty = True)

def test_a_check_fails():
    write("menu", DRAW)
    check_lines(run("sh menu", tty = True), "[x] pears")

def test_a_wait_for_output_fails():
    write("menu", DRAW)
    start("sh menu", tty = True).wait_for("[x] pears")

def test_it_leaves_before_it_draws_what_is_awaited():
    write("menu", DRAW + LEAVE)
    start("sh menu", tty = True).wait_screen("[x] pears")

def test_it_does_not_end():
    write("menu", DRAW + "read key")
    start("sh menu", tty = True).wait(timeout = 1)

def test_it_ends_badly_in_the_background():
    write("menu", DRAW + LEAVE + "exit 3")
    start("sh menu", tty = True).wait()

def test_coloured_lines_are_no_screen():
    sh(r"printf '\033[31merror\033[0m\n'; exit 3", tty = True)
