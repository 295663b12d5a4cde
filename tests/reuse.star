"""What a run does once or keeps for the next, and how many cases it starts."""

load("_self.star", "case", "left_nothing", "starcheck", "summary")

def test_each_row_gets_the_effects_of_a_set_up_that_is_evaluated_once():
    summary(case("""
        setenv("A", "1")
        write("f", "x")
        sh('echo $WORK >> "$ROOT/set-ups"; mkdir d')
        cd("d")
        def row(i):
            sh('echo $A; cat ../f; echo %d >> ../f; echo; pwd' % i, stdout = "1\\nx\\n{{WORK}}/d")
        test_rows = each(range(5), row)
    """, "-j1"), "pass=5 fail=0")
    works = read("set-ups").split()
    assert_eq((len(works), len({work: True for work in works})), (6, 6))

def test_a_value_from_the_world_is_each_cases_own():
    summary(case("""
        setenv("HERE", abspath("."))
        pid = sh("echo $WORK").stdout.strip()
        def row(_):
            assert_eq((getenv("HERE"), pid), (getenv("WORK"), getenv("WORK")))
        test_rows = each(range(4), row)
    """, "-j1"), "pass=4 fail=0")

def test_a_list_that_changes_after_the_call_is_used_as_it_was():
    summary(case("""
        command = ["touch", "first"]
        run(command)
        command[1] = "second"
        test_rows = each(range(3), lambda _: run("ls", stdout = "first"))
    """, "-j1"), "pass=3 fail=0")

def test_a_repeated_effect_that_fails_points_at_its_line():
    r = case("""
        def prepare():
            sh('mkdir "$ROOT/once"')
        prepare()
        def test_a():
            run("true")
        def test_b():
            run("true")
    """, "-j1", status = 1)
    check_lines(r, ["t.star:2:5:", "called from t.star:3:8", "SUMMARY pass=1 fail=1"], mode = "contains")

def counting_project():
    files({
        "starcheck.star": """suite(build = 'echo x >> "$CACHE/n"; [ ! -e die ] || kill -9 $$; [ -z "$(ls "$BIN")" ]; cp "$CACHE/n" "$BIN"')""",
        "t.star": """sh('wc -l < "$BIN/n"; [ -z "${CACHE-}" ]', stdout = getenv("WANT"))""",
    })

def test_the_cache_lasts_and_bin_does_not():
    counting_project()
    summary(starcheck("--env", "WANT=1"), "pass=1 fail=0")
    summary(starcheck("--env", "WANT=2"), "pass=1 fail=0")
    left_nothing()

def test_projects_do_not_share_a_cache():
    for dir in ["a", "b"]:
        mkdir("{{WORK}}/" + dir)
        cd("{{WORK}}/" + dir)
        counting_project()
        summary(starcheck("--env", "WANT=1"), "pass=1 fail=0")

def test_a_build_that_was_killed_leaves_an_empty_cache():
    counting_project()
    write("die", "")
    starcheck(status = 2)
    sh("rm die")
    summary(starcheck("--env", "WANT=1"), "pass=1 fail=0")

def test_builds_take_turns_with_the_cache():
    files({
        "starcheck.star": """suite(build = 'mkdir "$CACHE/busy"; sleep 0.1; rmdir "$CACHE/busy"')""",
        "t.star": 'run("true")',
    })
    for p in [start("starcheck") for _ in range(3)]:
        summary(p.wait(), "pass=1 fail=0")

def test_a_script_of_the_build_has_a_cache_and_an_unused_one_leaves_nothing():
    files({"starcheck.star": 'suite(build = "sh -u build.sh")', "build.sh": 'ls "$CACHE"', "t.star": 'run("true")'})
    summary(starcheck(), "pass=1 fail=0")
    assert_eq(tree("~"), tree("{{TMPDIR}}"))

def test_a_given_number_of_jobs_is_exact():
    summary(case("""
        def row(i):
            sh('mkdir "$ROOT/only-one"; sleep 0.1; rmdir "$ROOT/only-one"')
        test_rows = each(range(4), row)
    """, "-j1"), "pass=4 fail=0")

def a_program_in_the_cache_is_not_replaced_during_a_run(link):
    files({
        "starcheck.star": """suite(build = 'cp p "$CACHE/p"; %s "$CACHE/p" "$BIN/p"')""" % link,
        "t.star": """sh('touch "$ROOT/begun"; sleep 0.5; p', stdout = getenv("WANT"))""",
    })
    write("p", "#!/bin/sh\necho first", executable = True)
    first = start("starcheck --env WANT=first")
    wait_until(lambda: exists("begun"))
    write("p", "#!/bin/sh\necho second")
    summary(starcheck("--env", "WANT=second"), "pass=1 fail=0")
    summary(first.wait(), "pass=1 fail=0")

test_a_program_in_the_cache_is_not_replaced_during_a_run = each(["ln -s", "ln"], a_program_in_the_cache_is_not_replaced_during_a_run)
