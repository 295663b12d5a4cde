"""Helpers for files: existence, contents, modes, and what a command changed in a directory."""

load("_shared.star", "case_dir", "refuse", "some", "want_texts", "want_type")

# A line of tree() that starts an entry, with its name, and the indented lines of the contents.
_ENTRY = r'(?m)^((dir |\w{4}) ("(?:[^"\\]|\\.)*"|.*?)(?: -> .*)?\n(?:  .*\n)*)'

def check_exists(*paths):
    """Fails the case unless there is a file or directory at each path. Links are followed."""
    for path in _paths("check_exists", paths):
        _must_exist(path)
    checked("check_exists")

def check_missing(*paths):
    """Fails the case if there is anything at one of the paths, even a broken link.

    It also fails if a path matches anything as a pattern of glob(), such as "*.tmp".
    """
    listings = {}
    for path in _paths("check_missing", paths):
        first = path.partition("/")[0]
        expands, literally = _expanded(path) != path, "; for that very name, write %r" % ("./" + path)
        if not expands and re.match(r"(\$[A-Z_]+|\$\{[A-Z_]+\}|\{\{[A-Z_]+\}\})/", path):
            refuse("check_missing", "path", "starts with %s, which names no directory here%s" % (first, literally))
        if exists(path):
            fail("%s exists, want nothing there" % path + (literally if expands and path == first else ""))
        parent, name = _split(path)
        if parent not in listings:
            listings[parent] = set(_names(parent))
        if name in listings[parent] and not (expands and path == first):
            fail("%s is a broken link, want nothing there" % path)
        found = _matches(path, first if expands else "")
        if found:
            advice = "if it is a name and not a pattern, write %r" % _literal(path)
            fail("%s matches %s, want nothing there\n%s" % (path, some(found), advice))
    checked("check_missing")

def check_file(path, expected, **options):
    """Fails the case unless a file exists and its lines match, and returns the captured values.

    expected and the options are those of check_lines().
    """
    _must_exist(_paths("check_file", [path])[0])
    msg = options.pop("msg", None)
    return check_lines(read(path), expected, msg = path if msg == None else "%s: %s" % (msg, path), **options)

def file_mode(path):
    """Returns the mode of a file or directory as an octal text, such as "644" or "1777". Links are followed."""
    _must_exist(_paths("file_mode", [path])[0])
    letters = sh('command -p ls -dlL -- "$1"', _expanded(path), env = {"CLICOLOR_FORCE": None}).stdout[1:10]
    mode = 0
    for i, letter in enumerate(letters.elems()):
        if letter not in "-ST":
            mode |= 0o400 >> i
        if letter in "sStT":
            mode |= 0o4000 >> (i // 3)
    return _octal(mode)

def check_mode(path, mode):
    """Fails the case unless a file has a mode, given as a number such as 0o600 or an octal text such as "600"."""
    _paths("check_mode", [path])
    if type(mode) == "string" and re.match(r"[0-7]{1,4}\z", mode):
        want = _octal(int(mode, 8))
    elif type(mode) == "int" and mode >= 0 and mode <= 0o7777 and (mode <= 0o777 or mode > 777):
        want = _octal(mode)  # 600, 755 and their kin fall in the gap, where only a slip would put them
    else:
        refuse("check_mode", "mode", 'must be octal, as in 0o755 or "755", not %r' % (mode,))
    got = file_mode(path)
    if got != want:
        slip = "; the number %s is decimal, so write 0o%s" % (got, got) if str(mode) == got else ""
        fail("%s has mode %s, want %s%s" % (path, got, want, slip))

def snapshot(dir = "."):
    """Returns the state of a directory, for changes() and check_changes().

    It holds names, modes, links and contents, but no times.
    """
    _must_exist(_paths("snapshot", [dir])[0])
    return struct(dir = abspath(dir), case_dir = case_dir(), entries = _entries(dir))

def changes(before):
    """Returns what has changed since a snapshot, as the sorted lists added, removed and modified.

    Paths are from the snapshot's directory. A directory that came or went is listed only if
    it is empty, and ends in "/". A change of mode counts as modified.
    """
    return _changes("changes", before)

def check_changes(before, added = [], removed = [], modified = []):
    """Fails the case unless exactly these paths have changed since a snapshot.

    Paths are as changes() gives them, in any order. With none, nothing may have changed.
    """
    got, problems = _changes("check_changes", before), []
    for how, paths in [("added", added), ("removed", removed), ("modified", modified)]:
        want, came = set(want_texts("check_changes", how, paths)), set(getattr(got, how))
        if came - want:
            problems.append("unexpectedly %s: %s" % (how, some(sorted(came - want))))
        if want - came:
            problems.append("not %s: %s" % (how, some(sorted(want - came))))
    if problems:
        fail("; ".join(problems))
    checked("check_changes")

def _paths(function, paths):
    if not paths:
        refuse(function, "paths", "must name at least one")
    for path in paths:
        want_type(function, "path", path, ["string"], "a string")
        if not path:
            refuse(function, "path", "is empty")
    return paths

def _split(path):
    parent, slash, name = path.rstrip("/").rpartition("/")
    return parent or slash or ".", name

def _names(dir):
    if not exists(dir):
        return []
    return [_split(path)[1] for path in glob(_escape(_expanded(dir)) + "/*")]

def _expanded(path):
    """Returns path with a leading ~, $HOME or the like replaced, as the built-ins do."""
    first, slash, rest = path.partition("/")
    return abspath(first) + slash + rest if first and abspath(first) != abspath("./" + first) else path

def _escape(text):
    return re.sub(r"[][*?{}\\]", r"\\\g<0>", text)

def _literal(path):
    """Returns the pattern that matches only path."""
    first, slash, rest = path.partition("/")
    return first + slash + _escape(rest) if _expanded(path) != path else _escape(path)

def _matches(path, dir):
    """Returns what path matches as a glob, if it is a valid one. It starts with dir, which is no pattern."""
    pattern = path.removeprefix(dir)
    if not re.search(r"[*?[{\\]", pattern):
        return []
    bare = re.sub(r"(?s)\[[!^]?(?:\\.|[^]\\])+\]", "?", re.sub(r"(?s)\\.", "x", pattern))
    while re.search(r"\{[^{}]*\}", bare):
        bare = re.sub(r"\{[^{}]*\}", "?", bare)
    if re.search(r"(?s)[[{}\\]|[*?].*/\.\.(/|\z)", bare) or re.search(r"\[[!^]\]", pattern):
        return []
    if not re.search(r"[*?]", bare):
        pattern = pattern.rstrip("/")
    return glob((_escape(abspath(dir)) if dir else "") + pattern)

def _must_exist(path):
    if exists(path):
        return
    parent, name = _split(path)
    while not exists(parent):
        parent, name = _split(parent)
    names = _names(parent)
    if name in names:
        fail("%s does not exist: %s is a broken link" % (path, name))
    place = "the current directory" if parent == "." else parent
    fail("%s does not exist; %s holds %s" % (path, place, some(names) or "no files"))

def _octal(mode):
    digits = "%o" % mode
    return "0" * (3 - len(digits)) + digits

def _entries(dir):
    entries, listing = {}, tree(dir)
    modes = list(reversed(listing._modes))
    for description, kind, name in re.findall(_ENTRY, str(listing)):
        if name.startswith('"'):
            name = re.sub(r"\\(?:x[0-7].|u.{4}|U.{8}|[^x])", _unescape, name[1:-1])
        entries[name + "/" if kind == "dir " else name] = (description, None if kind == "link" else modes.pop())
    return entries

def _unescape(escape):
    """Reads one of Go's escapes. Those of bytes that are not UTF-8 never come here, and stay as written."""
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if len(code) > 1 else "\a\b\f\n\r\t\v\"\\"['abfnrtv"\\'.index(code)]

def _changes(function, before):
    if not hasattr(before, "entries"):
        refuse(function, "before", "must come from snapshot(), not be a " + type(before))
    dir = before.dir
    if dir.startswith(before.case_dir + "/"):
        dir = case_dir() + dir.removeprefix(before.case_dir)  # in a round, its own copy
    old, new = before.entries, _entries(dir) if exists(dir) else {}
    return struct(
        added = _leaves([path for path in new if path not in old]),
        removed = _leaves([path for path in old if path not in new]),
        modified = sorted([path for path in new if path in old and old[path] != new[path]]),
    )

def _leaves(paths):
    parents = set([_split(path)[0] + "/" for path in paths])
    return sorted([path for path in paths if path not in parents])
