def order(price = 250, **more):
    return {"id": 7, "lines": [{"sku": "A-1", "price": 100}, dict(sku = "B-2", price = price, **more)]}

def test_a_field_differs():
    assert_eq(order(price = "250"), order())

def test_a_key_is_missing():
    assert_eq(order(), order(**{"gift wrap": True}))

def test_several_things_differ():
    assert_eq(order(price = 205, note = None), order())

def test_a_field_of_a_struct_differs():
    assert_eq(struct(size = (80, 24)), struct(size = (80, 25)))

def test_an_item_is_missing():
    assert_eq({"tags": ["alpha", "beta", "delta", "epsilon", "zeta"]}, {"tags": ["alpha", "beta", "gamma", "delta", "epsilon", "zeta"]})

def test_json_texts_differ():
    assert_eq(run(["echo", json.encode(order(price = None))]).stdout, json.encode(order()) + "\n")

def test_json_is_only_written_differently():
    assert_eq('{"a":1,"b":2}', '{"b": 2, "a": 1}')

def test_short_flat_values_need_no_path():
    assert_eq([1, 2], [1, 3])

def test_only_indentation_differs():
    assert_eq("a:\n  b: 1\n", "a:\n    b: 1\n")

def test_only_indentation_differs_under_strict():
    check_lines("a:\n\tb: 1\n", ["a:", "  b: 1"], strict = True)

def test_more_than_indentation_differs():
    assert_eq("a: \n  b: 1\n", "a:\n    b: 1\n")
