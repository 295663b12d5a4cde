"""Helpers for JSON: checks that name the path that differs, JSON Lines, and look-up by path."""

load("_shared.star", "cut", "refuse", "name_of", "plural", "some", "text_of", "want_flag", "want_type")

_engine = _stdlib_json_engine()

_NOT_JSON = struct()
_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_TOKENS = r"\A\x{feff}?(?:[][{}:, \t\r\n]|true|false|null|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|" + _STRING + ")*"
_STEP = r'\.[^][."]+|\[-?\d+\]|\[' + _STRING + r"\]"
_KINDS = {
    "NoneType": "null",
    "bool": "a boolean",
    "int": "a number",
    "float": "a number",
    "string": "a string",
    "list": "an array",
    "tuple": "an array",
    "dict": "an object",
    "struct": "an object",
    "captures": "an object",
}

def check_json(actual, expected, exact = False, at = "$", vars = {}, msg = None):
    """Fails the case unless JSON matches the expected value, and returns the captured values as attributes.

    actual is JSON text, a result for its stdout, or a decoded value. An object may have
    more keys than expected names. Arrays match item by item, at their full length. 1
    equals 1.0, but not True. A string with {{...}} in it is a pattern as in check_lines(),
    which must match the whole string, line for line. Any other string must be equal.

    - exact: objects may have no other keys, at any depth.
    - at: the path of the part to check, as for json_at().
    - vars: names for {{name}} that stand for literal text; a dict, or an earlier check's captures.
    - msg: words to put before the failure's own.
    """
    want_flag("check_json", "exact", exact)
    want_type("check_json", "vars", vars, ["dict", "struct", "captures"], "a dict or captures")
    _want_json("expected", expected)
    if _fields(expected) == {} and not exact:
        refuse("check_json", "expected", "is an empty subset, which every object matches; " +
               "name a key, or pass exact = True for an empty object")
    prefix = "" if msg == None else "%s: " % (msg,)
    got, path = _follow(_decode("check_json", actual, prefix), _steps("check_json", "at", at), prefix)

    known, captures = dict(_fields(vars)), {}
    for got, want, path in _engine.unsettled(got, expected, exact, path):
        if type(got) == "string" and type(want) == "string" and "{{" in want:
            problem = _match(got, want, known, captures)
        else:
            problem = _difference(got, want, exact, path, prefix)
        if problem:
            fail("%s%s: %s" % (prefix, _spell(path), problem))
    checked("check_json")
    return struct(**captures)

def json_at(actual, path):
    """Returns the value at a path in JSON, and fails the case if there is none.

    actual is JSON text, a result for its stdout, or a decoded value. path is written as
    failures write it, as in '$.items[0]["odd key"]', and may leave out the "$." at its start.
    A list of keys and indexes will do too. A negative index counts from the end.
    """
    return _follow(_decode("json_at", actual, ""), _steps("json_at", "path", path), "")[0]

def json_lines(text):
    """Returns the list of values in JSON Lines, given as a text or a result.

    Blank lines are passed over. A line that is not JSON fails the case, with its number.
    """
    values = []
    for i, line in enumerate(text_of("json_lines", "text", text).removeprefix("\ufeff").split("\n")):
        if line.strip():
            value = json.decode(line, default = _NOT_JSON)
            if type(value) == "struct":
                fail("%s line %d is not JSON: %s" % (name_of(text), i + 1, cut(line.strip())))
            if not _is_utf8(line):
                fail("%s line %d is not JSON: it is not UTF-8" % (name_of(text), i + 1))
            values.append(value)
    return values

def _want_json(param, value):
    if type(value) not in _KINDS:
        refuse("check_json", param, "must be a value that JSON can hold, not " + type(value))
    json.encode(value)  # refuses cycles, keys that are not strings, and the like
    foreign = _engine.foreign_type(value)
    if foreign:
        refuse("check_json", param, "must hold only values that JSON can hold, not " + foreign)

def _fields(value):
    """Returns an object as a dict, and None for any other value."""
    if type(value) in ["struct", "captures"]:
        return {name: getattr(value, name) for name in dir(value)}
    return value if type(value) == "dict" else None

def _decode(function, actual, prefix):
    if type(actual) not in ["string", "result"]:
        want_type(function, "actual", actual, _KINDS, "JSON text, a result or a decoded value")
        return json.decode(json.encode(actual))
    text = text_of(function, "actual", actual)
    value = json.decode(text, default = _NOT_JSON)
    if type(value) == "struct":
        fail("%s%s is not JSON: %s" % (prefix, name_of(actual), _fault(text)))
    if not _is_utf8(text):
        fail("%s%s is not JSON: it is not UTF-8" % (prefix, name_of(actual)))
    return value

def _is_utf8(text):
    """A regular expression, like json.decode(), reads each invalid byte as U+FFFD."""
    return len(re.findall("\ufffd", text)) == text.count("\ufffd")

def _fault(text):
    """Says what is wrong with a text that json.decode() has refused."""
    if not text.strip():
        return "it is empty"
    end = re.match(_TOKENS, text).end()
    if end < len(text):
        return "line %d has %r" % (text[:end].count("\n") + 1, cut(text[end:].partition("\n")[0]))
    if type(json.decode(text.strip().partition("\n")[0], default = _NOT_JSON)) != "struct":
        return "more follows its first value\nhint: json_lines() reads one value a line"
    return "it is cut short, or its punctuation is wrong\ntext: " + text

def _difference(got, want, exact, path, prefix):
    """Says how two values are known to differ, unless it can fail with a better report."""
    problem = "got %s, want %s" % (_show(got), _show(want))
    if _KINDS[type(got)] != _KINDS[type(want)]:
        problem += " (%s, not %s)" % (_KINDS[type(got)], _KINDS[type(want)])
        if (type(want) == "string" and type(got) in ["dict", "list"] and
            type(json.decode(want, default = None)) == type(got)):
            problem += "\nhint: expected is a value and not JSON text; pass it through json.decode()"
    elif type(got) == "dict":
        _check_keys(got, _fields(want), exact, path, prefix)
    elif type(got) == "list":
        problem = "got %s, want %d\ngot:  %s\nwant: %s" % (plural(len(got), "item"), len(want), _show(got), _show(want))
    elif type(got) == "string" and (cut(got) != got or cut(want) != want):
        assert_eq(got, want, msg = prefix + _spell(path))  # for its diff
    return problem

def _check_keys(got, want, exact, path, prefix):
    for key in want:
        if key not in got:
            fail("%s%s: is missing, want %s\n%s" % (prefix, _spell((path, key)), _show(want[key]), _keys(got, path)))
    if exact:
        for key in got:
            if key not in want:
                fail("%s%s: got %s, want no such key" % (prefix, _spell((path, key)), _show(got[key])))

def _match(got, want, known, captures):
    """Matches a string with a pattern and adds its captures, or returns what is wrong."""

    # Handing on only the names in use keeps many captures from costing their square.
    vars = {name: known[name] for name in re.findall(r"\{\{(\w+)\}\}", want) if name in known}
    lines = ['{{"%s"}}' % line if line == "..." else line for line in want.split("\n")]
    found = match_lines(got + "\n", lines, strict = True, vars = vars)
    if not found:
        where = "".join([", where %s is %s" % (name, _show(vars[name])) for name in vars])
        return "got %s, want a match of %s%s" % (_show(got), cut(want), where)
    for name, text in _fields(found).items():
        if captures.setdefault(name, text) != text:
            return "got %s as %s, want %s as captured before" % (_show(text), name, _show(captures[name]))
        known[name] = text
    return None

def _steps(function, param, path):
    want_type(function, param, path, ["string", "list", "tuple"], "a string or a list of keys and indexes")
    if type(path) != "string":
        for step in path:
            want_type(function, "each step of " + param, step, ["string", "int"], "a key or an index")
        return path
    rest = re.sub(r"\A\$(\z|[.[])", r"\1", path)
    if rest and rest[0] not in ".[":
        rest = "." + rest
    steps = re.findall(_STEP, rest)
    if "".join(steps) != rest:
        refuse(function, param, 'must be a path such as items[0].name or $["odd key"], not %r' % path)
    return [
        step[1:] if step[0] == "." else json.decode(step[1:-1]) if step[1] == '"' else int(step[1:-1])
        for step in steps
    ]

def _follow(value, steps, prefix):
    """Returns the value that steps lead to, and its path: None for the root, else (parent, step)."""
    path = None
    for step in steps:
        why = None
        if type(value) != ("list" if type(step) == "int" else "dict"):
            why = "%s is %s: %s" % (_spell(path), _KINDS[type(value)], _show(value))
        elif type(step) == "int" and (step >= len(value) or step < -len(value)):
            why = "%s has %s" % (_spell(path), plural(len(value), "item"))
        elif type(step) == "string" and step not in value:
            why = _keys(value, path)
        if why:
            fail("%s%s: is missing; %s" % (prefix, _spell((path, step)), why))
        value, path = value[step], (path, step)
    return value, path

def _spell(path):
    parts = []
    while path:
        path, step = path
        plain = type(step) == "string" and re.match(r"[\pL_][\pL\d_]*\z", step)
        parts.append("." + step if plain else "[%s]" % json.encode(step))
    return "$" + "".join(reversed(parts))

def _keys(value, path):
    return "%s has %s" % (_spell(path), "the keys " + some([_show(key) for key in value]) if value else "no keys")

def _show(value):
    return cut(json.encode(value))
