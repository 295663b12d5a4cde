def test_a_script_polls_for_a_file():
    write("await", "#!/bin/sh\necho starting\nwhile [ ! -e ready ]; do\n    sleep 0.1\ndone\n", executable = True)
    run("./await", timeout = 1)

def test_it_polls_slowly():
    write("await", "sleep 0\nuntil [ -e ready ]; do sleep 60; done\n")
    run("bash await", timeout = 1)
