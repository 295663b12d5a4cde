# Terminals per stream, keys, resizing and screens.

load("_self.star", "fails")

WHERE = """
for fd in 0 1 2; do if test -t $fd; then kinds="${kinds}t"; else kinds="${kinds}p"; fi; done
echo "$kinds"; echo err >&2; echo direct > /dev/tty
"""

def lands(pipe, merge, stdout, stderr):
    options = dict(tty = True, pipe = pipe, merge = merge)
    for r in [sh(WHERE, **options), run(["sh", "-c", WHERE], **options), start(["sh", "-c", WHERE], **options).wait()]:
        assert_eq([r.stdout, r.stderr + "."], [stdout, stderr + "."])

test_each_stream_lands_where_it_is_sent = each({
    "stdin": (["stdin"], False, "ptt\r\nerr\r\ndirect\r\n", ""),
    "stdout": (["stdout"], False, "tpt\n", "err\r\ndirect\r\n"),
    "stderr": (["stderr"], False, "ttp\r\ndirect\r\n", "err\n"),
    "both outputs": (["stdout", "stderr"], False, "tpp\n", "err\n"),
    "all": (["stdin", "stdout", "stderr"], False, "ppp\n", "err\n"),
    "merged": (["stdout"], True, "tpp\nerr\n", ""),
}, lambda row: lands(*row))

ASK = ["sh", "-c", 'read data; printf "key? " > /dev/tty; read key < /dev/tty; echo "$data $key"']

def test_keys_reach_a_program_whose_streams_are_all_pipes():
    p = start(ASK, stdin = "piped\n", tty = True, pipe = ["stdin", "stdout", "stderr"])
    p.wait_for("key? ")
    p.wait_screen("key? ")
    p.send("o")
    p.press("k", "enter")
    assert_eq(p.wait().stdout, "piped ok\n")
    assert_eq(p.screen(), "key? ok\n")

def test_send_feeds_an_open_pipe_while_press_types():
    p = start(ASK, tty = True, pipe = ["stdin"])
    p.press("y", "enter")
    p.send("sent\n")
    p.wait_screen("sent y")

def test_run_ends_both_inputs():
    assert_eq(sh("cat; cat /dev/tty", stdin = "a\x04b", tty = True, pipe = ["stdin", "stdout"]).stdout, "a\x04b")

def test_ctrl_c_interrupts_a_program_with_piped_input():
    p = start(["sh", "-c", "echo up; exec sleep 600"], stdin = "x", tty = True, pipe = ["stdin"])
    p.wait_screen("up")
    p.press("ctrl-c")
    p.wait(status = "SIGINT")

def test_keys_follow_the_mode_that_the_program_sets():
    p = start(["sh", "-c", r"""
        stty raw -echo
        for mode in h l; do printf '\033[?1%sin %s\r\n' $mode $mode; dd bs=1 count=3 2>/dev/null >> keys; done
    """], tty = True)
    for mode in ["h", "l"]:
        p.wait_screen("in " + mode)
        p.press("up")
    p.wait()
    assert_eq(read("keys"), "\x1bOA\x1b[A")

def test_less_pages_and_redraws():
    require("less")
    write("long", "".join(["line %d\n" % n for n in range(1, 100)]))
    p = start("less long", tty = (20, 5))
    p.wait_screen("line 4")
    p.press("down", "pagedown")
    p.wait_screen("line 9")
    p.resize(20, 8)
    p.wait_screen("line 12")
    p.press("q")
    p.wait()

def test_a_resize_reaches_the_program_and_keeps_the_cursor_in_view():
    p = start(["sh", "-c", "trap 'stty size; exit' WINCH; seq 5; while :; do sleep 0.02; done"], tty = (10, 8))
    p.wait_screen("5")
    p.resize(30, 4)
    assert_eq(p.wait_screen("{{rows:number}} 30").rows, "4")
    p.wait()
    assert_eq(p.screen(), "4\n5\n4 30\n")

def test_styles_are_listed_under_the_text():
    p = start(["printf", r"ok \033[1;31mno such\033[0m\n\033[7m 世 \033[0;38;5;208;48;2;0;0;255mx"], tty = True)
    p.wait()
    assert_eq(p.screen(styles = True).splitlines(), [
        "ok no such",
        " 世 x",
        "-- styles --",
        '1:4 "no such" bold fg=red',
        '2:1 " 世 " reverse',
        '2:5 "x" fg=208 bg=#0000ff',
    ])

def test_the_programs_own_copy_of_typed_text_is_on_the_screen():
    p = start("cat", tty = True)
    p.send("twice\r")
    p.wait_screen("twice")
    assert_eq(p.screen(), "twice\ntwice\n")

SLEEPER = 'p = start("sleep 600", tty = True)\n'
PANIC = r'sh("printf \"panic: x\\n\\ngoroutine 1 [running]:\\nmain.main()\\n\" >&2; exit 2", status = 2, tty = True, pipe = %r)'

test_a_mistake_is_explained = each({
    "pipe without a terminal": ('run("true", pipe = ["stdin"])', "only with tty"),
    "an unknown stream": ('run("true", tty = True, pipe = ["stdn"])', "did you mean stdin?"),
    "merge against pipe": ('run("true", tty = True, pipe = ["stderr"], merge = True)', "drop merge"),
    "a stderr that is always empty": ('check_lines(run("true", tty = True, pipe = ["stdin"]).stderr, [])', "always empty"),
    "a crash on the terminal": (PANIC % (["stdout"],), "crashed"),
    "a crash in the pipe": (PANIC % (["stderr"],), "crashed"),
    "an unknown key": (SLEEPER + 'p.press("entre")', "t.star:2:1: p.press: no key is named", "did you mean enter?"),
    "text as a key": (SLEEPER + 'p.press("hello world")', "use send()"),
    "no key": (SLEEPER + "p.press()", "needs a key"),
    "keys without a terminal": ('start("cat").press("up")', "has no terminal"),
    "resizing without a terminal": ('start("cat").resize(9, 9)', "has no terminal"),
    "a bad size": (SLEEPER + "p.resize(80, 1001)", "from 1 to 1000"),
    "sent echo": (SLEEPER + 'p.send("Done\\r")\np.wait_screen("Done", timeout = 0.5)', "terminal's echo"),
    "pressed echo": (SLEEPER + 'p.press("o", "k")\np.wait_screen("ok", timeout = 0.5)', "terminal's echo"),
    "erased text": (r'p = start(["printf", r"old\rnew%s", "er"], tty = True)' + '\np.wait_screen("old")', "ended before it drew", "newer"),
    "another failure": (r'p = start(["sh", "-c", r"printf $0; read key", "ab\x1b[1GX"], tty = True)' + '\np.wait_screen("Xb")\nfail("no")', "    Xb"),
    "piped text": ('start("echo hi", tty = True, pipe = ["stdout"]).wait_screen("hi")', "(blank)"),
}, lambda row: fails(*row))
