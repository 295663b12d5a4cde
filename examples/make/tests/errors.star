load("@stdlib//cli.star", "check_usage_error")
load("@stdlib//files.star", "check_exists", "check_missing")

write("Makefile", dedent("""
    broken:
    \t@sh -c 'exit 3'
    sound:
    \t@touch $@
    slow:
    \t@touch $@; echo started; read line
"""))

def test_refuses_an_unknown_flag():
    check_usage_error("make -Y", says = "{{[Uu]sage}}: ")

def test_stops_at_the_first_failure():
    r = run("make broken sound", status = "nonzero", merge = True)
    check_lines(r, "Error {{(code )?}}3", mode = "contains")
    check_missing("sound")

def test_goes_on_when_asked_to():
    run("make -k broken sound", status = "any")  # BSD make may exit with 0
    check_exists("sound")

def test_removes_a_half_made_target_on_interrupt():
    make = start("make slow", tty = True)
    make.wait_for("started")
    check_exists("slow")
    make.send("\x03")
    make.wait(status = ["SIGINT", 2])  # GNU make does either
    check_missing("slow")
