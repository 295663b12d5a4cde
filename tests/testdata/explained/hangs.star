def test_a_pipeline_waits_for_its_first_command():
    sh("sleep 600 | cat", timeout = 1)

def test_a_pipe_is_full():
    sh("yes | sleep 600", timeout = 1)

def test_a_lock_is_held():
    sh("flock db.lock flock db.lock true", timeout = 1)

def test_a_fifo_has_no_writer():
    run("mkfifo queue")
    run("cat queue", timeout = 1)

def test_a_loop_never_ends():
    sh("while :; do :; done", timeout = 1)

def test_the_case_runs_out_of_time():
    set_timeout(1)
    run("sleep 600")

def test_input_is_left_open():
    start("cat").wait(timeout = 1)

def test_a_prompt_is_not_answered():
    start(["sh", "-c", "printf 'Sure? '; read answer"], tty = True).wait_for("done", timeout = 1)

def test_a_background_program_never_gets_there():
    start(["sh", "-c", "kill -STOP $$; touch ready"])
    set_timeout(1)
    sleep(600)
