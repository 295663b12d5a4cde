load("@stdlib//fake.star", "calls", "check_calls", "fake", "reply")
load("//tests/_self.star", "refuses", "fails")

LOAD = 'load("@stdlib//fake.star", "fake", "reply")\n'

def test_replies_are_chosen_by_arguments():
    fake("tool", reply([], stdout = "none"), reply(["get", "a b"], stdout = "one"), reply(["get", "..."], stderr = "other", status = 3))
    assert_eq([run("tool").stdout, run("tool get 'a b'").stdout, run("tool get a b", status = 3).stderr], ["none", "one", "other"])
    assert_eq(glob("*"), [])

def test_replies_come_in_sequence():
    fake("tool", reply(status = 1, times = 2), reply(stdout = "up"))
    assert_eq([run("tool", status = "any").status for _ in range(4)], [1, 1, 0, 0])

def test_text_stays_text():
    odd = ["", "a b", "x\ny\n", "'; touch hit; '", "$(touch hit)`touch hit`", "*", "%s\\n", "-n", "!", "(", "é"]
    tool = fake("it's $x", reply(odd, stdout = "".join(odd), stderr = b"\x00\xff"))
    r = run(["it's $x"] + odd)
    assert_eq([r.stdout, bytes(r.stderr), glob("*")], ["".join(odd), b"\x00\xff", []])
    check_calls(tool, [odd])

def test_input_is_recorded_only_when_asked():
    cat, deaf = fake("cat", reply(stdout = "faked"), stdin = True), fake("deaf", reply())
    mkdir("sub")
    check_lines(sh("deaf; cat -", stdin = "a\x00b", cwd = "sub"), "faked")
    assert_eq(calls(cat), [struct(args = ["-"], cwd = abspath("sub"), stdin = "a\x00b")])
    assert_eq(calls(deaf)[0].stdin, None)

def test_it_needs_no_environment():
    tool = fake("tool", reply(stdout = "hi"))
    check_lines(sh('env -i "$(command -v tool)" a'), "hi")
    check_calls(tool, [["a"]])

def test_concurrent_calls_are_all_recorded_and_share_no_reply():
    tool = fake("tool", reply(stdout = "first\n", times = 3), reply())
    numbers = [str(i) for i in range(40)]
    check_lines(sh('for i; do tool "$i" & done; wait', *numbers), ["first"] * 3)
    assert_eq(sorted([call.args[0] for call in calls(tool)]), sorted(numbers))

def test_each_round_has_its_own_calls_and_sequence():
    tool = fake("tool", reply(["before"]), reply(stdout = "once", times = 1))
    run("tool before")

    def round(n):
        own = fake("own", reply())
        check_lines(sh("own; tool $1", str(n)), "once")
        check_calls(tool, [["before"], [str(n)]])
        check_calls(own, [[]])

    repeat(round, n = 6, parallel = 3)
    check_calls(tool, [["before"]])

def test_a_call_whose_round_is_unknown_is_not_missed():
    tool = fake("tool", reply())

    def round():
        run("tool", env = {"WORK": None})
        assert_fails(lambda: check_calls(tool, []), "call fake() inside the round")

    repeat(round, n = 1)

test_an_unscripted_call_fails_the_case = each({
    "without replies": ('fake("tool")\nsh("tool \'a b\' || true")', "tool has no reply for the call: tool 'a b'"),
    "with other arguments": ('fake("tool", reply(["a"]))\nsh("tool b || true")', "scripted: tool a"),
    "after the last reply": ('fake("tool", reply(times = 1))\nsh("tool; tool || true")', "scripted: tool ... (1 time)"),
    "in a round": ('fake("tool")\nrepeat(lambda: sh("tool || true"), n = 3)', "nor for 2 later calls"),
    "when the record is gone": ('fake("tool")\nsh("tool || rm -r $TMPDIR/.fakes")', "the calls of tool are lost"),
}, lambda row: fails(LOAD + row[0], row[1], "t.star:2:"))

def test_calls_are_checked():
    tool = fake("tool", reply())
    check_calls(tool, [])
    run("tool a 'b c'")
    check_calls(tool, [["a", "..."]])
    assert_fails(lambda: check_calls(tool, [["a", "b", "c"]]), "call 1 of tool: got tool a 'b c', want tool a b c")
    assert_fails(lambda: check_calls(tool, []), "got tool a 'b c', want none\ntool was called 1 time")
    assert_fails(lambda: check_calls(tool, [["..."], ["x"]]), "call 2 of tool: got none, want tool x")
    refuses("fake.star", 'check_calls(fake("tool"), ["a"])', "each call in expected must be a list of strings, not string")

def test_wrong_arguments_are_named():
    refuses("fake.star", r'fake("bin/tool")', "fake: name must be a program's name without a directory")
    refuses("fake.star", r'fake("tool", "hi")', "fake: replies must each come from reply()")
    refuses("fake.star", r'fake("tool", reply(["a", "..."]), reply(["a", "b"]))', "reply 2 can never be given, as reply 1")
    refuses("fake.star", r'reply("a b")', "reply: args must be a list of strings, not string")
    refuses("fake.star", r'reply(status = 256)', "reply: status must be a number from 0 to 255")
    refuses("fake.star", r'reply(times = 0)', "reply: times must be a number from 1")
    refuses("fake.star", r'calls("tool")', "calls: stand_in must come from fake()")
