# Retries, shuffling, shards, Bazel's protocol and coverage.

load("@stdlib//text.star", "lines")
load("_self.star", "case", "starcheck", "summary", "use_go")

def test_a_later_pass_counts_as_passed_and_flaky():
    script = """
        def row(passes_at):
            sh('mkdir fresh; echo >> "$ROOT/tries$1"; test $(wc -l < "$ROOT/tries$1") -ge $1', str(passes_at))
        test_a = each([2, 1, 4], row)
    """
    r = case(script, "--retries", "2", "--keep", status = 1)
    check_lines(r, ["flaky: passed at attempt 2", "FLAKY t.star::test_a/2", "FAIL t.star::test_a/4 ({{elapsed}}, attempt 3)"], mode = "contains")
    summary(r, "pass=2 fail=1 flaky=1")
    assert_eq([len(read("tries%d" % n)) for n in [2, 1, 4]], [2, 1, 3])
    assert_eq(len(glob(getenv("TMPDIR") + "/*/*")), 1)

def test_a_retry_that_skips_leaves_the_failure_with_its_own_evidence():
    r = case("""
        if sh('test -e "$ROOT/tried" || { touch "$ROOT/tried"; exit 7; }', status = "any").status == 0:
            skip("later")
        fail(msg = "at first")
    """, "--retries=1", status = 1)
    check_lines(r, ["at first", "(exit 7)"], mode = "contains")
    check_lines(r, "(exit 0)", mode = "absent")

def many():
    write("t.star", "".join(['def test_%d():\n    sh("echo %d >> $ROOT/order")\n' % (n, n) for n in range(10)]) +
                    'test_rows = each(range(10, 20), lambda n: sh("echo $1 >> $ROOT/order", str(n)))')

def ran(*args, **options):
    write("order", "")
    r = starcheck("-j1", *args, **options)
    return struct(report = r, order = [int(line) for line in lines(read("order"))])

def test_a_shuffled_order_can_be_had_again():
    many()
    first = ran("--shuffle")
    seed = check_lines(first.report, "--shuffle={{seed:number}}", mode = "contains").seed
    assert_eq(sorted(first.order), list(range(20)))
    assert_ne(first.order, list(range(20)))
    assert_eq(ran("--shuffle=" + seed).order, first.order)

def test_a_seed_without_its_equals_sign_gets_a_hint():
    many()
    assert_contains(starcheck("--shuffle", "5", status = 2).stderr, "did you mean --shuffle=5?")
    write("5/a.star", 'run("true")')
    summary(starcheck("--shuffle", "5"), "pass=1 fail=0")

def test_each_case_is_in_exactly_one_shard():
    many()
    parts = [ran("--shard", "%d/3" % i, "--shuffle").order for i in [1, 2, 3]]
    assert_eq(sorted(parts[0] + parts[1] + parts[2]), list(range(20)))
    assert_eq([len(lines(starcheck("list", "--shard", "%d/3" % i))) for i in [1, 2, 3]], [7, 7, 6])
    summary(starcheck("--shard", "50/50"), "pass=0 fail=0")
    starcheck("--shard", "1/2", "--run", "nosuch", status = 2)
    starcheck("--shard", "0/2", status = 2)
    case('def test_a():\n    run("true")\ndef test_b():\n    skip("no")', "--shard", "2/2")

def test_bazels_protocol_is_followed():
    many()
    assert_eq(ran(env = {"TEST_TOTAL_SHARDS": "3", "TEST_SHARD_INDEX": "0", "TEST_SHARD_STATUS_FILE": "status"}).order, ran("--shard", "1/3").order)
    assert_true(exists("status"))
    assert_eq(ran(env = {"TESTBRIDGE_TEST_ONLY": "test_7"}).order, [7])
    temp = getenv("HOME") + "/" + "long" * 20
    assert_contains(starcheck(env = {"TEST_TMPDIR": temp}, status = 2).stderr, "cannot use TEST_TMPDIR")
    mkdir(temp)
    case('assert_contains(getenv("WORK"), %r)' % temp, env = {"TEST_TMPDIR": temp})

def test_a_project_of_links_works_under_bazel():
    project = {"starcheck.star": "", "_h.star": "X = 1", "in": "1", "t.star": 'load("_h.star", "X")\ngolden(read(source("in")) * X, file = "in")'}
    for name, text in project.items():
        write("workspace/" + name, text)
        symlink(abspath("workspace/" + name), "runfiles/main/" + name)
    summary(starcheck(cwd = "runfiles/main", env = {"TEST_SRCDIR": abspath("runfiles")}), "pass=1 fail=0")
    assert_true(not exists("runfiles/main/.starcheck"))

def test_coverage_of_a_go_program_is_collected():
    set_timeout("3m")
    use_go()
    copy(source("testdata/tally"))
    files({
        "go.mod": "module example.com/tally\ngo 1.26\n",
        "starcheck.star": """suite(build = 'go build ${GOCOVERDIR:+-cover} -o "$BIN/tally" .')""",
        "t.star": 'check_lines(run("tally --sum"), "total: 0 files")',
    })
    r = sh("mkdir cover && GOCOVERDIR=cover starcheck -q && go tool covdata percent -i=cover")
    percent = float(check_lines(r, ["SUMMARY pass=1 fail=0", r"example.com/tally{{\s+}}coverage: {{n:float}}% of statements"]).n)
    assert_true(0 < percent and percent < 100)

def follows_bazel(command):
    for name in ["one", "two"]:
        write(name + ".sh", "# RUN: true\n")
        files({"cases/%s/act.sh" % name: "#!/bin/sh\necho hi\n", "cases/%s/assert.txt" % name: "hi\n"})
        write("tests/%s.star" % name, 'run("true")')
    r = starcheck(env = {"TEST_TOTAL_SHARDS": "2", "TEST_SHARD_INDEX": "1", "TEST_SHARD_STATUS_FILE": "status"}, *command)
    check_lines(r, ["only shard 2 of 2 runs, as TEST_SHARD_INDEX", "SUMMARY pass=1 fail=0"], mode = "contains")
    assert_true(exists("status"))
    r = starcheck(env = {"TESTBRIDGE_TEST_ONLY": "two"}, *command)
    check_lines(r, ["match two run, as TESTBRIDGE_TEST_ONLY says", "SUMMARY pass=1 fail=0"], mode = "contains")
    r = starcheck(env = {"TESTBRIDGE_TEST_ONLY": "three"}, status = 2, *command)
    assert_contains(r.stderr, "--run is from TESTBRIDGE_TEST_ONLY")
    r = starcheck(*command)
    summary(r, "pass=2 fail=0")
    check_lines(r, "warning", mode = "absent")

test_every_run_follows_bazel_and_says_so = each({
    "scripts": ["tests"],
    "littlecheck": ["littlecheck", "one.sh", "two.sh"],
    "clitest": ["clitest", "-dir", "cases"],
}, follows_bazel)
