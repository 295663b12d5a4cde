check_lines(run("sort", stdin = "b\na\n"), ["a", "b"])
