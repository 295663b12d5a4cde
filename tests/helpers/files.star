load("@stdlib//files.star", "changes", "check_changes", "check_exists", "check_file", "check_missing", "check_mode", "file_mode", "snapshot")
load("//tests/_self.star", "refuses")

files({"a.txt": "id 7\n", "d [1]/b": "b\n"})

def test_existence_is_checked():
    check_exists("a.txt", "d [1]", abspath("d [1]/b"))
    assert_fails(lambda: check_exists("d [1]/x/y"), "d [1]/x/y does not exist; d [1] holds b")
    assert_fails(lambda: check_exists("a.txt/x"), "a.txt holds no files")
    refuses("files.star", r'check_exists()', "check_exists: paths must name at least one")
    refuses("files.star", r'check_exists(["a.txt"])', "check_exists: path must be a string, not list")

def test_absence_is_checked():
    check_missing("x", "x/y", "a.txt/x", abspath("d [1]/x"), getenv("HOME") + "/.x")
    assert_fails(lambda: check_missing("x", "a.txt"), "a.txt exists, want nothing there")

def test_a_broken_link_is_neither_there_nor_missing():
    symlink("nowhere", "d [1]/link")
    for path in ["d [1]/link", abspath("d [1]/link")]:
        assert_fails(lambda: check_exists(path), "link is a broken link")
        assert_fails(lambda: check_missing(path), "link is a broken link")

def test_contents_are_checked():
    assert_eq(check_file("a.txt", "id {{n:number}}").n, "7")
    check_file("a.txt", "error", mode = "absent")
    assert_fails(lambda: check_file("a.txt", "id 8"), "a.txt: text line 1 does not match")
    assert_fails(lambda: check_file("b.txt", ""), "b.txt does not exist; the current directory holds a.txt, d [1]")

def test_modes_are_read_and_checked():
    write("-f", "")
    for mode in ["000", "640", "4755", "4644"]:
        chmod("-f", mode)
        assert_eq(file_mode("-f"), mode)
    chmod("d [1]", "1777")
    check_mode("d [1]", 0o1777)
    check_mode("a.txt", "0644")
    assert_fails(lambda: check_mode("a.txt", 0o600), "a.txt has mode 644, want 600")
    refuses("files.star", r'check_mode("a.txt", 644)', "check_mode: mode must be octal")
    assert_fails(lambda: file_mode("x"), "x does not exist")

def test_changes_are_listed():
    symlink("a.txt", "link")
    write("tool", "")
    before = snapshot()
    check_changes(before)
    sh("echo >> a.txt; chmod +x tool; ln -sf tool link; rm -r d*; mkdir -p e/empty; touch e/f 'x -> y' \"$1\"", "new\n\x01é😀\\")
    assert_eq(changes(before), struct(added = ["e/empty/", "e/f", "new\n\x01é😀\\", "x -> y"], removed = ["d [1]/b"], modified = ["a.txt", "link", "tool"]))
    refuses("files.star", r'changes(tree())', "changes: before must come from snapshot(), not be a tree")

def test_changes_are_checked():
    before = snapshot("d [1]")
    cd("d [1]")
    write("c", "")
    check_changes(before, added = ["c"])
    assert_fails(lambda: check_changes(before, removed = ["b"]), "unexpectedly added: c; not removed: b")
    refuses("files.star", r'check_changes(snapshot(), added = "c")', "check_changes: added must be a list of strings, not string")
    assert_fails(lambda: snapshot("x"), "x does not exist")

def test_a_round_compares_its_own_copy():
    before = snapshot()

    def touches():
        run("touch new")
        check_changes(before, added = ["new"])

    repeat(touches, n = 2)
