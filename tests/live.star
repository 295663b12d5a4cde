# Servers, prompts and full-screen programs.

load("_self.star", "case", "fails", "gone", "summary")

def test_a_server_answers_its_client():
    write("hello.txt", "hello\n")
    port = str(free_port())
    server = start(["web", "serve", port])
    server.wait_for("listening on 127.0.0.1:" + port)
    check_lines(run(["web", "get", port, "/hello.txt"]), "hello")
    check_lines(run(["web", "get", port, "/nosuch"], status = 1).stderr, "404 Not Found")
    server.wait_for("GET /nosuch")
    server.signal("SIGINT")
    check_lines(server.wait(), ["listening on {{any}}", "bye"])

def test_a_server_can_choose_its_own_port():
    write("a", "served\n")
    port = start("web serve 0").wait_for("127.0.0.1:{{port:number}}").port
    check_lines(run(["web", "get", port, "/a"]), "served")

def test_ctrl_c_stops_a_command_and_not_the_shell():
    shell = start("sh -i", tty = True, env = {"PS1": "ready> "})
    shell.wait_for("ready> ")
    shell.send("sh -c 'echo $((6*7)); exec sleep 600'\r")
    shell.wait_for("42")
    shell.send("\x03")
    shell.wait_for("ready> ")
    shell.send("exit $?\r")
    shell.wait(status = 130)

READLINE = """
p = start("bash --norc -i", tty = True, env = {"PS1": "ready> "})
p.wait_for("ready> ")
"""

def readline_echo(script):
    require("bash")
    fails(READLINE + script + '("hello", timeout = 0.5)', "terminal's echo")

test_a_line_editors_echo_satisfies_no_wait = each({
    "sent": 'p.send(": hello\\r")\np.wait_for',
    "on the screen": 'p.send(": hello\\r")\np.wait_screen',
    "with a key for Enter": 'p.send(": hello")\np.press("enter")\np.wait_for',
    "after a key that answered another prompt": 'p.send("read -sn1 -p ke\'\'y:\\r")\np.wait_for("key:")\np.send("y")\n' +
                                                'p.wait_for("ready> ")\np.send(": hello\\r")\np.wait_for',
    "after an edited line": 'p.send(": x\\x7fy; echo $((6*7))\\r")\np.wait_for("42")\np.wait_for("ready> ")\n' +
                            'p.send(": hello\\r")\np.wait_for',
    "after an edited line was dropped": 'p.send(": x\\x7fy")\np.wait_screen(": y")\np.press("ctrl-c")\np.wait_for("^C")\n' +
                                        'p.wait_for("ready> ")\np.send(": hello\\r")\np.wait_for',
    "a second line": 'p.send(": one\\r: hello\\r")\np.wait_for',
    "typed while a command runs": 'p.send("echo $((6*7)); sleep 0.1\\r")\np.wait_for("42")\np.send(": hello\\r")\np.wait_for',
    "typed before the first prompt": 'start("bash --norc -i", tty = True, stdin = ": hello\\rsleep 600\\r").wait_for',
}, readline_echo)

def test_what_a_program_in_raw_mode_writes_itself_satisfies_a_wait():
    require("bash")
    case(READLINE + """
p.send("echo hello\\r")
p.wait_for("hello")
p.wait_for("ready> ")
p.send("unfinished")
p.wait_for("unfinished")
""")
    p = start(["sh", "-c", r"stty -icanon -echo; printf 'name: '; read name; echo got $name; cat"], tty = True)
    p.wait_for("name: ")
    p.send("ann\r")
    p.wait_for("got ann")
    p.send("again\r")
    p.wait_for("again")

def test_the_end_of_an_edited_line_is_no_echo_however_soon_the_editor_draws():
    require("bash")
    case(READLINE + """
p.send(": on")
p.press("ctrl-t")
p.wait_screen("ready> : no")
p.send("te\\r")
p.wait_screen("ready> : note", timeout = 5)
""")

def short_answer(wait):
    p = start(["sh", "-c", "stty -icanon -echo; printf 'pin: '; read pin; printf ok; exec sleep 600"], tty = True)
    p.wait_for("pin: ")
    p.send("okay\r")
    getattr(p, wait)("ok")

test_an_answer_that_starts_like_the_typed_line_satisfies_a_wait = each(["wait_for", "wait_screen"], short_answer)

def test_a_password_is_not_echoed():
    login = start(["sh", "-c", 'printf "name: "; read n; stty -echo; printf "password: "; read p; echo; echo "$n has ${#p}"'], tty = True)
    login.wait_for("name: ")
    login.send("admin\r")
    login.wait_for("password: ")
    login.send("hunter2\r")
    check_lines(login.wait(), ["name: admin", "password:", "admin has 7"])

def test_a_full_screen_program_is_compared_by_its_screen():
    write("menu", dedent(r"""
        #!/bin/sh
        stty raw -echo
        printf '\033[?1049h'
        for at in 3 4; do
            printf '\033[2J\033[1;10H\033[7m Menu %s \033[0m' "$(stty size)"
            printf '\033[3;3HApples\033[4;3HPêches\033[%s;1H>\033[6;1Hrow %s' $at $at
            dd bs=1 count=1 >/dev/null 2>&1
        done
        printf '\033[?1049lchosen'
    """), executable = True)
    menu = start("./menu", tty = (30, 6))
    menu.wait_for("row 3")
    menu.send("j")
    menu.wait_for("row 4")
    golden(menu.screen())
    menu.send("\r")
    menu.wait()
    assert_eq(menu.screen(), "chosen\n")

def test_run_can_have_a_terminal():
    check_lines(sh("test -t 0 -a -t 1 -a -t 2; stty size; echo $TERM; cat", tty = True), ["24 80", "xterm-256color"])
    assert_eq(run("tr a b", tty = True, echo = False, stdin = "aa\n").stdout, "bb\r\n")

def test_input_is_sent_and_closed():
    p = start("sort")
    p.send("b\n")
    p.send("a\n")
    p.close_stdin()
    check_lines(p.wait(), ["a", "b"])

def test_each_match_is_after_the_one_before():
    p = start("echo tick 1 tick 2")
    assert_eq([p.wait_for("tick {{n:number}}").n for _ in range(2)], ["1", "2"])
    assert_fails(lambda: p.wait_for("tick"), "ended before")

def test_stop_takes_any_outcome_and_ends_the_children():
    p = start(["sh", "-c", "trap '' TERM; sleep 600 & echo $!; wait"])
    child = p.wait_for("{{pid:number}}").pid
    defer(p.stop)
    assert_eq(p.stop().signal, "SIGKILL")
    gone(child)

def test_a_program_ends_with_its_case():
    case('write("pid", str(start("sleep 600").pid))\nsh("cp pid $ROOT")')
    gone(read("pid"))

def test_running_cases_never_share_a_port():
    ports = [free_port() for _ in range(100)]
    assert_eq(len(set(ports)), len(ports))

def test_wait_until_retries_and_returns_the_value():
    start(["sh", "-c", "sleep 0.05; echo 7 > new; mv new state"])
    assert_eq(wait_until(lambda: check_lines(read("state"), "{{n:number}}")).n, "7")
    wait_until(lambda: match_lines(sh("echo x >> log; cat log"), ["x", "x", "x"]))
    wait_until(lambda: assert_true(exists("state")))

ENDED = 'p = start("true")\nassert_fails(lambda: p.wait_for("x"), "ended")\n'

test_a_mistake_is_explained_at_its_line = each({
    "sending after the end": (ENDED + 'p.send("x")', "t.star:3:1: the program has already ended"),
    "signalling after the end": (ENDED + 'p.signal("HUP")', "t.star:3:1: the program has already ended"),
    "sending after closing": ('p = start("sleep 600")\np.close_stdin()\np.send("x")', "t.star:3:1: p.send: the program's input is closed"),
    "waiting twice": ('p = start("true")\np.wait()\np.wait()', "t.star:3:1: p.wait: the program has already been waited for"),
    "an unknown signal": ('start("cat").signal("SIGHPU")', "did you mean SIGHUP?"),
    "a screen without a terminal": ('golden(start("cat").screen())', "has no terminal"),
    "a bad size": ('run("true", tty = (0, 1))', "(cols, rows)"),
    "a bad end that nobody waited for": ('p = start("false")\nassert_fails(lambda: p.wait_for("x"), "ended")', "t.star:1:5: in the background, the command exited with status 1"),
    "a flood": ('start("yes").wait_for("n", timeout = 60)', "256 MiB"),
    "a condition that never holds": ('wait_until(lambda: exists("x"), timeout = 0.1)', "timed out after 100ms of trying: the function returned False"),
    "a match that never comes": ('wait_until(lambda: match_lines("a", "b"), timeout = 0.1)', "returned None"),
    "a match behind a helper": ('g = lambda: match_lines("a", "b")\nwait_until(lambda: g(), timeout = 0.1)', "returned None"),
    "True that is never returned": ('def f():\n    if run("true").stdout:\n        return True\nwait_until(f, timeout = 0.1)', "returned None"),
    "a program that fails as it starts": ('start("false")\nsleep(0.5)', "status 1"),
    "a crash before stop": ('p = start(["sh", "-c", "kill -SEGV $$"])\nassert_fails(lambda: p.wait_for("x"), "ended")\np.stop()', "SIGSEGV"),
    "a try that hangs": ('wait_until(lambda: run("sleep 600"), timeout = 0.1)', "timed out"),
}, lambda row: fails(*row))

def test_a_flood_that_nobody_reads_fails_only_its_case():
    summary(case("""
        def test_flood():
            p = start("yes", tty = False)
            wait_until(lambda: sh("! kill -0 $1", str(p.pid)), timeout = 60)
        def test_next():
            run("true")
    """, status = 1), "pass=1 fail=1")
