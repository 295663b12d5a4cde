def test_accepted():
    golden(run("echo one"))

test_rows = each({"good": "true", "bad\té": "false"}, run)
