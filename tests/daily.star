# init, --watch, doc and completion.

load("_self.star", "left_nothing", "starcheck", "summary", "use_go")

ODD = "it's \"a\" $(b) é"

PROJECTS = {
    "go in cmd": ("go", "notes", {
        "go.mod": "module example.com/notes/v2\r\n",
        "cmd/aaa/main.go": "package main\nfunc main() {}",
        "cmd/notes/main.go": 'package main\nimport "fmt"\nfunc main() { fmt.Println("it ran") }',
    }),
    "go at the root": ("go", "notes", {
        "go.mod": "module example.com/notes",
        "main.go": 'package main\nimport "fmt"\nfunc main() { fmt.Println("it ran") }',
    }),
    "rust": ("cargo", "notes", {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"',
        "crates/n/Cargo.toml": '[package]\nname = "notes"\nversion = "0.1.0"\nedition = "2021"',
        "crates/n/src/main.rs": 'fn main() { println!("it ran"); }',
    }),
    "node": ("node", "notes", {
        "package.json": '\ufeff{"name": "@me/notes", "bin": "./cli.js"}',
        "cli.js": 'console.log("it ran")',
    }),
    "node with odd names": ("node", ODD, {
        "package.json": json.encode({"bin": {ODD: ODD + ".js"}}),
        ODD + ".js": 'console.log("it ran")',
    }),
    "python script": ("python3", "notes", {
        "pyproject.toml": '[project]\nname = "notes"\n[project.scripts]\nnotes = "notes.cli:main"',
        "src/notes/cli.py": 'import sys\ndef main(): print("it ran" if sys.argv[1:] == ["--help"] else sys.argv)',
    }),
    "python module": ("python3", "notes", {"notes/__main__.py": 'print("it ran")'}),
}

def use_rust():
    """Undoes the fresh $HOME for rustup, whose directory is usually beside cargo's."""
    cargo = sh("command -v cargo").stdout.strip()
    if cargo.endswith("/.cargo/bin/cargo"):
        setenv("RUSTUP_HOME", cargo.removesuffix(".cargo/bin/cargo") + ".rustup")
    if run("cargo --version", status = "any").status != 0:
        skip("cargo does not run under a fresh $HOME")

def runs_the_program(row):
    tool, program, sources = row
    require(tool)
    use_go()
    if tool == "cargo":
        use_rust()
    files({"my project/" + name: text for name, text in sources.items()})
    cd("my project")
    assert_contains(starcheck("init").stdout, " program " + program + "\n")
    assert_true(not re.search("[\"' ]/(tmp|home|root|usr|Users)", read("starcheck.star")), msg = "an absolute path")
    r = starcheck("-v")
    assert_contains(r.stdout, "it ran")
    summary(r, "pass=1 fail=0")

test_init_writes_a_case_that_runs_the_program = each(PROJECTS, runs_the_program)

def test_the_first_case_fails_when_the_program_crashes():
    require("python3")
    write("notes/__main__.py", "import no_such_module")
    starcheck("init")
    summary(starcheck(status = 1), "pass=0 fail=1")

def test_init_without_a_program_overwrites_nothing():
    write("tests/first.star", 'run("true")')
    check_lines(starcheck("init"), ["found no program", "wrote tests/first2.star", "Next:"], mode = "contains")
    assert_eq(read("tests/first.star"), 'run("true")')
    summary(starcheck(), "pass=2 fail=0")
    write("starcheck.star", "suite()")
    assert_contains(starcheck("init", status = 2).stderr, "nothing was written")
    assert_eq(read("starcheck.star"), "suite()")

def test_init_lists_cram_files_and_only_offers_markdown():
    files({
        "spec [1]/a.t": "  $ echo a\n  a\n",
        "t/cram.t": "  $ true\n",
        "t/perl.t": "use Test::More;\nprint <<END;\n  $ false\nEND\n",
        "node_modules/x/a.t": "  $ false\n",
        "README.md": "```console\n$ false\n```\n",
        "NEWS.md": "```sh\nfalse\n```\n",
    })
    check_lines(starcheck("init"), ["found 2 cram files", "found 1 markdown file"], mode = "contains")
    assert_contains(read("starcheck.star"), '    # markdown = [\n    #     "README.md",\n    # ],\n')
    summary(starcheck(), "pass=3 fail=0")

def test_init_lists_testscript_files_and_builds_their_program():
    require("go")
    use_go()
    files({
        "go.mod": "module example.com/m\n",
        "tools/hi/main.go": 'package main\n\nfunc main() { println("hi") }\n',
        "tools/hi/testdata/script/a.txt": "hi\nstderr hi\n",
        "tools/hi/testdata/b.txtar": "exec hi\n",
        "tools/hi/testdata/data.txtar": "An archive of data.\n-- a --\nexec false\n",
        "tools/hi/testdata/notes.txt": "exec is a word\n",
    })
    assert_contains(starcheck("init").stdout, "found 2 testscript files")
    summary(starcheck(), "pass=3 fail=0")

def test_init_names_the_line_of_a_broken_manifest():
    write("Cargo.toml", "[package]\nname = \n")
    assert_contains(starcheck("init", status = 2).stderr, "Cargo.toml:2: ")
    assert_eq(glob("*"), ["Cargo.toml"])

def settled(p, text):
    p.wait_for(text, timeout = "30s")
    p.wait_for("waiting for changes", timeout = "30s")

def interrupt(p):
    p.signal("SIGINT")
    return p.wait(status = 130).stdout

def test_watch_survives_mistakes_and_ends_at_an_interrupt():
    files({"starcheck.star": 'suite(build = "sh build.sh")', "build.sh": "", "a.star": 'run("true")'})
    p = start("starcheck --watch", merge = True)
    settled(p, "SUMMARY pass=1")
    for path, text, outcome in [
        ("a.star", "run(", "SUMMARY pass=0 fail=1"),
        ("starcheck.star", "suite(", "starcheck.star:1"),
        ("starcheck.star", 'suite(build = "sh build.sh")', "SUMMARY pass=0 fail=1"),
        ("build.sh", "exit 1", "not_run=1"),
        ("build.sh", "", "SUMMARY pass=0 fail=1"),
        ("new/dir/b.star", 'run("true")', "SUMMARY pass=1 fail=1"),
    ]:
        write(path, text)
        settled(p, outcome)
    interrupt(p)
    left_nothing()

def test_watch_starts_failed_cases_first_without_history():
    write("t.star", dedent("""
        def note(name):
            sh('echo "$1" >> "$ROOT/order.log"; test "$1" != c', name)
        def test_a():
            note("a")
        test_rows = each(["b", "c"], note)
    """))
    p = start("starcheck --watch --no-history -j 1", merge = True)
    settled(p, "SUMMARY pass=2 fail=1")
    write("main.c", "")
    settled(p, "SUMMARY pass=2 fail=1")
    interrupt(p)
    assert_eq("".join(read("order.log").split()), "abccba")

def test_watch_keeps_an_edit_made_during_a_run():
    write("a.star", 'sh("touch $ROOT/begun")\nwait_until(lambda: exists(source("main.c")))')
    p = start("starcheck --watch", merge = True)
    wait_until(lambda: exists("begun"))
    write("main.c", "")
    p.wait_for("changed: main.c")
    settled(p, "SUMMARY pass=1")
    interrupt(p)

def test_watch_does_not_set_itself_off():
    files({
        "starcheck.star": 'suite(build = "mkdir -p target; echo $$ > target/a.rs; echo $$ > app; echo $$ > stamp.h; echo built >> builds")',
        "a.star": """
            check_lines(sh('echo $$ > "$ROOT/result.$$"; echo new'), "old")
            golden("value")
        """,
    })
    write("testdata/out.txt", "")
    p = start(["sh", "-c", "exec starcheck --watch --update --junit testdata/junit.xml > testdata/out.txt 2>&1"])
    for runs in [1, 2]:
        wait_until(lambda: read("testdata/out.txt").count("waiting for changes") == runs, timeout = "30s")
        sleep(0.4)
        assert_eq(read("builds"), "built\n" * runs)
        if runs == 1:
            write("main.c", "")
    interrupt(p)
    assert_contains(read("a.star"), '"new")')

def test_watch_refuses_a_path_that_is_not_there():
    assert_contains(starcheck("--watch", "nope.star", status = 2).stderr, "no such file")

test_doc_explains = each({
    "a built-in": ("check_lines", "check_lines(actual, expected"),
    "the configuration": ("suite", "- pass_env: "),
    "a module": ("re", "re.sub("),
    "a method": ("wait_for", "p.wait_for(pattern"),
    "a file": ("json.star", "check_json("),
    "a helper": ("check_json", 'load("@stdlib//json.star", "check_json")'),
}, lambda row: assert_contains(starcheck("doc", row[0]).stdout, row[1]))

def test_doc_suggests_a_near_name():
    assert_contains(starcheck("doc", "check_line", status = 2).stderr, "did you mean check_lines?")

def test_doc_reads_the_projects_own_helpers():
    write("stdlib/mine.star", 'def greet(who = "you"):\n    """Says hello. Loudly."""')
    check_lines(starcheck("doc"), ["mine.star", "greet{{ +}}Says hello"], mode = "ordered")
    write("stdlib/broken.star", "def (")
    assert_contains(starcheck("doc", "greet").stdout, 'greet(who="you")')
    assert_contains(starcheck("doc", "broken.star", status = 2).stderr, "stdlib/broken.star:1:")

def two_files():
    files({"tests/a.star": "def test_one(): pass\ndef test_two(): pass", "tests/b.star": ""})
    write("starcheck.star", 'suite(build = "touch built")')

def completes(row):
    two_files()
    assert_eq(starcheck("__complete", *row[0]).stdout.splitlines()[:-1], row[1])
    assert_true(not exists("built"))

test_completion_offers = each({
    "files": (["tests/"], ["tests/a.star", "tests/b.star"]),
    "a file's cases": (["list", "tests/a"], ["tests/a.star", "tests/a.star::test_one", "tests/a.star::test_two"]),
    "an id as typed": (["shell", "./tests/a.star::test_t"], ["./tests/a.star::test_two"]),
    "verdicts": (["classify", ""], ["success", "failed"]),
    "ids to classify": (["classify", "success", "tests/b"], ["tests/b.star"]),
    "names": (["doc", "check_li"], ["check_lines"]),
    "formats": (["--format", ""], ["text", "json", "tap"]),
    "colours": (["list", "--color", "a"], ["auto", "always"]),
}, completes)

def test_fish_completes_an_id():
    require("fish")
    two_files()
    r = run(["fish", "--no-config", "-c", "starcheck completion fish | source; complete -C 'starcheck tests/a.star::test_o'"])
    check_lines(r, "tests/a.star::test_one")

def parses(shell):
    require(shell)
    run([shell, "-n"], stdin = starcheck("completion", shell))

test_the_completion_script_parses = each(["bash", "zsh"], parses)

def test_completion_refuses_an_unknown_shell():
    assert_contains(starcheck("completion", "csh", status = 2).stderr, "bash, zsh or fish")

def test_help_lists_the_daily_commands_first_and_other_tools_last():
    check_lines(starcheck("--help"), """
        Writing cases:
          init{{.*}}
        Keeping them sound:
          audit{{.*}}
        Earlier runs:
        About starcheck:
          help{{.*}}
        In place of other tools:
          cram{{.*}}
        Flags:
    """, mode = "ordered")

def test_every_help_has_one_form():
    top = starcheck("--help").stdout
    check_lines(top, ["--shuffle[=SEED]  ", "(default: auto)"], mode = "contains")
    commands = re.findall(r"(?m)^  ([a-z]+)  ", top)
    assert_contains(commands, "littlecheck")
    for text in [top] + [starcheck(command, "--help").stdout for command in commands]:
        check_lines(text, ["Usage:", "Flags:", "  -h, --help{{ +}}print this help"], mode = "ordered")
        check_lines(text, [r"{{\(default[^:]}}", "[flags]", "{{.{111}}}"], mode = "absent")
