# Runs in awkward places, and with too little of something.

load("_self.star", "case", "left_nothing", "starcheck", "summary")

def test_a_path_can_have_spaces_and_accents():
    mkdir("mes projets/é")
    cd("mes projets/é")
    case('golden(sh(\'echo "$ROOT"\'))\ncheck_lines("b", "a")', "--update", "--junit", "le résultat.xml")
    summary(starcheck("t.star"), "pass=1 fail=0")
    assert_eq(read("testdata/golden/t/script.golden"), "{{ROOT}}\n")

test_with_256_descriptors_fewer_run_at_once = each({
    "cases": ('test_a = each(range(64), lambda n: [start("cat"), start("cat"), run("sleep 0.1")])', "pass=64 fail=0"),
    "rounds": ('repeat(lambda: [start("cat"), run("sleep 0.1")], n = 64, parallel = 64)', "pass=1 fail=0"),
}, lambda row: summary(sh('ulimit -n 256; echo "$1" > t.star; starcheck t.star -j64', row[0]), row[1]))

def with_mounts(script, **options):
    """Runs a shell script whose mounts nothing else sees."""
    require("unshare", "mount")
    mkdir("disk")
    for flags in ["-m", "-rm"]:
        if run(["unshare", flags, "mount", "-t", "tmpfs", "none", "disk"], status = "any").status == 0:
            return run(["unshare", flags, "sh", "-ec", dedent(script)], merge = True, **options)
    return skip("this user cannot mount a file system")

def on_a_full_disk(script, **options):
    """Runs a shell script in p, beside a full disk that holds a copy of p."""
    write("p/starcheck.star", "")
    return with_mounts(dedent("""
        mount -t tmpfs -o size=64k none disk
        cp -R p disk
        cat /dev/zero > disk/fill 2> /dev/null || true
        cd p
    """) + script, **options)

def test_a_read_only_project_runs_but_cannot_be_updated():
    files({"p/good.star": 'run("true")', "p/new.star": 'golden("a")'})
    check_lines(with_mounts("""
        mount --bind -o ro p p
        cd p
        starcheck good.star
        starcheck new.star --update || echo "status $?"
    """), ["{{any}}cannot record{{any}}", "SUMMARY pass=1 fail=0", "{{any}}read-only file system{{any}}", "status 2"], mode = "ordered")

def test_a_full_temporary_directory_fails_the_case_that_writes():
    write("p/t.star", 'def test_a():\n    write("f", "x")\n    run("true")\ndef test_b():\n    run("true")')
    disk = abspath("disk")
    if len(disk) > 56:
        skip("starcheck would prefer a shorter temporary directory")
    r = on_a_full_disk('TMPDIR="$DISK" starcheck t.star || ls -A "$DISK"', env = {"DISK": disk})
    check_lines(r, ["...", "t.star:2:{{any}}no space left on device", "...", "SUMMARY pass=1 fail=1", "fill", "p"])

def test_an_update_on_a_full_disk_damages_nothing():
    files({
        "p/t.star": 'def test_a():\n    golden("new")\ndef test_b():\n    check_lines("new", "old")',
        "p/testdata/golden/t/test_a.golden": "old",
    })
    r = on_a_full_disk('(cd ../disk/p; starcheck --update --no-history) || echo "status $?"; diff -r . ../disk/p')
    check_lines(r, ["{{any}} was not updated: {{any}}no space left on device"] * 2 + ["SUMMARY pass=0 fail=2", "status 2"], mode = "ordered")

def test_a_history_on_a_full_disk_warns_and_recovers():
    write("p/t.star", 'run("true")')
    r = on_a_full_disk("export STARCHECK_DIR=../disk/h; starcheck; rm ../disk/fill; starcheck; starcheck results; cat ../disk/h/.gitignore")
    check_lines(r, ["{{any}}warning: cannot record{{any}}no space left{{any}}"] + ["SUMMARY pass=1 fail=0"] * 3 + ["*"], mode = "ordered")

def test_a_report_on_a_full_disk_says_so_once():
    write("p/t.star", 'run("true")')
    r = on_a_full_disk('starcheck 2>&1 >../disk/out || echo "status $?"')
    check_lines(r, ["starcheck: cannot write the report: write /dev/stdout: no space left on device", "status 2"])

def test_a_junit_report_on_a_full_disk_is_an_error_and_no_file():
    write("p/t.star", 'run("true")')
    r = on_a_full_disk('starcheck --junit ../disk/r.xml || echo "status $?"; ls -A ../disk')
    check_lines(r, ["...", "starcheck: cannot write the report:{{any}}no space left on device", "status 2", "fill", "p"])

def with_closed_output(arguments):
    files({
        "t.star": 'run("true")',
        "l.sh": "# RUN: sh %s\necho a\n# CHECK: a\n",
        "c/a/act.sh": "echo a",
        "c/a/assert.txt": "a",
        "events": '{"Action":"pass","Package":"p","Test":"TestA"}\n{"Action":"pass","Package":"p"}\n',
    })
    starcheck("t.star")

    # Descriptor 4 is a pipe whose only reader has gone.
    r = sh("mkfifo pipe; exec 3<> pipe 4> pipe 3<&-; rm pipe; exec starcheck %s >&4" % arguments, status = 141)
    assert_eq(r.stderr, "")
    left_nothing()

test_closed_output_quietly_ends = each([
    "t.star",
    "t.star --format json",
    "t.star --format tap",
    "t.star --watch",
    "list",
    "repeat -n 2 t.star",
    "repeat -v --binary echo",
    "dox < events",
    "results",
    "history",
    "littlecheck l.sh",
    "clitest -dir c",
    "doc",
    "completion bash",
    "version",
], with_closed_output)
