load("@stdlib//text.star", "lines")
load("_self.star", "case", "fails", "starcheck", "summary")

def ran(*args):
    """Returns the ids of the cases that pass in a run, sorted."""
    events = [json.decode(line) for line in lines(starcheck("--format", "json", *args))]
    return sorted([e["id"] for e in events if e["event"] == "case_end" and e["verdict"] == "pass"])

def test_a_matrix_has_a_named_struct_for_each_combination():
    rows = matrix(shell = ["sh", "bash"], flag = {"none": [], "a": ["-a"]})
    assert_eq(list(rows), ["shell=sh,flag=none", "shell=sh,flag=a", "shell=bash,flag=none", "shell=bash,flag=a"])
    assert_eq(rows["shell=bash,flag=a"], struct(shell = "bash", flag = ["-a"]))

test_a_row_is_spread = each({"tuple": (1, 2, 3), "list": [2, 2, 4]}, lambda a, b, sum: assert_eq(a + b, sum))

test_bad_input = each({
    "an empty axis": ("x = matrix(a = [])", "a is empty"),
    "a text for an axis": ('x = matrix(a = "xy")', "must be a list"),
    "a huge matrix": ("x = matrix(a = range(9999), b = range(9999))", "limit of 10 million"),
    "a repeated value": ("x = matrix(a = [1, 1])", 'two rows named "a=1"'),
    "a short row": ("test_a = each([(1, 2), (1,)], lambda a, b: 0)", 'the row "(1,)"'),
    "a computed tag": ('T = "a"\ntags(T)', "string literal"),
    "a late tag": ('def test_a():\n  run("true")\n  tags("a")', "would choose nothing"),
    "a tag in a helper": ('def t():\n  return each([1], fail, tags = ["a"])\ntest_a = t()', "would choose nothing"),
    "a negated tag": ('tags("!a")', "one word"),
}, lambda script, message: fails(script, "t.star:", message))

def test_tags_select():
    files({
        "a.star": '''
            def test_slow():
                """Has a docstring."""
                tags("slow", "net")
                run("true")
            def test_quick():
                run("true")
            test_rows = each([1], checked_row, tags = ["slow"])
        '''.replace("checked_row", "lambda _: run('true')"),
        "b.star": 'tags("net")\nrun("true")',
    })
    assert_eq(ran("--tag", "slow"), ["a.star::test_rows/1", "a.star::test_slow"])
    assert_eq(ran("--tag", "!slow"), ["a.star::test_quick", "b.star"])
    assert_eq(ran("--tag", "net", "--tag", "!slow"), ["b.star"])
    assert_eq(ran("b.star", "--tag", "!slow"), ["b.star"])
    check_lines(starcheck("--tag", "!slwo", status = 2).stderr, "did you mean slow?", mode = "contains")
    check_lines(starcheck("b.star", "--tag", "slow", status = 2).stderr, "no case selected", mode = "contains")
    check_lines(starcheck("__complete", "--tag", ""), ["net", "slow", ":4"])

def shows_tags(flags, shown):
    write("t.star", 'tags("net")\ndef test_a():\n  tags("slow")\n  run("true")')
    assert_contains(starcheck("t.star", *flags).stdout, shown)

test_a_report_shows_tags = each({
    "text": ([], "[net, slow]"),
    "JSON": (["--format", "json"], '"tags":["net","slow"]'),
    "TAP": (["--format", "tap"], "test_a\n# tags: net, slow\n"),
    "JUnit": (["-q", "--junit", "/dev/stdout"], "<system-out>tags: net, slow"),
    "HTML": (["-q", "--html", "/dev/stdout"], "[net, slow]"),
}, shows_tags)

def tables():
    files({"data/x.txt": "", "t.star": '''
        load("@stdlib//files.star", "check_missing")
        check_missing("nothing")
        sh('touch "$ROOT/effect"; touch p q r')
        HERE = abspath() + "/sub"
        def row(_):
            check_missing(HERE)
        test_known = each(["a", "b", "c"] + glob(source("data/*")), row)
    ''', "u.star": '''
        sh("touch p q r")
        test_late = each(glob("*"), lambda _: run("true"))
    '''})

KNOWN = ["t.star::test_known/" + row for row in ["a", "b", "c", "data/x.txt"]]
LATE = ["u.star::test_late/" + row for row in ["p", "q", "r"]]

def test_list_shows_the_rows_that_need_no_world():
    tables()
    check_lines(starcheck("list"), KNOWN + ["u.star::test_late"])
    check_lines(starcheck("list", "t.star", "--skip", "/[ab]$"), KNOWN[2:])
    assert_true(not exists("effect"))

test_rows_that_look_at_the_world_are_not_guessed = each([
    '["a"] if exists("f") else ["b"]',
    '["a"] if getenv("X") == None else ["b"]',
    '["%s" % run("true").status]',
    '[x for x in ["a"] if x in read("f")]',
], lambda rows: (write("t.star", "test_a = each(%s, fail)" % rows), check_lines(starcheck("list"), "t.star::test_a")))

def test_filters_see_rows():
    tables()
    assert_eq(ran("--run", "/[bq]$"), [KNOWN[1], LATE[1]])
    assert_eq(ran("--run", "late$", "--skip", "/p"), LATE[1:])
    assert_eq(ran("--run", "/a$"), KNOWN[:1])
    check_lines(starcheck("--run", "/z", status = 2), "no case selected", mode = "contains")

def test_shards_split_rows_and_lose_none():
    tables()
    for count in [2, 3, 9]:
        parts = [ran("--shard", "%d/%d" % (i + 1, count)) for i in range(count)]
        assert_eq(sorted([id for part in parts for id in part]), KNOWN + LATE)
        assert_true(max([len(part) for part in parts]) <= 7 // count + 1)

def test_a_skip_can_be_made_a_failure():
    r = case('run("true")\nrequire("mytoool")', "--fail-on-skip", status = 1)
    check_lines(r, ["t.star:2:", "mytoool is not on PATH", "SUMMARY pass=0 fail=1"], mode = "contains")

test_every_limit_is_scaled = each([
    "set_timeout(100)\nsleep(9)",
    'run("sleep 9", timeout = 100)',
    'start("sleep 9").wait_for("x", timeout = 100)',
    "wait_until(lambda: False, timeout = 100)",
], lambda script: check_lines(case("set_timeout(9999)\n" + script, "--timeout-scale", "0.001", status = 1), "after 100ms", mode = "contains"))

def test_a_variable_can_be_added_for_one_run():
    setenv("MINE", "mine")
    case('check_lines(sh("echo $A $MINE"), "a=$b mine")', "--env", "A=a=$b", "--env", "MINE")
    check_lines(case('run("true")', "--env", "UNSET", status = 2).stderr, "$UNSET is not set", mode = "contains")
    r = case('fail(getenv("A_TOKEN"))', "--env", "A_TOKEN=" + "hush" * 3, status = 1)
    check_lines(r, "hushhush", mode = "absent")
    check_lines(r, "-v --env A_TOKEN", mode = "contains")

def test_the_suites_paths_and_variables_expand():
    setenv("MY_A", "a")
    setenv("MY_B", "b")
    write("starcheck.star", dedent("""
        suite(
            path = ["$WORK/bin", "${HOME}/bin"],
            env = {"PATH": "$PATH:/last", "RC": "$HOME/rc $$HOME 5$"},
            pass_env = ["MY_*", "H*"],
        )
    """))
    case("""
        write("bin/sort", "#!/bin/sh\\necho mine", executable = True)
        check_lines(sh('sort; echo "$PATH"; echo "$RC" $MY_A $MY_B'), [
            "mine", "{{BIN}}:{{WORK}}/bin:{{HOME}}/bin:{{any}}:/last", "{{HOME}}/rc $HOME 5$ a b",
        ])
    """)
    for setting, message in [('path = ["$WROK/bin"]', "did you mean WORK?"), ('env = {"A": "${USER}"}', "$USER does not expand")]:
        write("starcheck.star", "suite(%s)" % setting)
        check_lines(starcheck("t.star", status = 2).stderr, ["starcheck.star:1:", message], mode = "contains")

def shows_as_it_comes(file, text):
    write(file, text % 'echo one$((1)) $A_TOKEN; until [ -e "$ROOT/seen" ]; do sleep 0.01; done; echo two$((2))')
    p = start(["starcheck", file, "-v", "--env", "A_TOKEN=" + "hush" * 3])
    p.wait_for("stdout: one1 ***")
    write("seen", "")
    out = p.wait().stdout
    assert_eq((out.count("one1"), out.count("two2"), out.count("(exit 0")), (1, 1, 1))

test_verbose_output_shows_as_it_comes_once_and_without_secrets = each({
    "sh": ("t.star", "sh(%r)"),
    "a lasting shell": ("t.star", "start_shell().run(%r)"),
    "cram": ("t.t", "  $ %s\n  one* (glob)\n  two* (glob)\n"),
    "Markdown": ("t.md", "```console\n$ %s\none{{any}}\ntwo{{any}}\n```\n"),
}, shows_as_it_comes)

def test_one_run_mixes_all_six_formats():
    project = {
        "starcheck.star": 'suite(tests = ["t"], cram = ["t/*.t"], testscript = ["t/*.txtar"], markdown = ["t/*.md"], littlecheck = ["t/*.sh"])',
        "t/a.star": 'run("echo one", stdout = "WANT")',
        "t/b.t": "prose\n  $ echo one\n  WANT\n",
        "t/c.txtar": "exec echo one\nstdout ^WANT$\n",
        "t/d.md": "```console\n$ echo one\nWANT\n```\n",
        "t/e.sh": "# RUN: sh %s\necho one\n# CHECK: WANT\n",
        "t/f/act.sh": "#!/bin/sh\necho one\n",
        "t/f/assert.txt": "WANT\n",
    }
    for want, status, counts in [("one", 0, "pass=6 fail=0"), ("two", 1, "pass=0 fail=6")]:
        files({name: text.replace("WANT", want) for name, text in project.items()})
        summary(starcheck(status = status), counts)
