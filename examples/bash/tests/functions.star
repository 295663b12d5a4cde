require("bash")

s = start_shell("bash")
s.run('eval "$(mark init)"', stdout = "", stderr = "")
s.run("mkdir 'my notes' && cd 'my notes' && mark add notes && cd ..")

def test_init_defines_a_function():
    s.run("type -t mark", stdout = "function")

def test_go_changes_the_directory_and_sets_a_variable():
    s.run("mark go notes")
    s.run("pwd", stdout = "{{WORK}}/my notes")
    s.run('echo "$MARK"', stdout = "notes")

def test_the_alias_goes_there_too():
    s.run("mg notes")
    s.run("pwd", stdout = "{{WORK}}/my notes")

def test_an_unknown_bookmark_changes_nothing():
    s.run("mark go nowhere", status = 1, stderr = "mark: no bookmark 'nowhere'")
    s.run('pwd; echo "${MARK-unset}"', stdout = "{{WORK}}\nunset")

def test_the_function_leaves_no_variable_behind():
    s.run("set -u; mark go notes")
    s.run('echo "${dir-unset}"', stdout = "unset")
