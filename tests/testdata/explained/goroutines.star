def test_a_deadlock():
    run("stuck deadlock", timeout = 1)

def test_a_busy_loop():
    run("stuck spin", timeout = 1)

def test_the_shell_does_not_go_on():
    sh("stuck deadlock || echo went on", timeout = 1)

def test_on_a_terminal():
    run("stuck deadlock", tty = True, timeout = 1)

def test_in_the_background():
    p = start("stuck deadlock")
    defer(p.stop)
    p.wait_for("done", timeout = 1)

def test_the_dump_would_go_to_a_file():
    sh("stuck deadlock 2>log", timeout = 1)

def test_the_program_catches_the_signal():
    run("stuck catch", timeout = 1)

def test_in_a_shell_that_keeps_its_state():
    start_shell().run("stuck deadlock", timeout = 1)

def test_a_background_program_is_stuck():
    start("stuck deadlock").wait_for("working")
    run("sleep 600", timeout = 1)
