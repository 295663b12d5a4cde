load("@stdlib//files.star", "check_mode")
load("@stdlib//json.star", "check_json")
load("_greeting.star", "check_greeting")

def test_an_earlier_command_gave_the_value():
    count = int(sh("echo 41; echo 'skipped one' >&2").stdout.strip())
    run("echo unrelated")
    assert_eq(count + 1, 43)

def test_the_variable_was_used_again():
    r = run("echo 1")
    first = int(r.stdout.strip())
    r = run("echo 2")
    assert_eq(first, 2)

def test_no_command_gave_the_value():
    run("echo unrelated")
    assert_eq(len("abc"), 4)

def test_a_loop():
    for word, length in [("one", 3), ("three", 4)]:
        r = run(["echo", word])
        run("true")
        assert_eq(len(r.stdout.strip()), length)

def test_a_loop_over_earlier_output():
    outputs = [run(["echo", word]).stdout for word in ["a-1", "b2", "c-3"]]
    [assert_true("-" in text) for text in outputs]

def test_one_of_several_commands_is_not_guessed():
    for n in [int(run(["echo", word]).stdout.strip()) for word in ["1", "2", "1"]]:
        assert_eq(n, 1)

def size_of(name):
    size = sh('wc -c < "$1"', name)
    run("ls")
    return int(size.stdout.strip())

def check_size(name, size, unit = 1):
    if size_of(name) != size * unit:
        fail("wrong size")

def test_a_helper():
    files({"a": "1", "b": "22"})
    check_size("a", 1)
    check_size("b", 1)

def test_a_loaded_helper():
    greeting = run("echo hullo").stdout.strip()
    run("true")
    check_greeting(greeting)

def test_a_library_decodes_the_output():
    r = run(["echo", '{"ok": false}'])
    run("true")
    check_json(r, {"ok": True})

def test_a_librarys_own_command_is_not_shown():
    sh("umask 022; touch key")
    check_mode("key", 0o600)

def test_a_long_value_is_cut():
    for text in ["x" * 1000]:
        assert_true(text.isdigit())

def test_a_number_keeps_its_newline():
    assert_eq(int(run("echo 1").stdout), 1)

def test_a_result_is_looked_up():
    results = {word: run(["echo", word]) for word in ["a", "bb", "c"]}
    for word in results:
        assert_eq(len(results[word].stdout), 2)

def test_a_condition_has_operands():
    least, count = 4, len(run("seq 3").stdout.splitlines())
    assert_true(count >= least)

def test_a_file_has_another_name():
    sh("mkdir cfg; touch cfg/Config.toml")
    assert_true(exists("cfg/config.ini"))

def test_a_check_in_a_closure():
    [(lambda: assert_eq(n, 1))() for n in [1, 2]]

def test_a_part_is_there_but_for_an_unusual_space():
    assert_contains(run(["echo", "total: 1\u00a0200"]).stdout, "1 200")

def test_a_part_is_not_there_at_all():
    assert_contains(run("echo total: 1 300").stdout, "1 200")
