load("@stdlib//json.star", "check_json", "json_at", "json_lines")
load("//tests/_self.star", "refuses", "case", "fails")

DOC = '{"id": "a1", "ok": true, "n": 1, "items": [{"of": "a1", "odd key": null}], "note": " a\\n...\\nb"}'

def test_objects_match_as_subsets_in_texts_results_and_values():
    for actual in [DOC, "\ufeff" + DOC + "\r\n", run("cat", stdin = DOC), json.decode(DOC)]:
        check_json(actual, {"n": 1.0, "items": ({"odd key": None},)})
    check_json(DOC, json.decode(DOC), exact = True)
    check_json(DOC, struct(of = "a1"), at = "items[0]")
    check_json("{}", {}, exact = True)
    check_json("null", None)

def test_patterns_capture_and_are_reused():
    found = check_json(DOC, {"id": "{{id:word}}", "items": [{"of": "{{id}}"}], "note": " {{word}}\n...\nb"})
    assert_eq(found.id, "a1")
    check_json('["a1!"]', ["{{id}}!"], vars = found)
    check_lines("a1", "{{id}}", vars = found)
    check_json('"{{x}}"', '{{"{{"}}x}}')

test_a_mismatch_names_its_path = each({
    "a value": (DOC, {"items": [{"of": "b"}]}, '$.items[0].of: got "a1", want "b"'),
    "true is not 1": (DOC, {"ok": 1}, "$.ok: got true, want 1 (a boolean, not a number)"),
    "an odd key": (DOC, {"items": [{"odd key": 0}]}, '$.items[0]["odd key"]: got null, want 0'),
    "a missing key": ('{"a": 1}', {"b": None}, '$.b: is missing, want null\n$ has the keys "a"'),
    "a length": ("[1, 2]", [1], "$: got 2 items, want 1"),
    "whitespace": ('"a "', "a", 'got "a ", want "a"'),
    "whitespace round a pattern": ('"a "', "{{word}}", "want a match of"),
    "a newline after a pattern": ('"a\\n"', "{{word}}", "want a match of"),
    "dots": ('"a"', "...", 'got "a", want "..."'),
    "dots beside a pattern": ('"a\\nb"', "{{word}}\n...", "want a match of"),
    "part of a string": ('"a 1"', "{{number}}", "want a match of"),
    "a reused capture": ('["1", "2"]', ["{{n:number}}", "{{n}}"], '$[1]: got "2", want a match of {{any}}, where n is "1"'),
    "a second capture": ('["1", "2"]', ["{{n:number}}"] * 2, '$[1]: got "2" as n, want "1" as captured before'),
    "a long string": (["a\n" * 99 + "b"], ["a\n" * 99 + "c"], "$[0]: text differs at line 100"),
    "text as expected": ("[1]", "[1]", "pass it through json.decode()"),
    "no output": ("\n", [], "text is not JSON: it is empty"),
    "a stray byte": ('["' + "é"[:1] + '"]', ["\ufffd"], "is not JSON: it is not UTF-8"),
    "a warning": ("[]\nwarning: x", [], 'is not JSON: line 2 has "warning: x"'),
    "two values": ("[]\n[]", [], "json_lines()"),
    "half a value": ("[1,", [], "it is cut short"),
}, lambda row: assert_fails(lambda: check_json(row[0], row[1]), row[2]))

def test_exact_refuses_other_keys_at_any_depth():
    assert_fails(lambda: check_json('[{"a": 1, "b": 2}]', [{"a": 1}], exact = True, msg = "list"), "list: $[0].b: got 2, want no such key")

def test_deep_and_wide_values_are_checked():
    deep = "[" * 990 + "]" * 990
    check_json(deep, json.decode(deep))
    check_json([str(i) for i in range(2000)], ["{{n%d:number}}" % i for i in range(2000)])

def test_it_counts_as_a_check_and_fails_at_the_callers_line():
    case('load("@stdlib//json.star", "check_json")\ncheck_json("[1]", [1])')
    fails('load("@stdlib//json.star", "check_json")\ncheck_json(run("echo [1]"), [2])', "t.star:2:1: $[0]: got 1, want 2", "$ echo")

def test_values_are_looked_up_by_path():
    for path in ["items[0].of", "$.items[-1].of", '["items"][0]["of"]', ["items", 0, "of"]]:
        assert_eq(json_at(DOC, path), "a1")
    assert_eq(json_at('{"$ref": 1}', "$ref"), 1)
    assert_fails(lambda: json_at(DOC, "items[1]"), "$.items[1]: is missing; $.items has 1 item")
    assert_fails(lambda: json_at(DOC, "n.x"), "$.n.x: is missing; $.n is a number: 1")
    assert_fails(lambda: json_at(DOC, "items[0].x"), '$.items[0] has the keys "of", "odd key"')
    refuses("json.star", r'json_at({}, "items[x]")', "json_at: path must be a path such as")

def test_json_lines_names_the_bad_line():
    assert_eq(json_lines('\ufeff{"a": 1}\r\n\r\nnull'), [{"a": 1}, None])
    assert_fails(lambda: json_lines(run("cat", stdin = "1\n\noops\n")), "stdout line 3 is not JSON: oops")
    refuses("json.star", r'json_lines([])', "json_lines: text must be a string or a result, not list")

def test_what_cannot_be_checked_is_refused():
    refuses("json.star", 'check_json("{}", {})', "expected is an empty subset")
    refuses("json.star", 'check_json("[]", set([1]))', "that JSON can hold, not set")
    refuses("json.star", "check_json(len, 1)", "actual must be JSON text")
