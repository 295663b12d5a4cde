# fzf is on PATH already, so there is nothing to build.
suite(
    tests = ["tests"],
    timeout = "20s",
)
