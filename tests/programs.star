# Real programs, tested as a user would test them.

write("fruit.txt", "pear\napple\nfig\n")

def test_sort_orders_its_input():
    check_lines(run("sort fruit.txt"), """
        apple
        fig
        pear
    """)
    check_lines(run("head -n 1", stdin = run("sort -r fruit.txt")), "pear")

def test_sort_names_a_missing_file():
    check_lines(run("sort nosuch.txt", status = 2).stderr, "sort: {{any}}")

def test_git_shows_the_commit_that_it_made():
    run("git init -q -b main")
    run("git add fruit.txt")
    made = check_lines(run("git -c user.name=tester -c user.email=tester@example.com commit -m 'Add fruit'"), """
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
