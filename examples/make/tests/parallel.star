load("@stdlib//text.star", "check_count", "lines")

write("Makefile", dedent("""
    all: left right
    left right: shared
    \t@echo $@ >> log
    shared:
    \t@echo $@ >> log
"""))

def test_makes_a_shared_prerequisite_once_and_first():
    def build():
        run("make -j 2")
        log = read("log")
        check_count(log, 3)
        assert_eq(lines(log)[0], "shared")

    # Each round has its own copy of the directory, so the log starts empty.
    repeat(build, n = 10, parallel = 2)
