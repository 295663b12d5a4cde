load("../_self.star", "case", "fails", "starcheck", "summary")

SHELLS = ["dash", "bash"]

def hides(row):
    for shell in SHELLS:
        require(shell)
        fails("sh(%r, shell = %r)" % (row[0] + "\necho after", shell), row[1], "hint: plain sh -e")

test_a_hidden_failure_fails = each({
    "a missing stage": ("mytoool | sort", "stage `mytoool` exited with status 127"),
    "a crashed stage": ("sh -c 'kill -SEGV $$' | cat", "SIGSEGV"),
    "a negation": ("! true", "`! true` does not hold"),
    "a negated typo": ("! mytoool", "missing program"),
    "a list": ("cat nothing && echo a", "`cat nothing`, to the left of &&"),
    "an argument": ('echo "$(mytoool)"', "substitution of `mytoool`"),
}, hides)

def test_the_report_points_into_the_literal():
    fails('''
        sh("""
            echo a
            echo b | grep c | sort
        """)
    ''', "t.star:3:14: ", '{{\\| {14}\\^{6}$}}')

def test_a_failed_last_stage_does_not_hide_an_earlier_one():
    fails('sh("(exit 3) | grep x", status = 1)', "status 3, want 1")
    fails('sh("false | grep x", status = 1)', "stage `false`", "would have hidden")
    assert_eq(sh("(exit 3) | grep x", status = 3).status, 3)

def test_no_status_and_no_xfail_excuses_a_missing_program():
    fails('sh("mytoool | sort", status = "any")', "mytoool")
    fails('xfail("x")\nsh("mytoool | sort")', "mytoool")
    fails('xfail("x")\nsh("echo $(mytoool 2>/dev/null)")', "mytoool")

def test_an_update_keeps_the_expectation_of_a_broken_pipeline():
    script = 'check_lines(sh("mytoool | sort"), "a")'
    case(script, "--update", status = 1)
    assert_eq(read("t.star"), script)

def test_what_is_meant_passes_and_leaves_no_file():
    sh("yes | head -1; if false | cat; then :; fi; false | cat || true; [ -f x ] && rm x; ! false")
    sh("false | cat", strict = False)
    sh("false | cat", status = 1)
    assert_eq(glob("*") + glob("$TMPDIR/*") + glob("~/*"), [])

def test_text_that_does_not_parse_is_refused():
    fails("""sh("echo a | cat; echo 'b", status = "nonzero")""", "t.star:1:24: the shell text does not parse", "strict = False")

def test_the_build_is_strict():
    write("starcheck.star", 'suite(build = [\n    "true",\n    "true; no-cc x.c | cat",\n])')
    r = case('run("true")', status = 2)
    check_lines(r, "starcheck.star:3:12: in the build, the pipeline's stage `no-cc x.c`", mode = "contains")

def test_the_suite_chooses_the_shell():
    require("bash")
    write("starcheck.star", 'suite(shell = "bash", build = "[[ -n $BASH_VERSION ]]")')
    summary(case('sh("[[ -n $BASH_VERSION ]]")'), "pass=1 fail=0")
    fails('sh("true", shell = "bsah")', 'no program "bsah"')

def test_strictness_holds_under_confinement():
    r = case('sh("false | cat")', "--confine", status = [1, 2])
    if r.status == 2:
        skip(r.stderr)
    check_lines(r, "stage `false`", mode = "contains")

def test_a_missing_path_entry_stops_the_run():
    mkdir("target/debug")
    write("starcheck.star", 'suite(path = ["target/dbug"])')
    check_lines(case('run("sort")', status = 2).stderr, ["target/dbug", "did you mean debug"], mode = "contains")
    write("starcheck.star", 'suite(path = ["out"], build = "true")')
    check_lines(starcheck("t.star", status = 2), '"out" is no directory', mode = "contains")
    write("starcheck.star", 'suite(path = ["out"], build = "mkdir out")')
    starcheck("t.star")
