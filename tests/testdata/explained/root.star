def test_a_file_is_unreadable():
    sh("echo key > secret; chmod 000 secret")
    run("cat secret", status = 1)

def test_no_permission_is_involved():
    sh("echo key > secret")
    run("cat secret", status = 1)

def test_the_fix_works():
    if run("id -u").stdout == "0\n": skip("root")
    fail("not skipped")
