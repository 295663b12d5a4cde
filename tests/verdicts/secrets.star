# Masking hides passwords, and never changes which case is meant.

load("../_self.star", "case", "starcheck", "summary")

def test_a_name_that_the_script_spells_out_is_no_secret():
    env = {"POSTGRES_PASSWORD": "postgres"}
    r = case('test_db = each(["postgres", "mysql"], lambda db: golden(db))', env = env, status = 1)
    check_lines(r, "rerun:  starcheck t.star::test_db/postgres -v", mode = "contains")
    starcheck("classify", "success", env = env)
    assert_eq(read("testdata/golden/t/test_db/postgres.golden"), "postgres")

TOKENS = {"A_TOKEN": "first-hidden", "B_TOKEN": "second-hidden"}

def rows_named_after_secrets():
    write("starcheck.star", 'suite(pass_env = ["A_TOKEN", "B_TOKEN"])')
    script = 'test_a = each([getenv("A_TOKEN", "a"), getenv("B_TOKEN", "b")], lambda t: assert_true(t[0] in "sb"))'
    r = case(script, env = TOKENS, status = 1)
    summary(r, "pass=1 fail=1")
    return r

def test_a_row_named_after_a_secret_can_be_run_again():
    r = rows_named_after_secrets()
    id = check_lines(r, "rerun:  starcheck '{{id:.+}}' -v", mode = "contains").id
    assert_eq(id, "t.star::test_a/***A_TOKEN***")
    for selection in [id, "t.star::test_a/first-hidden", "--failed", "--failed"]:
        again = starcheck(selection, env = TOKENS, status = 1)
        summary(again, "pass=0 fail=1")
        check_lines(again, "hidden", mode = "absent")
    run("grep -r hidden .", status = 1)

def test_without_its_secret_a_failed_row_brings_back_its_whole_table():
    rows_named_after_secrets()
    summary(starcheck("--failed", status = 1), "pass=1 fail=1")
    summary(starcheck("--failed", status = 1), "pass=0 fail=1")

def never_shown(row):
    url, printed, shown = row
    write("starcheck.star", 'suite(pass_env = ["DATABASE_URL", "SHOWN"])')
    env = {"DATABASE_URL": url, "SHOWN": printed}
    r = case('golden(sh("echo \\"$SHOWN\\""))', "--update", "--junit", "out.xml", env = env, status = 1)
    check_lines(r, [shown, "holds the value of $DATABASE_URL"], mode = "contains")
    run(["grep", "-rF", printed, "."], status = 1)

test_the_password_of_a_url_is_a_secret = each({
    "in its URL": ("pg://me:long-enough@db/x", "pg://me:long-enough@db/x", "pg://me:***@db/x"),
    "decoded": ("pg://me:long%40enough@db/x", "got long@enough", "got ***"),
    "short": ("pg://me:pw@db/x", "as me:pw@db", "as me:***@db"),
}, never_shown)

def test_a_short_password_means_nothing_outside_its_place():
    env = {"DATABASE_URL": "pg://me:pw@db/x"}
    summary(case('golden("me and pw")', "--update", env = env), "pass=1 fail=0")

def encoded(row):
    write("starcheck.star", 'suite(pass_env = ["A_TOKEN"])')
    r = case(row[0], "--update", env = TOKENS, status = 1)
    check_lines(r, "holds the value of $A_TOKEN", mode = "contains")
    check_lines(r, row[1], mode = "absent")
    run(["grep", "-r", row[1], "."], status = 1)

test_an_encoded_secret_is_neither_shown_nor_stored = each({
    "base64": ("""golden(sh('printf "me:%s" "$A_TOKEN" | base64'))""", "Zmlyc3QtaGlk"),
    "in a tree": ("""write("f", "\\x00" * 26 + getenv("A_TOKEN"))\ngolden(tree())""", "68696464656e"),
}, encoded)

def a_broken_secret_is_neither_shown_nor_stored(script):
    write("t.star", script)
    for args in [[], ["--update"]]:
        r = starcheck("t.star", "--env", "MY_TOKEN=hunter2" + "hunter3xyz", status = [1, 2], merge = True, *args)
        check_lines(r, ["***", "fail="], mode = "contains")
        check_lines(r, ["hunter2", "3xyz"], mode = "absent")
    sh("! grep -r 3xyz .")

_WRAPPED = """p = start(["sh", "-c", 'printf "%070d%s\\\\ndone\\\\n" 0 $MY_TOKEN; sleep 60'], tty = True)\np.wait_screen("done")\n"""
_COLOURED = """r = sh('echo $MY_TOKEN | sed "s/2h/$1&$1/"', "\\x1b[1m")\n"""

test_a_broken_secret_is_neither_shown_nor_stored = each({
    "wrapped, in a golden file": _WRAPPED + "golden(p.screen())",
    "wrapped, in a literal": _WRAPPED + 'check_lines(p.screen(), "x")',
    "wrapped, on a screen": _WRAPPED + 'p.wait_screen("x y", timeout = 0.1)',
    "coloured, in a golden file": _COLOURED + "golden(r)",
    "coloured, in a literal": _COLOURED + 'check_lines(r, "x")',
}, a_broken_secret_is_neither_shown_nor_stored)
