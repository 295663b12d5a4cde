# Paths, modes and settings that must mean the same in every case and on every machine.

load("@stdlib//files.star", "changes", "check_changes", "check_exists", "check_file", "check_missing", "check_mode", "snapshot")
load("@stdlib//git.star", "git_commit", "git_init")
load("//tests/_self.star", "case", "fails", "refuses", "starcheck", "summary", "use_go")

def names_a_directory(row):
    dir, variable = row
    real = getenv(variable)
    write(dir + "/a", "1")
    files({dir + "/b": "2"})
    mkdir(dir + "/d")
    copy(dir + "/a", dir + "/d")
    symlink(dir + "/b", dir + "/l")
    chmod(dir + "/a", 0o600)
    check_lines(sh('cd "$1"; cat a d/a l', real), "112")
    check_lines(run("cat a", cwd = dir), "1")
    assert_eq([read(dir + "/a"), abspath(dir), tree(dir)], ["1", real, tree(real)])
    check_exists(dir, dir + "/l")
    check_file(dir + "/b", "2")
    check_mode(dir + "/a", 0o600)
    assert_fails(lambda: check_missing(dir + "/a"), "/a exists")
    assert_fails(lambda: check_missing(dir + "/d/*"), "/d/a, want nothing there")
    assert_fails(lambda: check_exists(dir + "/x"), "holds a, b, d, l")
    before = snapshot(dir)
    remove(dir + "/b")
    check_changes(before, removed = ["b"])
    assert_fails(lambda: check_missing(dir + "/l"), "is a broken link")
    check_missing(dir + "/b", dir + "/*.tmp", "./" + dir)
    cd(dir + "/d")
    assert_eq(abspath(), real + "/d")

test_a_path_can_start_with = each({
    "a tilde": ("~", "HOME"),
    "a variable": ("$HOME", "HOME"),
    "a variable in braces": ("${TMPDIR}", "TMPDIR"),
    "a pattern's name": ("{{WORK}}", "WORK"),
}, names_a_directory)

def test_a_path_follows_the_cases_variables_as_a_shell_does():
    setenv("HOME", abspath("other"))
    setenv("XDG_DATA_HOME", abspath("data"))
    sh('mkdir ~ "$XDG_DATA_HOME"; touch ~/a "$XDG_DATA_HOME/b"')
    check_exists("~/a", "$HOME/a", "$XDG_DATA_HOME/b", "$PWD/data", "$BIN/starcheck", "$ROOT/go.mod")
    check_missing("{{HOME}}/a")
    refuses("files.star", 'check_missing("$XDG_CACHE_HOME/a")', "starts with $XDG_CACHE_HOME, which names no directory")

def test_a_program_can_be_named_by_such_a_path():
    write("~/bin/tool", "#!/bin/sh\necho ran\n", executable = True)
    check_lines(run(["~/bin/tool"]), "ran")

def test_other_names_are_literal():
    names = ["$HOMES", "$PATH", "$USER", "$id.tsx", "a/~", "~a"]
    for name in names + ["./~", "./$HOME"]:
        write(name, "")
    sh('for name; do test -f "$name"; done', "~", "$HOME", *names)
    assert_fails(lambda: check_missing("~"), 'for that very name, write "./~"')

def test_one_file_cannot_be_written_under_two_spellings():
    fails('files({"~/a": "1", "$HOME/a": "2"})', "names $HOME/a twice")

def test_a_round_has_its_own_home():
    def one_round():
        check_missing("~/a")
        write("~/a", "")
        sh("test -f ~/a")

    repeat(one_round, n = 2)

def test_the_git_helpers_take_such_paths():
    require("git")
    git_init("~/r")
    git_commit("Add a", {"a": "1"}, dir = "~/r")
    check_lines(sh("git -C ~/r ls-files"), "a")

def test_missing_also_means_that_no_glob_matches():
    files({"a.tmp": "", "d/e/i.log": ""})
    for pattern in ["*.tmp", "?.tmp", "**/*.log", "{a,b}.tmp", "d/e/[id].log", "*/", abspath("*.tmp")]:
        assert_fails(lambda: check_missing(pattern), "if it is a name and not a pattern")
    check_missing("*.log", "x/*", "a[", "a{", "a}*", "[]", "[!]", "a\\", "*/../x", r"d/e/\[id\].log", r"x\[/")
    write("d/e/[id].log", "")
    assert_fails(lambda: check_missing(r"d/e/\[id\].log"), "matches d/e/[id].log")

def test_a_link_out_of_the_sandbox_can_be_looked_for():
    symlink("/bin/sh", "python")
    symlink("/no/such/file", "broken")
    check_exists("python")
    assert_eq([exists("python"), exists("broken")], [True, False])
    assert_fails(lambda: check_missing("python"), "python exists")
    assert_fails(lambda: check_missing("broken"), "broken is a broken link")
    assert_fails(lambda: check_exists("broken"), "broken is a broken link")
    fails('x = exists("/bin/sh")', "outside the sandbox")

EDITS_A_COPY = """
copy(source("in"))
assert_eq(tree(), tree(source("in")))
check_lines(str(tree()), ["file a", "| old", "dir  d", "file d/b", "| old", "link latest -> a"])
assert_eq(read(source("in/d/b")), "old\\n")
sh("echo new > a; echo new > d/b; echo new > latest")
"""

def copies_under_bazel(link):
    files({"src/in/a": "old\n", "src/in/d/b": "old\n", "run/main/t.star": EDITS_A_COPY, "run/main/starcheck.star": ""})
    symlink("a", "src/in/latest")
    before = tree("src")
    sh(link, cwd = "run/main")
    summary(starcheck(cwd = "run/main", env = {"TEST_SRCDIR": abspath("run")}), "pass=1 fail=0")
    assert_eq(tree("src"), before)

test_copy_and_tree_see_through_bazels_links = each({
    "to files": 'mkdir -p in/d; for f in a d/b latest; do ln -s "$WORK/src/in/$f" in/$f; done',
    "to a directory": 'mkdir in; for f in a d latest; do ln -s "$WORK/src/in/$f" in/$f; done',
    "to the whole": 'ln -s "$WORK/src/in" in',
    "that are relative": "mkdir in; for f in a d latest; do ln -s ../../../src/in/$f in/$f; done",
}, copies_under_bazel)

def test_a_copy_has_no_link_into_the_project():
    files({"shared/a": "old", "in/b": "old"})
    for name, target in {"file": abspath("shared/a"), "dir": abspath("shared"), "near": "b", "shell": "/bin/sh"}.items():
        symlink(target, "in/" + name)
    before = [tree("shared"), tree("in")]
    case("""
        copy(source("in"))
        sh("for f in file dir/a near; do echo new > $f; done; test -L near; test -L shell")
    """)
    assert_eq([tree("shared"), tree("in")], before)
    symlink(abspath("in"), "shared/back")
    fails('copy(source("in"))', "which leads back to it")

def test_git_finds_no_repository_above_a_case():
    require("git")
    git_init("checkout")
    mkdir("checkout/tmp")
    case("""
        load("@stdlib//git.star", "git", "git_commit", "git_init")
        def finds_none(dirs):
            for dir in dirs:
                check_lines(run("git status", cwd = dir, status = 128).stderr, "not a git repository", mode = "contains")
                git("status", cwd = dir, status = 128)
        def test_alone():
            dirs = ["$WORK", "$HOME", "$TMPDIR", "$BIN", abspath()]
            finds_none(dirs)
            repeat(lambda: finds_none(dirs), n = 1)
        def test_its_own():
            git_init()
            git_commit("Add", {"d/a": ""})
            check_lines(run("git ls-files", cwd = "d"), "a")
    """, env = {"TEST_TMPDIR": abspath("checkout/tmp")})

def ignores_umask(umask):
    write("t.star", dedent("""
        load("@stdlib//files.star", "check_mode")
        write("a/b/f", "")
        write("x", "", executable = True)
        files({"c/f": ""})
        mkdir("d/e")
        symlink("x", "g/l")
        copy("a", "h/i")
        write("kept", "")
        chmod("kept", 0o600)
        write("kept", "again")
        def check():
            for path in ["a", "a/b", "x", "c", "d", "d/e", "g", "h", "h/i", "h/i/b"]:
                check_mode(path, 0o755)
            for path in ["a/b/f", "c/f", "h/i/b/f"]:
                check_mode(path, 0o644)
            check_mode("kept", 0o600)
        check()
        repeat(check, n = 1)
    """))
    summary(sh('umask "$1"; starcheck t.star', umask), "pass=1 fail=0")

test_built_ins_ignore_the_umask = each(["077", "002", "027"], ignores_umask)

def test_a_decimal_mode_is_refused():
    for mode in ["400", "444", "mode = 1777"]:
        fails('write("f", "")\nchmod("f", %s)' % mode, "mode must be octal")
    write("f", "")
    chmod("f", 0o620)  # which is 400
    check_mode("f", "620")
    chmod("f", 0o400)
    assert_fails(lambda: check_mode("f", 400), "the number 400 is decimal, so write 0o400")

def test_a_changed_mode_is_a_change():
    files({"d/key": "", "z": ""})
    symlink("z", "link")
    before = snapshot()
    sh("chmod 666 z; chmod 777 d")
    assert_eq(changes(before).modified, ["d/", "z"])

def test_a_sanitizer_gets_the_callers_options():
    require("cc")
    write("my project/a.c", "int main(int n, char **v) { int big = 2147483647; big += n; return 0; }")
    cd("my project")
    if run("cc -fsanitize=undefined a.c -o overflow", status = "any").status != 0:
        skip("cc has no sanitizers")
    write("known", "signed-integer-overflow:a.c\n")
    case('check_lines(run([source("overflow")]).stderr, "")', env = {"UBSAN_OPTIONS": "suppressions=known"})
    case('run([source("overflow")])', env = {"UBSAN_OPTIONS": "print_stacktrace=0:log_path=report"}, status = 1, allow_crash = True)
    assert_contains(read(glob("report.*")[0]), "signed integer overflow")

def test_coverage_works_after_init():
    require("go")
    set_timeout("3m")
    use_go()
    files({"go.mod": "module example.com/notes\ngo 1.26\n", "main.go": "package main\nfunc main() { println() }\n"})
    mkdir("cover")
    starcheck("init")
    starcheck(env = {"GOCOVERDIR": "cover"})
    assert_contains(run("go tool covdata percent -i=cover").stdout, "coverage: 100.0%")
