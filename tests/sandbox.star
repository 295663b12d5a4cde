load("_self.star", "fails")

def escapes(script):
    write("p/starcheck.star", "")
    write("secret.star", "X = 1")
    symlink("../secret.star", "p/link.star")
    cd("p")
    before = tree("..")
    fails("OUT = %r\n" % getenv("WORK") + script, "outside the")
    remove("t.star")
    check_lines(sh("rm -rf .starcheck"), "")
    assert_eq(tree(".."), before)

test_a_script_cannot = each({
    "write in the project": 'write(source("x"), "")',
    "write above its directory": 'write("../../x", "")',
    "write through a link": 'symlink(OUT, "l")\nwrite("l/x", "")',
    "write through a dangling link": 'symlink(OUT + "/new", "l")\nwrite("l", "")',
    "write from an archive": 'files("-- ../../x --\\n")',
    "copy through a link": 'write("a/d/x", "")\nsymlink(OUT, "b/d")\ncopy("a", "b")',
    "remove elsewhere": 'remove(OUT + "/secret.star")',
    "change a mode through a link": 'symlink(OUT + "/secret.star", "l")\nchmod("l", 0o777)',
    "read elsewhere": 'read(OUT + "/secret.star")',
    "read through a link": 'read(source("link.star"))',
    "list elsewhere": 'symlink(OUT, "l")\nx = glob("l/*")',
    "go elsewhere": "cd(OUT)",
    "load from above": 'load("../secret.star", "X")',
    "load through a link": 'load("link.star", "X")',
}, escapes)
