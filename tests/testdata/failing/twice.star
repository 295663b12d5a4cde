def test_a():
    run("true")

def test_a():
    run("false")
