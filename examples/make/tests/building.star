load("@stdlib//fake.star", "check_calls", "fake", "reply")
load("@stdlib//files.star", "check_changes", "check_file", "snapshot")

files({
    "Makefile": """
        site/index.txt: head.txt body.txt
        \tmkdir -p site
        \tcat head.txt body.txt > $@
    """,
    "head.txt": "Title\n",
    "body.txt": "First draft\n",
})

def test_builds_the_first_target():
    golden(run("make"))
    golden(tree("site"), name = "site")

def test_a_dry_run_changes_nothing():
    before = snapshot()
    check_lines(run("make -n"), """
        mkdir -p site
        cat head.txt body.txt > site/index.txt
    """)
    check_changes(before)

def test_rebuilds_only_when_a_source_is_newer():
    run("make")
    check_lines(run("make"), "is up to date", mode = "contains")

    # Some makes compare whole seconds, so age the target.
    run("touch -t 200001010000 site/index.txt")
    write("body.txt", "Second draft\n")
    run("make")
    check_file("site/index.txt", ["Title", "Second draft"])

def test_knows_how_to_compile_c():
    cc = fake("fake-cc", reply())
    write("main.c", "")
    run("make CC=fake-cc CFLAGS=-O1 main.o")
    check_calls(cc, [["-O1", "-c", "..."]])
