load("@stdlib//files.star", "check_exists")
load("@stdlib//http.star", "route", "serve")

def test_the_output_is_latin_1():
    run(["printf", r"Zo\353\n"], stdout = "Zoë")

def test_other_bytes_are_no_encoding():
    run(["printf", r"Zo\377\n"], stdout = "Zoë")

def test_a_file_is_written_in_the_wrong_directory():
    sh("cd; touch notes.csv")
    read("notes.csv")

def test_a_helper_misses_it():
    sh("mkdir out; touch out/notes.csv")
    check_exists("notes.csv")

def test_it_is_nowhere():
    assert_true(exists("tmp"))

def test_a_header_has_another_name():
    api = serve(route("GET /me"))
    run(["web", "get", str(api.port), "/me"])
    assert_eq(api.requests()[0].headers["Authorization"], "Bearer abc")

def paint(variable):
    write("paint", '#!/bin/sh\necho "${PAINT_COLOUR-white}"\n', executable = True)
    run("./paint", env = {variable: "red"}, stdout = "blue")

def test_a_variable_has_another_name():
    paint("PAINT_COLOR")

def test_the_variable_is_read():
    paint("PAINT_COLOUR")

def test_a_daemon_is_not_stopped():
    pid = sh("sleep 60 >/dev/null 2>&1 & until grep -q ^sleep /proc/$!/comm; do :; done; echo $!").stdout.strip()
    run("echo stopped")
    sh('kill -0 "$1"', pid, status = 1)

def test_a_server_listens_on_another_port():
    start("web serve 0").wait_for("127.0.0.1:{{port:number}}")
    run(["web", "get", str(free_port()), "/"])

def test_a_signal_is_ignored():
    p = start(["sh", "-c", "trap '' TERM; echo up; read line"])
    p.wait_for("up")
    p.signal("SIGTERM")
    p.wait(timeout = 0.5)

def login(script):
    p = start(["sh", "-c", script], tty = True)
    p.wait_for("Password: ")
    p.send("hunter2\r")
    check_lines(p.wait(), "hunter2", mode = "absent")

def test_a_password_is_echoed():
    login("printf 'Password: '; read word")

def test_the_program_prints_it_itself():
    login("stty -echo; printf 'Password: '; read word; echo $word")
