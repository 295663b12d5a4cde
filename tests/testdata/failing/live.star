SERVER = ["sh", "-c", "echo starting; echo 'no config, using defaults' >&2; echo 'ready on 8080'; exec sleep 600"]

def test_other_output_comes():
    start(SERVER).wait_for("listening on {{port:number}}", timeout = 1)

def test_the_program_ends_first():
    start(["sh", "-c", "echo 'address in use' >&2; exit 3"], status = 3).wait_for("listening")

def test_the_client_fails():
    start(SERVER).wait_for("ready")
    run("false")
