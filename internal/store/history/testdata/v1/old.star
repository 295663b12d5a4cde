def test_new():
    golden(b"caf\xe9\n")

def test_wrong():
    golden("wrong\n")
