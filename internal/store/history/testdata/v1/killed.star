def test_first():
    run("true")

def test_cut_off():
    sh("kill -KILL $PPID")
