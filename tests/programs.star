# Real programs, tested as a user would test them.

load("@stdlib//cli.star", "check_conventions", "check_help", "check_no_color", "check_usage_error")
load("@stdlib//git.star", "git_init")

write("fruit.txt", "pear\napple\nfig\n")

def test_sort_orders_its_input():
    check_lines(run("sort fruit.txt"), """
        apple
        fig
        pear
    """)
    check_lines(run("head -n 1", stdin = run("sort -r fruit.txt")), "pear")

def test_sort_names_a_missing_file():
    check_usage_error("sort nosuch.txt", says = "sort: {{any}}", status = 2)

def test_git_shows_the_commit_that_it_made():
    git_init()
    run("git add fruit.txt")
    made = check_lines(run("git commit -m 'Add fruit'"), """
        [main (root-commit) {{id:hex}}] Add fruit
        1 file changed, 3 insertions(+)
        ...
    """)
    check_lines(run("git log --oneline"), "{{id}} Add fruit", vars = made)
    check_lines(run("git status --short"), "")

def test_a_built_program_is_on_the_path():
    check_lines(run("tally --sum fruit.txt"), """
        fruit.txt: 3 lines in {{duration}}
        total: 1 files
    """)

def test_a_built_program_matches_its_golden_file():
    golden(run("tally --sum fruit.txt nosuch", status = 1, merge = True), scrub = {"in {{duration}}": "in <time>"})

def test_starcheck_keeps_the_conventions():
    check_conventions("starcheck", version = "starcheck {{any}}")
    check_help("starcheck", flags = ["-h", "help"], mentions = ["--update", "repeat"])
    write("t.star", "assert_eq(1, 2)")
    check_no_color("starcheck t.star", status = 1)
