"""Helpers for the lines of a text: counts, order, and the columns of a table."""

load("_shared.star", "cut", "refuse", "name_of", "plural", "some", "text_of", "want_flag", "want_texts", "want_type")

def lines(text):
    """Returns the lines of a text, or of a result's stdout, without their line ends."""
    return _lines("lines", text)

def count_lines(text, pattern = None):
    """Returns how many lines a text or a result has, or how many of them contain a pattern.

    The pattern is as in check_lines(), and all its whitespace counts.
    """
    return len(_matching("count_lines", text, pattern))

def check_count(text, n, pattern = None):
    """Fails the case unless a text or a result has n lines, or n lines that contain a pattern."""
    if type(n) != "int" or n < 0:
        refuse("check_count", "n", "must be a whole number from 0, not %r" % (n,))
    found = _matching("check_count", text, pattern)
    if len(found) != n:
        which = "" if pattern == None else " with " + pattern
        shown = found or _matching("check_count", text, None)
        evidence = ["\nline %d: %s" % (number, cut(line)) for number, line in shown[:10]]
        more = "\nand %d more" % (len(shown) - 10) if len(shown) > 10 else ""
        fail("%s has %s%s, want %d" % (name_of(text), plural(len(found), "line"), which, n) + "".join(evidence) + more)
    if n == 0 and pattern != "...":  # check_lines() waits for what a child may still write
        whole = text_of("check_count", "text", text)
        check_lines(whole, [pattern] if pattern else "", mode = "absent" if pattern else "exact", strict = True)
    checked("check_count")

def check_sorted(text, key = None, reverse = False, unique = False):
    """Fails the case unless the lines of a text or a result, or the items of a list, are in order.

    Texts are compared by their bytes. Fewer than two lines fail too, as they show no order.

    - key: a function from a line to what is compared, such as int.
    - reverse: the greatest comes first.
    - unique: no two may be equal.
    """
    want_type("check_sorted", "text", text, ["string", "result", "list", "tuple"], "a string, a result or a list")
    want_type("check_sorted", "key", key, ["NoneType", "function", "builtin_function_or_method"], "a function")
    want_flag("check_sorted", "reverse", reverse)
    want_flag("check_sorted", "unique", unique)
    if type(text) in ["list", "tuple"]:
        name, noun, items = "the list", "item", text
    else:
        name, noun, items = name_of(text), "line", lines(text)
    if len(items) < 2:
        fail("%s has %s, and it takes 2 to show an order" % (name, plural(len(items), noun)))
    keys = [key(item) for item in items] if key else items
    for i in range(1, len(items)):
        first, second = (keys[i], keys[i - 1]) if reverse else (keys[i - 1], keys[i])
        if first > second or unique and first == second:
            problem, relation = ("has a repeat", "equals") if first == second else ("is not sorted", "belongs before")
            earlier, later = ["%s %d, %s" % (noun, j + 1, cut(repr(items[j]))) for j in [i - 1, i]]
            fail("%s %s: %s, %s %s" % (name, problem, later, relation, earlier))
    checked("check_sorted")

def table(text, sep = " ", header = None):
    """Returns the rows of a table in a text or a result, each a dict from column name to cell.

    The first line names the columns. Blank lines are passed over, and so is a rule of dashes
    under the names, and the outer bars of a table whose first line has both. Cells are trimmed,
    and quotes have no meaning. A row with too few or too many cells fails the case.

    - sep: what stands between cells. Spaces mean at least that many, or a tab; the last column then takes the rest.
    - header: the names of the columns, for a table that has none.
    """
    return _table("table", text, sep, header)[1]

def column(text, name, sep = " ", header = None):
    """Returns the cells of one column of a table, which is read as by table()."""
    want_type("column", "name", name, ["string"], "a string")
    names, rows = _table("column", text, sep, header)
    if name not in names:
        fail("%s has no column %r, only %s" % (name_of(text), name, some([repr(other) for other in names])))
    return [row[name] for row in rows]

def _lines(function, text):
    return [line.removesuffix("\r") for line in text_of(function, "text", text).splitlines()]

def _matching(function, text, pattern):
    """Returns (number, line) for the lines that contain pattern."""
    numbered = enumerate(_lines(function, text), 1)
    if pattern == None:
        return numbered
    want_type(function, "pattern", pattern, ["string"], "a string")
    if not pattern or "\n" in pattern:
        refuse(function, "pattern", "must be one line that is not empty, not %r" % pattern)

    # Mode "absent" looks past escape codes, and refuses UTF-16.
    whole, wanted = text_of(function, "text", text), ['{{"..."}}' if pattern == "..." else pattern]
    if match_lines(whole, wanted, mode = "absent", strict = True):
        return []
    if "{{" not in pattern and not re.search(r"[\x00\x08\x1b]", whole):
        return [(number, line) for number, line in numbered if pattern in line]
    distinct = set([line for _, line in numbered])
    lacks = {line: match_lines(line + "\n", wanted, mode = "absent", strict = True) for line in distinct}
    return [(number, line) for number, line in numbered if not lacks[line]]

def _table(function, text, sep, header):
    if type(sep) != "string" or not sep:
        refuse(function, "sep", "must be a string that is not empty, not %r" % (sep,))
    body = [
        (number, line.removeprefix("\ufeff"))
        for number, line in enumerate(_lines(function, text), 1)
        if line.strip() or sep.strip(" ") and sep in line
    ]
    if sep == "|" and body and re.match(r"\s*\|.*\|\s*\z", body[0][1]):
        body = [(number, line.strip().removeprefix("|").removesuffix("|")) for number, line in body]
    if header != None:
        names = want_texts(function, "header", header)
        if not names:
            refuse(function, "header", "is empty")
    elif not body:
        fail("%s is empty, want a table with a header line" % name_of(text))
    else:
        names = _cells(body[0][1], sep, 0)
        ruled = len(body) > 1 and re.match(r"[-+|:\s]*--[-+|:\s]*\z", body[1][1])
        body = body[2 if ruled else 1:]
    if len(set(names)) < len(names):
        fail("the table names a column twice: " + some([repr(name) for name in names]))
    rows = []
    for number, line in body:
        cells = _cells(line, sep, len(names))
        if len(cells) != len(names):
            got = "%s line %d has %s" % (name_of(text), number, plural(len(cells), "cell"))
            fail("%s, want %d (%s): %s" % (got, len(names), some(names), cut(line)))
        rows.append(dict(zip(names, cells)))
    return names, rows

def _cells(line, sep, columns):
    """Splits a line. columns is 0 while their number is unknown."""
    if sep.strip(" "):
        return [cell.strip() for cell in line.split(sep)]
    if columns == 1:
        return [line.strip()]
    return re.split(r"[ \t]*\t[ \t]*| {%d,}" % len(sep), line.strip(), maxsplit = max(columns - 1, 0))
