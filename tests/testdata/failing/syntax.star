def test_a():
    if True
        run("true")
