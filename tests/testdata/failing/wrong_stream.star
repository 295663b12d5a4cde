def test_stdout_of_run():
    sh("echo 'saved 3 notes' >&2", stdout = "saved {{number}} notes")

def test_stderr_of_run():
    sh("echo 'no such note'; exit 1", status = 1, stderr = "no such note")

def test_check_lines():
    check_lines(sh("echo 'warning: old format' >&2; echo 'saved 3 notes' >&2"), "saved 3 notes")

def test_an_empty_stderr():
    check_lines(sh("echo 'no such note'").stderr, "no such note")

def test_golden():
    golden(sh("echo 'saved 3 notes' >&2"), file = "_saved.txt")
