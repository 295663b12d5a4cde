"""What the helpers have in common: arguments, verdicts and wording. It is not for use by cases."""

def refuse(function, param, problem):
    """Refuses an argument of a helper, in the words of a built-in."""
    misuse("%s: %s %s" % (function, param, problem))

def want_type(function, param, value, types, wanted):
    """Refuses an argument whose type is not among types."""
    if type(value) not in types:
        refuse(function, param, "must be %s, not %s" % (wanted, type(value)))

def want_flag(function, param, value):
    """Refuses an argument that is neither True nor False."""
    want_type(function, param, value, ["bool"], "True or False")

def want_texts(function, param, value):
    """Returns a list or tuple of strings as a list, and refuses anything else."""
    want_type(function, param, value, ["list", "tuple"], "a list of strings")
    for item in value:
        if type(item) != "string":
            refuse(function, param, "must hold only strings, not %r" % (item,))
    return list(value)

def text_of(function, param, value):
    """Returns a text as it is, or a result's stdout."""
    want_type(function, param, value, ["string", "result"], "a string or a result")
    return value.stdout if type(value) == "result" else value

def name_of(value):
    """Returns what a failure calls a text or a result."""
    return "stdout" if type(value) == "result" else "text"

def cut(text):
    """Returns as much of a text as fits in a headline."""
    start = re.match(r"(?s).{0,100}", text[:404])[0]
    return text if len(start) == len(text) else start + "..."

def plural(n, noun):
    """Returns words such as "1 line" and "2 lines"."""
    return "%d %s%s" % (n, noun, "" if n == 1 else "s")

def some(items):
    """Returns the first few of a list of texts, and how many more there are."""
    more = ", and %d more" % (len(items) - 10) if len(items) > 10 else ""
    return ", ".join(items[:10]) + more

def quote(word):
    """Returns a word as a shell must be given it."""
    if re.match(r"[\w./-]+\z", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"

def case_dir():
    """Returns the directory that holds $WORK, $HOME and $TMPDIR. Each round of repeat() has its own."""
    return abspath("{{WORK}}/..")
