"""A verdict does not depend on the caller's umask, the temporary directory or Ctrl-Z."""

load("../_self.star", "left_nothing", "summary")

def with_noexec(directories, command, **options):
    """Runs command in a mount namespace in which the directories are empty and noexec."""
    require("unshare")
    if run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", getenv("HOME")], status = "any").status != 0:
        skip("cannot make a mount namespace")
    script = 'for d; do mount -t tmpfs -o noexec none "$d"; done; ' + command
    return run(["unshare", "-rm", "sh", "-ec", script, "sh"] + directories, **options)

SHADOWS_RM = """
write("precious", "")
sh('printf "#!/bin/sh\\\\n" >"$BIN/rm"; chmod +x "$BIN/rm"')
run("rm precious")
assert_true(exists("precious"))
"""

def test_a_noexec_tmpdir_is_passed_over():
    write("t.star", SHADOWS_RM)
    summary(with_noexec([getenv("TMPDIR")], "starcheck t.star"), "pass=1 fail=0")

def test_a_noexec_test_tmpdir_is_refused():
    write("t.star", SHADOWS_RM)
    r = with_noexec([getenv("TMPDIR")], 'TEST_TMPDIR="$TMPDIR" starcheck t.star', status = 2)
    check_lines(r.stderr, "{{TMPDIR}} is mounted noexec{{.*}} set TEST_TMPDIR to", mode = "contains")

def under_umask(mask):
    write("starcheck.star", 'suite(build = "umask >&2; test $(umask) = %s")' % mask)
    write("t.star", dedent("""
        assert_eq(sh("touch f; ls -l f | cut -c1-10").stdout, "-rw-r--r--\\n")
        assert_eq(start("sh -c umask").wait().stdout, "0022\\n")
        golden("text", file = "out.golden")
    """))
    summary(sh("umask $1; starcheck t.star --update", mask), "pass=1 fail=0")
    return sh("ls -l out.golden | cut -c1-10").stdout

def test_programs_have_umask_022_and_golden_files_the_callers():
    assert_eq(under_umask("0077"), "-rw-------\n")

def test_a_generous_umask_does_not_reach_programs():
    under_umask("0002")

def test_time_under_ctrl_z_does_not_count():
    if run("uname").stdout != "Linux\n":
        skip("needs Linux")
    write("t.star", dedent("""
        set_timeout(3)
        sh('cd "$ROOT"; echo $PPID >new; mv new worker; until [ -f go ]; do sleep 0.05; done', timeout = 3)
    """))
    p = start("starcheck t.star")
    wait_until(lambda: assert_true(exists("worker")), timeout = 30)
    sh('kill -STOP "$1"; sleep 3.2; kill -CONT "$1"; sleep 0.2; touch go', read("worker").strip())
    summary(p.wait(), "pass=1 fail=0")
    left_nothing()
