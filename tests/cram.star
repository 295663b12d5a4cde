load("_self.star", "left_nothing", "starcheck", "summary")

def cram(*args, **options):
    return starcheck("cram", *args, **options)

def refused(text, *parts):
    write("a.t", text)
    check_lines(cram("--update", "a.t", status = 1), list(parts), mode = "contains")
    assert_eq(read("a.t"), text)

def test_a_sourced_script_gives_aliases_and_functions():
    files({"my tests/setup.sh": "alias hi='echo hello'\ntwice() { echo $1 $1; }\n", "my tests/_é/a.t": """
Prose.
  $ . "$TESTDIR/../setup.sh"
  $ hi $WORD; twice $TESTFILE
  hello you
  a.t a.t
  $ cat; echo $LANG $TMPDIR/x
  C $TMPDIR/x
""", "my tests/.hidden/b.t": "  $ false\n"})
    summary(cram("my tests", env = {"WORD": "you"}), "pass=1 fail=0")
    left_nothing()

def test_a_failure_points_at_its_line():
    write("a.t", "Fruit:\n\n  $ echo apple; echo pear\n  a* (glob)\n  plum\n  $ false\n")
    check_lines(cram("a.t", status = 1), [
        "a.t:5:3: output line 2 does not match",
        "- plum",
        "+ pear",
        "a.t:6:3: the command exited with status 1",
        "starcheck cram a.t --update",
    ], mode = "contains")
    assert_eq(glob("a.t*"), ["a.t"])
    write("b.t", "  $ true\n")
    summary(cram("--failed", ".", status = 1), "pass=0 fail=1")

def test_an_update_keeps_patterns_and_the_way_the_file_was_saved():
    saved = "\ufeff  $ echo 12; echo new\r\n  \\d+ (re)\r\n%sProse.\r\n  $ echo '$ x'; pwd%s"
    write("a.t", saved % ("  old\r\n", ""))
    cram("--update", "a.t")
    assert_eq(read("a.t"), saved % ("  new\r\n", "\r\n  \\x24 x (esc)\r\n  */a.t (glob)"))
    summary(cram("a.t"), "pass=1 fail=0")

def test_an_update_holds_in_another_checkout():
    files({"one/a.t": "  $ echo see $TESTDIR/data\n"})
    cram("--update", "one")
    run("mv one two")
    summary(cram("two"), "pass=1 fail=0")

def test_an_update_stores_no_secret():
    write("a.t", "  $ printf '%s\\n' \"$API_TOKEN\"\n")
    r = cram("--update", "a.t", env = {"API_TOKEN": "s3crét-value-91"}, status = 1)
    assert_contains(r.stdout, "it holds the value of $API_TOKEN")
    assert_eq("value-91" in r.stdout + read("a.t"), False)

def test_what_cannot_pass_is_named_and_left_alone():
    refused("#require git\n  $ true\n", "a.t:1:1: Mercurial's #require is not supported")
    refused("  $ echo a\n\n  a\n  $ true\n", "a.t:3:3: this line is indented as output, but follows no command")
    refused("  $ echo a\n  a\n  > b\n", "a.t:3:3: this line continues no command")
    refused("    $ true\n", "indented by 4 spaces, not 2")
    refused("  $ echo a\n  $ exit\n  $ true\n", "a.t:2:3: the shell exited here, with 1 command still to run")
    refused("  $ nosuch\n  ok\n", "a.t:2:3: the command exited with status 127 (the shell's word for a missing")
    refused("  $ nosuch | cat\n", "the shell did not find a program", "write the lines by hand")
    refused("  $ sh -c 'kill -SEGV $$'\n", "the shell's word for SIGSEGV", "write the lines by hand")
    refused("  $ cat <<E\n  > a\n  > E \n  $ true\n", "a.t:1:3: this command's here-document is not closed")
    refused("  $ kill -9 $$\n", "the shell was ended by SIGKILL")
    refused("  $ true\r  $ false\r", "lines end in CR alone")
    assert_contains(cram("-i", "a.t", status = 2).stderr, "interactive is not supported; use --update")
    write(".cramrc", "[cram]\nxunit-file = x\n")
    assert_contains(cram("a.t", status = 2).stderr, ".cramrc:2: the option xunit-file is not supported")

def test_a_missing_program_can_be_expected_and_a_missing_failure_is_named():
    write("a.t", "  $ nosuch; s=$?; echo a; (exit $s)\n  *not found (glob)\n  [127]\n  $ true\n  [1]\n")
    assert_contains(cram("a.t", status = 1).stdout, "a.t:5:3: the command succeeded, but this line wants it to fail")
    summary(cram("--update", "a.t"), "pass=1 fail=0")

def test_a_compound_command_can_be_split_over_several_prompts():
    write("if.t", "  $ if true; then\n  $ echo y\n  y\n  $ false\n  [1]\n  $ fi\n  $ echo z\n  z\n")
    write("loop.t", "  $ for i in 1 2; do\n  $ echo $i\n  1\n  $ done\n  2\n")
    write("function.t", "  $ f() {\n  $ echo y\n  y\n  $ }\n  $ f\n")
    summary(cram("if.t", "loop.t", "function.t"), "pass=3 fail=0")
    write("a.t", "  $ if true; then\n  $ echo y\n  n\n  $ fi\n")
    assert_contains(cram("a.t", status = 1).stdout, "a.t:3:3: output line 1 does not match")
    summary(cram("--update", "a.t"), "pass=1 fail=0")
    assert_eq(read("a.t"), "  $ if true; then\n  $ echo y\n  y\n  $ fi\n")
    write("a.t", "  $ if false; then\n  $ true\n  $ fi\n")
    assert_contains(cram("a.t", status = 1).stdout, "a.t:2:3: this line is inside an unfinished command")
    write("a.t", "  $ (\n  $ exit 80\n")
    summary(cram("a.t", status = 1), "pass=0 fail=1")

def test_exit_80_and_a_file_without_commands_skip():
    files({"a.t": "  $ false\n  $ exit 80\n", "b.t": "Prose.\n"})
    assert_contains(cram(".", status = 125).stdout, "skip=2")

def test_a_time_limit_points_at_the_command():
    write("a.t", "  $ true\n  $ sleep 60\n")
    assert_contains(cram("--timeout", "2s", "a.t", status = 1).stdout, "a.t:2:3: ")

def test_flags_override_the_configuration():
    require("bash")
    files({".pryskrc": "[prysk]\nindent = 4\nshell = nosuch\n", "a.t": "    $ echo {a,b} $TZ; false | true\n    a b CET\n    [1]\n"})
    assert_contains(cram("a.t", status = 1).stdout, "cannot start the shell")
    cram("--shell", "bash", "--shell-opts", "-o pipefail", "a.t", env = {"TZ": "CET", "CRAM": "-E"})

def test_a_plain_run_has_the_projects_build_variables_and_set_up():
    files({"starcheck.star": """
def prepare():
    write("seed", "sown\\n")

suite(cram = ["t/*.t"], build = 'ln -s /bin/echo "$BIN/say"', env = {"TZ": "UTC"}, setup = prepare)
""", "t/a.t": '  $ say $TZ $LC_ALL $TESTFILE "[$WORD]"; cat seed\n  UTC C a.t []\n  sown\n'})
    summary(starcheck(env = {"WORD": "leak"}), "pass=1 fail=0")
    starcheck("repeat", "-n", "3", "t/a.t")
    assert_contains(starcheck("shell", "t/a.t", stdin = "echo in $TESTFILE\n", env = {"SHELL": "/bin/sh"}).stdout, "in a.t")
