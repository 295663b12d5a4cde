require("fzf")

FRUIT = "apple\nbanana\ncherry\ndamson\n"

def pick(*flags):
    """Starts `... | fzf | ...` on a small terminal, and waits until it has read its input."""
    p = start(["fzf"] + list(flags), stdin = FRUIT, tty = (40, 8), pipe = ["stdin", "stdout"])
    p.wait_screen("4/4")
    return p

def test_typing_narrows_the_list():
    p = pick()
    p.send("an")
    p.wait_screen("2/4")
    check_lines(p.screen(), ["apple", "cherry"], mode = "absent")
    p.press("enter")
    check_lines(p.wait(), "banana")

def test_arrows_move_the_choice():
    p = pick("--reverse")
    p.press("down", "down", "enter")
    check_lines(p.wait(), "cherry")

def test_tab_marks_several():
    p = pick("--multi", "--reverse")
    p.press("tab", "down", "tab")
    p.wait_screen("(2)")
    p.press("enter")
    check_lines(p.wait(), ["apple", "cherry"])

def test_escape_chooses_nothing():
    p = pick()
    p.press("escape")
    assert_eq(p.wait(status = 130).stdout, "")

def test_the_match_is_highlighted():
    p = pick("--color=hl+:1:underline")
    p.send("err")
    p.wait_screen("1/4")
    wait_until(lambda: check_lines(p.screen(styles = True), '"err" {{any}}fg=red', mode = "contains"))

def test_a_narrow_terminal_cuts_long_lines():
    p = start(["fzf", "--ellipsis=~"], stdin = "a line that is longer than most\n", tty = True, pipe = ["stdin"])
    p.wait_screen("longer than most")
    p.resize(20, 8)
    p.wait_screen("a line {{any}}~")
