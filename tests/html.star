# --html. What the page does in a browser is tested in internal/report.

load("_self.star", "case", "starcheck", "summary")

def has(*parts):
    page = read("r.html")
    for part in parts:
        assert_contains(page, part)

def lacks(*parts):
    assert_eq([part for part in parts if part in read("r.html")], [])

def statuses():
    return re.findall(r'<details class="case (\w+)"', read("r.html"))

def strips():
    return re.findall(r'title="Earlier runs: ([^"]*)"', read("r.html"))

def green():
    case('run("true")', "--html=r.html")
    has('<header class="good">', "<h1>1 of 1 passed</h1>")

def test_each_outcome_shows_for_what_it_is_with_failures_first():
    script = """
        def test_passes():
            run("echo one step")
        def test_skips():
            skip("not today")
        def test_known():
            xfail("bug 7")
            run("false")
        def test_flaky():
            sh('test -e "$1" || { touch "$1"; exit 9; }', %r)
        def test_new():
            golden("x")
        def test_fails():
            check_lines(run("echo pears"), "plums")
    """ % abspath("tried")
    r = case(script, "--retries=1", "--html", "r.html", "--junit=r.xml", status = 1)
    summary(r, "pass=3 fail=1 skip=1 unclassified=1 flaky=1")
    assert_contains(read("r.xml"), 'tests="6"')
    for _ in ["the run", "its recording"]:
        assert_eq(statuses(), ["fail", "unclassified", "flaky", "pass", "skip", "xfail"])
        has("<h1>1 of 6 failed</h1>", "check_lines(run(&#34;echo pears&#34;)", "one step", "not today", "bug 7", "status 9")
        assert_eq(read("r.html").count("<rect "), 6)
        write("r.html", "")
        starcheck("results", "--html=r.html", status = 1)

def test_a_strip_has_only_the_runs_before():
    green()
    assert_eq(strips(), [])
    green()
    case('run("false")', "--html=r.html", status = 1)
    assert_eq(strips(), ["2 passed"])
    case('run("false")', "--html=r.html", "--no-history", status = 1)
    assert_eq(strips(), ["2 passed, then 1 failed"])
    starcheck("results", "2", "--html=r.html")
    assert_eq(strips(), ["1 passed"])

def test_a_recording_without_times_has_no_timeline():
    green()
    events = glob(".starcheck/runs/*/events.jsonl")[0]
    write(events, re.sub(r',"time":"[^"]*"}', "}", read(events)))
    starcheck("results", "--html=r.html")
    assert_eq(statuses(), ["pass"])
    lacks("<svg")

SCREEN = r"""
    p = start(["sh", "-c", r'printf "\033[31m%%s\033[32m%%s\033[m\n" "$A" "$B"; sleep 60'], tty = True, env = %s)
    p.wait_screen("789")
    %s
"""

def in_colour(last):
    case(SCREEN % ({"A": "abc", "B": "789"}, last), "--html=r.html", status = 1)
    has('<pre class="screen">', '<span style="color:var(--c1);">abc</span><span style="color:var(--c2);">789</span>')
    starcheck("results", "--html=r.html", status = 1)
    has('<span style="color:var(--c2);">789</span>')

test_a_screen_keeps_its_colours = each({
    "awaited": 'p.wait_screen("never", timeout = 0.1)',
    "in the background": "assert_eq(1, 2)",
}, in_colour)

def test_a_secret_is_masked_even_where_colours_split_it():
    halves = '{"A": "qwerty".upper(), "B": "789" + "zxcv".upper()}'
    last = 'print(p.screen()); p.wait_screen("never", timeout = 0.1)'
    r = case(SCREEN % (halves, last), "--html=r.html", "--format=json", status = 1, env = {"API_TOKEN": "QWERTY789ZXCV"})
    has('<pre class="screen">\n***')
    lacks("QWERTY", "ZXCV")
    assert_contains(r.stdout, "***")
    assert_eq("colored" in r.stdout, False)

def test_a_failed_build_is_never_green():
    green()
    write("starcheck.star", 'suite(build = "echo oops; exit 3")')
    starcheck("t.star", "--html=r.html", status = 2)
    has("<h1>The build failed</h1>", "oops")
    assert_eq(statuses(), ["not_run"])

def test_a_run_that_is_cut_short_is_never_green():
    green()
    write("t.star", 'sh("touch $1; sleep 60", %r)' % abspath("began"))
    p = start("starcheck t.star --html=r.html")
    wait_until(lambda: exists("began"))
    has('<header class="bad">', "the run did not finish")  # which a KILL would leave
    p.signal("SIGINT")
    p.wait(status = 130)
    has("<h1>The run did not finish</h1>", "interrupted by SIGINT")
    assert_eq(statuses(), ["not_run"])

def refused(args):
    green()
    starcheck(status = 2, *args.split() + ["--html", "r.html"])
    has('<header class="bad">')
    assert_eq(statuses(), [])

test_a_refusal_replaces_the_page = each(
    ["missing.star", "--nope", "clitest", "cram --nope", "results 99", "results --nope", "t.star --junit=t.star/r.xml"],
    refused,
)

def unwritable(path):
    write("index.html", "<!DOCTYPE html><title>mine</title>")
    r = case('write(%r, "")' % abspath("ran"), "--html", path, "--junit=r.xml", status = 2)
    assert_eq(r.stderr.count("cannot write the report"), 1)
    assert_contains(read("r.xml"), 'errors="1"')
    assert_eq([exists("ran"), read("index.html")], [False, "<!DOCTYPE html><title>mine</title>"])

test_a_bad_path_is_found_first = each({
    "below a file": "t.star/r.html",
    "a directory": ".",
    "a script": "t.star",
    "another page": "index.html",
    "the JUnit report": "r.xml",
}, unwritable)

def test_watching_rewrites_the_page_and_takes_it_for_no_change():
    write("starcheck.star", "suite()")
    write("t.star", 'run("true")')
    p = start("starcheck t.star --watch --html r.html")
    p.wait_for("waiting for changes")
    has("<h1>1 of 1 passed</h1>")
    write("t.star", 'run("false")')
    p.wait_for("changed: t.star\n")
    p.wait_for("waiting for changes")
    has("<h1>1 of 1 failed</h1>")
    assert_eq(strips(), ["1 passed"])
    p.signal("SIGINT")
    assert_eq(p.wait(status = 130).stderr.count("changed:"), 1)
