"""Nothing outlives a run: not daemons, and not after starcheck is killed."""

load("_self.star", "gone", "left_nothing", "starcheck", "summary", "use_go")

# The inner scripts leave process ids in $OUT, which is this case's directory.
HELPERS = """
def daemon(name, prefix = "", body = "exec sleep 600"):
    sh('''(%s setsid sh -c 'echo $$ >"$0.new"; mv "$0.new" "$0"; %s' "$OUT/$1" "$WORK" >/dev/null 2>&1 &)
        until [ -f "$OUT/$1" ]; do sleep 0.01; done''' % (prefix, body), name)
def hidden(name, body = "exec sleep 600"): daemon(name, "cd /; env -i", body)
def alive(name): return sh('kill -0 "$(cat "$OUT/$1")"', name, status = "any").status == 0
def mark(name): sh('touch "$OUT/$1"', name)
def after(name): sh('until [ -f "$OUT/$1" ]; do sleep 0.01; done', name)
def hang(): sh('echo $PPID >"$OUT/worker"; echo $$ >"$OUT/command"; touch "$OUT/ready"; exec sleep 600')
"""

def project(script, build = None):
    if run("uname").stdout != "Linux\n":
        skip("needs Linux")
    require("setsid")
    options = "env = {'OUT': '$ROOT'}" + (", build = %r" % build if build else "")
    write("starcheck.star", "suite(%s)\n" % options)
    write("_h.star", HELPERS)
    used = [repr(name) for name in ["daemon", "hidden", "alive", "mark", "after", "hang"] if name + "(" in script]
    write("t.star", ('load("_h.star", %s)\n' % ", ".join(used) if used else "") + dedent(script))

def passes(count, *args):
    summary(starcheck("t.star", *args), "pass=%d fail=0" % count)
    left_nothing()

def hanging(command = "exec starcheck t.star -j1"):
    p = start(["sh", "-c", command])
    wait_until(lambda: assert_true(exists("ready")), timeout = 30)
    return p

def all_gone(*names):
    for name in names:
        wait_until(lambda: gone(read(name)), timeout = 30)

def state(pid):
    return sh('sed "s/.*) //" "/proc/$1/stat"', str(pid).strip()).stdout[0]

def test_daemons_end_with_their_case_when_it_runs_alone():
    project("""
        def test_a():
            daemon("plain")
            hidden("hidden")
            hidden("deaf", 'trap "" TERM; sleep 600 & echo $! >"$0.child"; wait')
            after("deaf.child")
            assert_true(alive("plain") and alive("hidden"))
        def test_b():
            assert_eq([n for n in ["plain", "hidden", "deaf", "deaf.child"] if alive(n)], [])
    """, build = "true")
    passes(2, "-j1")

def test_a_daemon_is_asked_to_end_before_it_is_killed():
    project("""daemon("d", body = 'trap "touch $0.asked; exit" TERM; touch "$0.set"; sleep 600 & wait'); after("d.set")""")
    passes(1)
    assert_true(exists("d.asked"))

def test_one_case_ends_its_own_daemon_and_not_that_of_another():
    project("""
        def test_a():
            hidden("a")
            after("b")
            wait_until(lambda: assert_true(not alive("b")), timeout = 30)
            assert_true(alive("a"))
        def test_b():
            after("a")
            daemon("b")
    """)
    passes(2, "-j2")
    gone(read("a"))

def test_a_daemon_that_keeps_writing_spoils_neither_removal_nor_a_later_case():
    project("""
        def test_a(): after("done")
        def test_b():
            hidden("b", 'exec 3<"$1"; touch "$0.holds"; until [ -f "$0.go" ]; do sleep 0.01; done; touch /dev/fd/3/late; touch "$0.did"; exec sleep 600')
            after("b.holds")
        def test_c():
            mark("b.go")
            after("b.did")
            assert_eq(glob("*"), [])
        def test_d(): hidden("d", 'while :; do i=$((i+1)); mkdir -p "$1/$i"; done')
        def test_e(): mark("done")
    """)
    passes(5, "-j2")
    gone(read("b"))
    gone(read("d"))

def test_what_the_build_left_lasts_to_the_end():
    project("""
        def test_a(): daemon("a")
        def test_b(): assert_true(alive("server") and not alive("a"))
    """, build = "setsid sleep 600 >/dev/null 2>&1 & echo $! >server")
    passes(2, "-j1")
    gone(read("server"))

def test_orphans_are_reaped_as_they_die_and_statuses_stay_true():
    project("""
        daemon("d")
        sh('kill "$(cat "$OUT/d")"')
        wait_until(lambda: assert_true(not alive("d")), timeout = 30)
        for n in range(50):
            sh("(setsid true &); exit $1", str(n), status = n)
    """)
    passes(1)

HANGS = """
    def test_a(): golden("new", "a.txt")
    def test_b():
        hidden("daemon")
        hang()
"""

def killed(victim, prefix):
    project(HANGS)
    p = hanging(prefix + "exec starcheck t.star -j1 --update")
    target = {"front": str(p.pid), "group": "-%d" % p.pid, "worker": read("worker").strip()}[victim]
    run(["bash", "-c", 'kill -KILL -- "$0"', target])
    r = p.wait(status = "SIGKILL")  # audit: ok, a command that is killed has nothing that it must say
    all_gone("daemon", "command", "worker")
    wait_until(left_nothing, timeout = 30)
    assert_eq(glob("**/a.txt"), [])
    assert_eq("ended by SIGKILL" in r.stderr, victim == "worker")

def test_kill_of_the_command_leaves_nothing():
    killed("front", "")

def test_kill_of_its_process_group_leaves_nothing():
    killed("group", "")

def test_kill_of_the_worker_leaves_nothing():
    killed("worker", "")

def test_kill_of_both_at_once_leaves_nothing():
    project('daemon("daemon"); hang()')
    p = hanging()
    sh('kill -STOP "$@"; kill -KILL "$@"', str(p.pid), read("worker").strip())
    p.wait(status = "SIGKILL")
    all_gone("daemon", "command", "worker")
    wait_until(left_nothing, timeout = 30)

def test_an_embedded_run_leaves_nothing_when_its_host_is_interrupted_or_killed():
    set_timeout("5m")
    project("""
        daemon("daemon")
        sh('cd /; env -i sleep 600 >/dev/null 2>&1 & echo $! >"$OUT/background"')
        hang()
    """, build = "setsid sleep 600 >/dev/null 2>&1 & echo $! >server; echo built >>log")
    write("starcheck.star", read("starcheck.star").replace("suite(", "suite(tests = ['t.star'], "))
    use_go()
    run(["go", "test", "-c", "-vet=off", "-o", getenv("HOME") + "/host", "./tests/testdata/host"], cwd = getenv("ROOT"))
    for signal in ["INT", "KILL"]:
        sh('rm -f ready daemon log; cp "$HOME/host" host.test')
        p = hanging("exec ./host.test")
        remove("host.test")  # as go test does
        run(["bash", "-c", 'kill -s "$0" -- "-$1"', signal, str(p.pid)])
        p.wait(status = "SIG" + signal)
        all_gone("daemon", "background", "command", "server")
        wait_until(left_nothing, timeout = 30)
        assert_eq(read("log"), "built\n")

# A child from before the exec, which makes an orphan during the run.
ELDER = """sh -c 'until [ -f command ]; do sleep 0.01; done; (setsid sleep 600 & echo $! >foundling); exec sleep 600' >/dev/null 2>&1 &
echo $! >elder; """

def spares_elders(victim):
    project(HANGS.replace("hang()", """sh('touch "$OUT/command"'); after("foundling"); hang()"""))
    p = hanging(ELDER + "exec starcheck t.star -j1")
    sh('kill -KILL "$1"', str(p.pid) if victim == "front" else read("worker").strip())
    p.wait(status = "SIGKILL")
    all_gone("daemon", "command", "worker")
    wait_until(left_nothing, timeout = 30)
    for name in ["elder", "foundling"]:
        assert_true(state(read(name)) != "Z")

def test_children_from_before_the_exec_survive_kill_of_the_command():
    spares_elders("front")

def test_children_from_before_the_exec_survive_kill_of_the_worker():
    spares_elders("worker")

def test_kept_directories_survive_kill():
    project("""
        def test_a():
            write("evidence", "")
            fail("no")
        def test_b(): hang()
    """)
    p = hanging("exec starcheck t.star -j1 --keep")
    p.signal("SIGKILL")
    p.wait(status = "SIGKILL")
    all_gone("command", "worker")
    kept = sh('ls -d "$TMPDIR"/*/*').stdout.splitlines()
    assert_eq(len(kept), 1)
    assert_true(exists(kept[0] + "/work/evidence"))

def test_running_out_of_memory_is_one_line_and_leaves_nothing():
    project("""
        hidden("daemon")
        sh('prlimit --pid $PPID --data=200000000')
        hoard = [str(n) * 50000000 for n in range(30)]
    """)
    require("prlimit")
    r = starcheck("t.star", status = 2)
    assert_eq(r.stderr.replace(" or threads", ""), "starcheck: the run ran out of memory and was stopped\n")
    gone(read("daemon"))
    left_nothing()

def test_ctrl_z_stops_the_run_and_kill_still_cleans_up():
    project(HANGS)
    shell = start("bash --norc -i", tty = True)
    shell.send("starcheck t.star -j1\n")
    wait_until(lambda: assert_true(exists("ready")), timeout = 30)
    for keys, wanted in [("\x1a", "T"), ("bg\n", "S"), ("kill -TSTP %1\n", "T")]:
        shell.send(keys)
        wait_until(lambda: assert_eq(state(read("worker")), wanted), timeout = 30)
        if keys == "\x1a":
            shell.wait_for("Stopped")
    shell.send("kill -KILL %1\n")
    all_gone("daemon", "command", "worker")
    left_nothing()
    shell.send("exec true\n")  # exit is refused while bash still takes the job for stopped
    shell.wait()

def test_kill_during_shell_restores_the_terminal():
    project("run('true')")
    script = 'stty -g >before; sh -c \'echo $$ >front; exec starcheck shell t.star\'; until [ "$(stty -g)" = "$(cat before)" ]; do sleep 0.01; done'
    p = start(["sh", "-c", script], tty = True, env = {"SHELL": "/bin/sh"})
    p.wait_for("this shell is where")
    p.send("echo $((6 * 7))x\n")
    p.wait_for("42x")
    sh('kill -KILL "$(cat front)"')
    p.wait()
    wait_until(left_nothing, timeout = 30)

def test_the_worker_gets_inherited_files_and_commands_get_nothing_of_its_own():
    project("")
    write("program", "#!/bin/sh\n! env | grep STARCHECK_INTERNAL && ! ls -l /proc/$$/fd | grep memfd\n")
    assert_contains(sh("chmod +x program; starcheck repeat -n 1 --binary ./program").stdout, "1/1 PASSED")
    write("check", "#RUN: echo hi\n#CHECK: hi\n")
    sh("starcheck littlecheck /dev/fd/7 7<check")

def test_a_role_that_no_front_gave_is_ignored():
    project("run('true')")
    summary(sh('STARCHECK_INTERNAL_ROLE="cleaner $$ 0 1" exec starcheck t.star'), "pass=1 fail=0")
