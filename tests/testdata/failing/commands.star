def test_the_status_is_wrong():
    sh("echo partial; echo 'no space left' >&2; exit 3")

def test_it_crashes_after_the_right_output():
    sh("echo ok; kill -SEGV $$", status = "any")

def test_the_program_is_missing():
    run("tallly", status = "nonzero")

def test_it_times_out():
    sh("echo step1; exec sleep 600", timeout = 1)

def test_it_needs_a_shell():
    run("ls | wc -l")

def test_an_argument_is_misspelt():
    run("true", stauts = 1)

def test_a_result_is_not_a_text():
    assert_eq(run("echo a"), "a\n")
