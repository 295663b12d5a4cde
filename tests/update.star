# What --update does to scripts, and what it and prune never do.

load("_self.star", "case", "fails", "starcheck", "summary")

def updated(before, after):
    """Checks that --update turns a script into after, which passes and stays."""
    check_lines(case(before, "--update"), "updated: t.star", mode = "contains")
    assert_eq(read("t.star"), dedent(after))
    starcheck("t.star")
    again = starcheck("t.star", "--update")
    check_lines(again, "SUMMARY pass={{[1-9]}}", mode = "contains")
    check_lines(again, "updated", mode = "absent")

def unchanged(script, status, why):
    check_lines(case(script, "--update", status = status), why, mode = "contains")
    assert_eq(read("t.star"), dedent(script))

def test_only_the_line_that_differs_changes():
    script = '''
        def test_a():  # a comment
            got = check_lines(sh("echo v2; echo took 7ms; seq 3; echo id 4; pwd"), """
                %s
                took {{number}}ms
                ...
                id {{id:number}}%s
            """)
            check_lines(run(["echo", got.id]), [%s])
    '''
    check_lines(case(script % ("v1", "", ""), status = 1), "accept: starcheck t.star::test_a --update", mode = "contains")
    updated(script % ("v1", "", ""), script % ("v2", "\n                {{WORK}}", '"4"'))

def test_output_that_looks_like_syntax_is_escaped():
    write("out", b'{{any}}\n...\n"""\na\r\n\rb\xff\nlast\\')
    case('check_lines(read(source("out")), r"", strict = True)', "--update")
    starcheck("t.star")
    write("out", read("out").replace("{{any}}", "x"))
    starcheck("t.star", status = 1)

def test_a_script_keeps_its_line_ends_mark_mode_and_link():
    script = '\ufeff# é\r\ncheck_lines(run("seq 2"), """\r\n\t1\r\n%s""")'
    write("real/t.star", script % "")
    chmod("real/t.star", 0o640)
    symlink("real/t.star", "t.star")
    starcheck("t.star", "--update")
    assert_eq(read("real/t.star"), script % "\t2\r\n")
    check_lines(sh("test -L t.star; ls -l real"), ["...", "-rw-r-----{{any}}"])

test_nothing_changes_when = each({
    "it is computed": ('check_lines("b", "%s" % "a")', 1, "not a literal"),
    "it is put together": ('want = "a"\ncheck_lines("b", want + "c")', 1, "not a literal"),
    "it only looks unchanged": ('want = "a"\ncheck_lines("b", want.strip())', 1, "is computed with at t.star:2"),
    "its list has grown": ('want = ["a"]\nwant.append("c")\ncheck_lines("b", want)', 1, "not a literal"),
    "it is the input too": ('want = "a"\nrun("tr a b", stdin = want, stdout = want)', 1, "also goes to run() at t.star:2"),
    "it is in the command": ('def f(w):\n    sh("echo x" + w, stdout = w)\nf("a")', 1, "is computed with at t.star:2"),
    "it is an argument later": ('w = "a"\ncheck_lines("b", w)\nrun(["echo", w])', 1, "also goes to run() at t.star:3"),
    "it names its row": ('test_a = each(["a"], lambda w: check_lines("b", w))', 1, "names a row"),
    "it names a matrix's row": ('test_a = each(matrix(w = ["a"]), lambda r: check_lines("b", r.w))', 1, "names a row"),
    "it is a key": ('for w in {"a": 1}:\n    check_lines("b", w)', 1, "is a key"),
    "a fixture is content": ('w = "a"\ndef f():\n    check_lines("a", w)\nfixture(f)\ncheck_lines("b", w)', 1, "belongs to a fixture"),
    "two checks disagree": ('w = "a"\ncheck_lines("a", w)\ncheck_lines("b", w)', 2, "different values"),
    "the mode is not exact": ('check_lines("b", "a", mode = "contains")', 1, 'only mode "exact"'),
    "the case fails later": ('check_lines("b", "a")\nrun("false")', 1, "status 1"),
    "the failure is expected": ('xfail("bug")\ncheck_lines("b", "a")', 0, "expected failure"),
    "it is wanted to fail": ('assert_fails(lambda: check_lines("b", "a"), "line 1")', 0, "pass=1"),
    "rows disagree": ('test_a = each(["b", "c"], lambda r: check_lines(r, "a"))', 2, "line 1 would get different values"),
    "another row is content": ('test_a = each(["a", "c"], lambda r: check_lines(r, "a"))', 2, "different values"),
    "a loop disagrees": ('for r in ["a", "b"]:\n    check_lines(r, "a")', 2, "different values"),
    "rounds disagree": ('repeat(lambda n: check_lines(str(n), "1"), n = 2)', 1, "varies between rounds"),
    "nothing would be left": ('check_lines("", ["...", "a", "..."])', 1, "between two ..."),
}, lambda row: unchanged(*row))

# In each script, %s stands for the wrong one of two equal literals.
ROUTES = {
    "both streams": 'sh("echo a; echo a >&2", stdout = %s, stderr = %s)',
    "a variable": 'right = %r\nwrong = %s\ncheck_lines(RIGHT, right)\ncheck_lines("new", wrong)',
    "a helper": 'def f(got, want):\n    check_lines(got, want)\nf(RIGHT, %r)\nf("new", want = %s)',
    "a default": 'def f(got, want = %s):\n    check_lines(got, want)\nf(RIGHT, %r)\nf("new")',
    "a loop": 'for got, want in [(RIGHT, %r), ("new", %s)]:\n    check_lines(got, want)',
    "keywords": 'def f(text, **o):\n    run("cat", stdin = text, **o)\nf(RIGHT, stdout = %r)\nf("new", stdout = %s)',
    "@stdlib": 'load("@stdlib//files.star", "check_file")\nwrite("f", "new")\ncheck_lines(RIGHT, %r)\ncheck_file("f", %s)',
    "tuples": 'test_a = each([(RIGHT, %r), ("new", %s)], lambda got, want: check_lines(got, want))',
    "dicts": 'test_a = each({"x": {"in": RIGHT, "out": %r}, "y": dict(out = %s, **{"in": "new"})}, lambda r: check_lines(r["in"], r["out"]))',
    "structs": 'test_a = each({"x": struct(a = RIGHT, b = %r), "y": struct(a = "new", b = %s)}, lambda r: check_lines(r.a, r.b))',
    "a matrix": 'test_a = each(matrix(n = [1, 2], c = {"x": (RIGHT, %r), "y": ("new", %s)}), lambda r: check_lines(*r.c))',
    "rounds": 'want = [%r, %s]\ncheck_lines(RIGHT, want[0])\nrepeat(lambda: check_lines("new", want[1]), n = 2)',
}

def only_the_wrong_literal(route):
    for right, old, new in [('"a"', '"a"', '"new"'), ('""', '""', '"new"'), ('"a"', '["a"]', '["new"]'), ('""', "[]", '["new"]')]:
        script = route.replace("RIGHT", right).replace("%r", old).replace("echo a", "echo new")
        updated(script.replace("%s", old), script.replace("%s", new))

test_the_literal_is_found_through = each(ROUTES, only_the_wrong_literal)

def test_a_long_table_is_updated_row_by_row():
    def script(want):
        rows = ["    (%d, %s),\n" % (n, "WANT" if n == 7 else '"%s"' % (want or n)) for n in range(40)]
        return 'WANT = "%s"\ntest_a = each([\n%s], lambda n, w: check_lines(str(n), w))\n' % (want or 7, "".join(rows))

    updated(script("0"), script(None))

def test_a_row_updates_its_own_literal_and_no_shared_one():
    script = """
        SHARED = "old"
        test_a = each({
            "own": ("x", "%s"),
            "left out": ("y", "old"),
            "first": ("z", SHARED),
            "second": ("z", SHARED),
        }, lambda word, want: run(["echo", word], stdout = want))
    """
    write("t.star", dedent(script % "old"))
    check_lines(starcheck("t.star::test_a/own", status = 1), ["t.star:3:19", "checked at t.star:7", "accept:"], mode = "contains")
    shared = starcheck("t.star::test_a/first", status = 1)
    check_lines(shared, "--update on the whole file", mode = "contains")
    check_lines(shared, "accept:", mode = "absent")
    r = starcheck("t.star::test_a/own", "t.star::test_a/first", "--update", status = 1)
    check_lines(r, "run the whole file", mode = "contains")
    assert_eq(read("t.star"), dedent(script % "x"))

def test_a_literal_in_a_module_is_rewritten_unless_another_file_uses_it():
    module = 'MINE = "%s"\nOURS = "old"\ndef greets():\n    run("echo hi", stdout = "%s")\n'
    write("_m.star", module % ("old", "old"))
    write("other.star", 'load("_m.star", "OURS")\ncheck_lines("old", OURS)')
    case('load("_m.star", "MINE", "greets")\ncheck_lines("new", MINE)\ngreets()', "--update")
    r = case('load("_m.star", "OURS")\ncheck_lines("new", OURS)', "--update", status = 1)
    check_lines(r, "the cases of other.star share the literal", mode = "contains")
    assert_eq(read("_m.star"), module % ("new", "hi"))

test_no_update_is_offered_when = each({
    "it is computed": 'check_lines("b", "a" + "c")',
    "it is used later": 'w = "a"\ncheck_lines("b", w)\nrun(["echo", w])',
    "it has held": 'w = ["a"]\ncheck_lines("a", w)\ncheck_lines("b", w)',
    "it has held in a loop": 'for got in ["a", "b"]:\n    check_lines(got, "a")',
    "nothing would be left": 'check_lines("", ["...", "a", "..."])',
}, lambda script: check_lines(fails(script), "accept:", mode = "absent"))

def test_the_streams_of_a_command_are_checked():
    sh("echo a; echo 7 >&2; exit 3", status = 3, stdout = "a", stderr = ["{{number}}"])
    assert_fails(lambda: run("seq 2", stdout = "1"), "stdout")
    assert_fails(lambda: sh("echo a >&2", stderr = ""), "stderr")
    assert_fails(lambda: sh("(sleep 0.5; echo late) &", stdout = ""), "stdout")
    fails('run("true", merge = True, stderr = "")', "stderr cannot be checked")
    fails('run("true", tty = True, stderr = "")', "stderr cannot be checked")
    fails('run("true", stdout = 1)', "stdout must be a string")

def test_cases_that_agree_share_one_rewrite():
    script = 'check_lines("set-up", "%s")\ntest_a = each([1, 2], lambda n: check_lines("row", "%s"))\n'
    updated(script % ("", ""), script % ("set-up", "row"))

def test_a_shared_literal_is_rewritten_only_by_a_run_of_all_who_share_it():
    script = 'test_a = each(["a", "b"], lambda r: check_lines(r, "a"))\ndef test_b():\n    check_lines("c", "%s")\n'
    write("t.star", script % "")
    check_lines(starcheck("t.star::test_a/b", "t.star::test_b", "--update", status = 1), "run the whole file", mode = "contains")
    assert_eq(read("t.star"), script % "c")

def test_a_script_edited_during_the_run_is_left_alone():
    script = 'check_lines("b", "a")\nsh("echo \'# edit\' >> $ROOT/t.star")\n'
    check_lines(case(script, "--update", status = 2), "changed on disk", mode = "contains")
    assert_eq(read("t.star"), script + "# edit\n" * 2)

def many(want):
    return "".join(['def test_%d():\n    check_lines("new", "%s")\n    golden("new" * 9999)\n' % (n, want) for n in range(20)])

def intact():
    assert_contains([many("old"), many("new")], read("t.star"))
    for path in glob("testdata/**/*.golden"):
        assert_contains(["old", "new" * 9999], read(path))

def stale():
    write("t.star", many("old"))
    files({"testdata/golden/t/test_%d.golden" % n: "old" for n in range(20)})

def test_a_kill_at_any_moment_leaves_each_file_old_or_new():
    def killed(n):
        stale()
        sh("starcheck --update & sleep $1; kill -KILL $! || true; wait", "0.%s" % str(1000 + 3 * n)[1:])
        intact()

    repeat(killed, n = 25)
    stale()
    starcheck("--update")
    assert_eq(read("t.star"), many("new"))

def test_updates_at_the_same_time_lose_nothing():
    stale()
    sh("for n in 1 2 3 4; do starcheck --update > log$n & done; wait")
    intact()
    summary(starcheck(), "pass=20 fail=0")

SECRET = {"API_TOKEN": "s3cr3t-value-0123456789-0123456789-0123456789-0123456789", "SHORT_KEY": "abc"}

def test_secrets_are_masked_and_never_stored():
    write("starcheck.star", 'suite(pass_env = ["API_TOKEN", "SHORT_KEY"])')
    script = """
        def shown():
            return sh("echo $API_TOKEN $SHORT_KEY; echo $API_TOKEN >&2")
        def test_golden():
            golden(shown())
        def test_lines():
            check_lines(shown(), "")
        def test_value():
            print(getenv("API_TOKEN"))
            assert_ne(shown().stderr, shown().stderr)
        def test_scrubbed():
            golden(shown(), scrub = {getenv("API_TOKEN"): "<token>"})
    """
    r = case(script, "--update", "-v", env = SECRET, status = 1)
    check_lines(r, ["*** abc", "holds the value of $API_TOKEN", "SUMMARY pass=1 fail=3"], mode = "contains")
    check_lines(r, "s3cr3t", mode = "absent")
    r = starcheck("repeat", "--binary", "env", "-n1", "-v", env = SECRET)
    check_lines(r, "API_TOKEN=***", mode = "contains")
    check_lines(r, "s3cr3t", mode = "absent")
    starcheck("classify", "success", "t.star::test_golden", status = "any")
    run("grep -r s3cr3t .", status = 1)
    assert_eq(glob("testdata/**/*.golden"), ["testdata/golden/t/test_scrubbed.golden"])

def test_a_case_that_was_filtered_out_keeps_its_golden_file():
    case('def test_a():\n    golden("a")\ndef test_b():\n    golden("b")', "--update")
    starcheck("t.star", "--run", "test_a", "--update")
    starcheck("prune", "--delete")
    assert_eq(read("testdata/golden/t/test_b.golden"), "b")

def test_prune_takes_only_files_whose_case_is_gone():
    kept = ["tests/testdata/golden/" + name for name in [
        "a/test_skipped.golden",
        "a/test_fails_first@name.golden",
        "a/test_rows/x.golden",
        "a/test_borrowed.golden",
        "a/notes.golden",
        "a/test_By hand.golden",
        "mine.golden",
        "broken/test_gone.golden",
        "unloadable/test_gone.golden",
        "skips/test_rows/gone.golden",
    ]]
    gone = ["tests/testdata/golden/" + name for name in [
        "a/script.golden",
        "a/test_gone.golden",
        "a/test_rows/Y=1.golden",
        "deleted/test_a@name.golden",
    ]]
    files({path: "" for path in kept + gone})
    files({"tests/broken.star": "def (", "tests/unloadable.star": 'load("no.star", "x")\nx()', "tests/a.star": """
        write("x", "")
        def test_skipped():
            skip("no")
        def test_fails_first():
            fail("early")
            golden("", file = "testdata/golden/a/test_borrowed.golden")
        test_rows = each(glob("*"), golden)
    """, "tests/skips.star": 'skip("no")\ntest_rows = each(["x"], golden)'})
    check_lines(starcheck("prune", status = 1), gone)
    starcheck("prune", "--delete")
    assert_eq(glob("**/*.golden"), sorted(kept))
    assert_true(not exists("tests/testdata/golden/deleted"))
    check_lines(starcheck("prune"), "")
