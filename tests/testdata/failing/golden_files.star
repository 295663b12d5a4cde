def test_a_field_deep_in_a_value():
    golden({"users": [{"name": "ann", "limits": {"max size": 10}}, {"name": "bo", "limits": {"max size": 21}}]}, file = "_users.json")

def test_a_field_deep_in_an_output():
    golden(run(["echo", '{"job": {"steps": [{"ok": true}, {"ok": false}]}}']), file = "_job.json")

def test_a_file_that_git_gave_crlf():
    golden(run("seq 2"), file = "_crlf.txt")
