load("@stdlib//cli.star", "check_conventions", "check_help", "check_no_color", "check_same", "check_usage_error", "check_version", "transcript")
load("//tests/_self.star", "fails", "refuses")

def program(script):
    return ["sh", "-c", script, "tool"]

GOOD = program('case $1 in -h|--help) echo "usage: tool [-v]";; --version) echo tool 1.2.3;; *) echo "unknown $1" >&2; exit 2;; esac')

def test_help_is_checked():
    check_lines(check_help(GOOD, mentions = ["-v"], flags = ["-h", "--help"]), "usage: {{any}}")
    assert_fails(lambda: check_help(GOOD, mentions = ["--all"]), "help: stdout")
    assert_fails(lambda: check_help(program("echo usage >&2")), 'help belongs on stdout alone, but stderr has "usage\\n"')
    assert_fails(lambda: check_help(program(":")), "want help on stdout, but the program printed nothing")
    assert_fails(lambda: check_help(program("echo usage; exit 2")), "exited with status 2")
    refuses("cli.star", 'check_help("true", flags = [])', "check_help: flags is empty")

def test_the_version_is_checked():
    assert_eq(check_version(GOOD, "tool {{v:semver}}").v, "1.2.3")
    assert_fails(lambda: check_version("sh -c 'echo dev'"), "the version: stdout")
    refuses("cli.star", r'check_version(run("true"))', "check_version: cmd must be a string or a list of strings, not result")

def test_usage_errors_are_checked():
    check_usage_error(GOOD + ["-x"], says = "unknown -x", status = 2)
    assert_fails(lambda: check_usage_error(GOOD + ["-x"], says = "-y"), "the usage error: stderr")
    assert_fails(lambda: check_usage_error(program("echo no; exit 2")), "a usage error belongs on stderr alone")
    assert_fails(lambda: check_usage_error("false"), "want a usage error on stderr")
    assert_fails(lambda: check_usage_error(program("echo 'goroutine 1 [running]:' >&2; exit 2")), "the program crashed")
    refuses("cli.star", 'check_usage_error("true", status = 0)', "status allows 0")

def test_colour_in_a_pipe_is_found_even_if_it_depends_on_the_terminal_type():
    check_no_color("echo plain")
    colours = program(r"[ $TERM = dumb ] || printf 'a\n\033[31mb' >&2")
    assert_fails(lambda: check_no_color(colours), r'stderr is a pipe, but line 2 has an escape code: "\x1b[31mb"')
    assert_fails(lambda: check_no_color("true"), "printed nothing")
    refuses("cli.star", r'check_no_color("echo a", tty = True)', "check_no_color: tty cannot be used")

def test_the_conventions_are_checked_together():
    check_conventions(GOOD)
    assert_fails(lambda: check_conventions(program("echo 1.0")), "exited with status 0, want nonzero")

def test_a_transcript_holds_both_streams_and_the_status():
    assert_eq(transcript("false", sh("echo a; echo; printf b >&2"), sh("kill $$", status = "SIGTERM")), dedent(r"""
        $ false
        exit 1

        $ echo a; echo; printf b >&2
        stdout:
          a

        stderr:
          b
        \ no final newline
        exit 0

        $ kill $$
        killed by SIGTERM
    """))
    refuses("cli.star", r'transcript()', "transcript: commands must name at least one")

def test_two_results_are_compared():
    check_same(sh("echo a; echo b >&2"), sh("echo b >&2; echo a"))
    check_same(run("echo a", merge = True), sh("echo a >&2", merge = True))
    assert_fails(lambda: check_same(run("echo a"), run("printf a")), "the stdout of")
    assert_fails(lambda: check_same(run("true"), sh("echo a >&2")), "the stderr of")
    assert_fails(lambda: check_same(run("true"), sh("(sleep 0.5; echo late) &")), "the stdout of")
    assert_fails(lambda: check_same(run("true"), run("false", status = 1)), "got exit 1, want exit 0")
    fails('load("@stdlib//cli.star", "check_same")\ncheck_same(run("seq 2"), run("seq 3"))', '"seq 3" differs from that of "seq 2"')
    refuses("cli.star", 'check_same(run("true"), "")', "check_same: b must be the result of a command")
    refuses("cli.star", 'r = run("true")\ncheck_same(r, r)', "the very same result")

def test_helpers_pass_on_the_expected_streams():
    check_usage_error(GOOD + ["-x"], stderr = "unknown -x")
    assert_fails(lambda: check_help(GOOD, stdout = "usage"), "stdout")
