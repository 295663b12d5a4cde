"""Stand-in programs on PATH, with scripted replies and calls that can be checked."""

load("_shared.star", "case_dir", "refuse", "plural", "quote", "text_of", "want_flag", "want_texts", "want_type")

_engine = _stdlib_fake_engine()

# The stand-in's start. Its state is a directory of numbered files. A round of repeat()
# has a copy of that directory, which the stand-in finds through $WORK.
_PRELUDE = r"""
state=${WORK%/*}$place
[ -d "$state" ] || state=$origin

# Creates the first free file of $1.1, $1.2 and on, and sets n to its number.
# Under set -C only one of the callers that race for a file gets it.
set -C
claim() {
    n=0
    for stride in 4096 512 64 8; do
        while [ -e "$1.$((n + stride))" ]; do n=$((n + stride)); done
    done
    until n=$((n + 1)); true 2>/dev/null >"$1.$n"; do
        [ -e "$1.$n" ] || { printf 'fake: cannot write %s\n' "$1.$n" >&2; exit 125; }
    done
}

record() {
    claim "$1"
    file=$1.$n
    shift
    printf '%s\000' "$state" "$PWD" "$#" "$@" >>"$file"
}

answer() {
    [ -z "$keep_stdin" ] || command -p cat >"$file.stdin"
    [ ! -s "$state/stdout.$1" ] || command -p cat "$state/stdout.$1"
    [ ! -s "$state/stderr.$1" ] || command -p cat "$state/stderr.$1" >&2
    exit "$2"
}

record "$state/call" "$@"
"""

# Unscripted calls go to the directory of the case, which outlives its rounds.
_UNSCRIPTED = r"""
record "$origin/unscripted" "$@"
printf 'fake %s: no reply is scripted for the arguments: %s\n' "$name" "$*" >&2
exit 125
"""

def reply(args = None, stdout = "", stderr = "", status = 0, times = None):
    """Returns one scripted reply, for fake().

    - args: the arguments that it answers, word for word. A last "..." stands for any more, and None for any at all.
    - stdout, stderr: what the stand-in prints, as it is.
    - status: what it exits with.
    - times: how many calls it answers before the next reply takes over. None is no limit.
    """
    args = ["..."] if args == None else want_texts("reply", "args", args)
    if any(["\x00" in arg for arg in args]):
        refuse("reply", "args", "holds a NUL byte, which no argument can")
    if type(status) != "int" or status < 0 or status > 255:
        refuse("reply", "status", "must be a number from 0 to 255, not %r" % (status,))
    if times != None and (type(times) != "int" or times < 1):
        refuse("reply", "times", "must be a number from 1, or None, not %r" % (times,))
    stdout, stderr = _output("stdout", stdout), _output("stderr", stderr)
    return struct(args = tuple(args), stdout = stdout, stderr = stderr, status = status, times = times)

def fake(name, *replies, stdin = False):
    """Puts a stand-in program first on the case's PATH, and returns it for calls() and check_calls().

    Each call gets the first reply() that fits its arguments and is not used up. A call that
    gets none exits with 125 and fails the case at its end, even if the caller ignores that.
    So a stand-in without replies must never be called. A shell does not look on PATH for its
    own commands, such as `kill` and `test`.

    - stdin: read each call's input to its end, and record it.
    """
    if type(name) != "string" or name in ["", ".", ".."] or "/" in name:
        refuse("fake", "name", "must be a program's name without a directory, not %r" % (name,))
    want_flag("fake", "stdin", stdin)
    _want_reachable(replies)
    place = _free_place()
    origin = case_dir() + place
    settings = {"name": name, "place": place, "origin": origin, "keep_stdin": "yes" if stdin else ""}
    script = ["#!/bin/sh"] + ["%s=%s" % (key, quote(text)) for key, text in settings.items()] + [_PRELUDE]
    for i, one in enumerate(replies):
        for stream in ["stdout", "stderr"]:
            if getattr(one, stream):
                write("%s/%s.%d" % (origin, stream, i), getattr(one, stream))
        script.append(_branch(i, one))
    write(origin + "/bin/" + name, "\n".join(script) + _UNSCRIPTED, executable = True)
    setenv("PATH", ":".join([dir for dir in [origin + "/bin", getenv("PATH")] if dir]))
    stand_in = struct(name = name, place = place, origin = origin, replies = replies, stdin = stdin)
    _engine.check_last(lambda is_last: _no_unscripted_call(stand_in, is_last))
    return stand_in

def calls(stand_in):
    """Returns the calls of a stand-in so far, oldest first, each with args, cwd and stdin.

    stdin is None unless fake() was asked to record it. In a round of repeat(), the calls
    are those from before the rounds and the round's own.
    """
    return _calls("calls", stand_in)

def check_calls(stand_in, expected):
    """Fails the case unless a stand-in's calls had exactly these lists of arguments, in order.

    A last "..." in a list stands for any more arguments. [] says that it was never called.
    """
    got = [call.args for call in _calls("check_calls", stand_in)]
    want_type("check_calls", "expected", expected, ["list", "tuple"], "a list with a list of arguments for each call")
    want = [want_texts("check_calls", "each call in expected", args) for args in expected]
    name = stand_in.name
    for i in range(max(len(got), len(want))):
        if i >= len(got) or i >= len(want) or not _fits(got[i], want[i]):
            nearby = range(max(i - 5, 0), min(i + 5, len(got)))
            fail("call %d of %s: got %s, want %s\n%s was called %s%s" % (
                i + 1,
                name,
                _command(name, got[i]) if i < len(got) else "none",
                _command(name, want[i]) if i < len(want) else "none",
                name,
                plural(len(got), "time"),
                "".join(["\ncall %d: %s" % (j + 1, _command(name, got[j])) for j in nearby]),
            ))
    checked("check_calls")

def _output(param, value):
    return value if type(value) == "bytes" else text_of("reply", param, value)

def _want_reachable(replies):
    unlimited = {}
    for i, one in enumerate(replies, 1):
        if not hasattr(one, "times"):
            refuse("fake", "replies", "must each come from reply(), not be a " + type(one))
        words, _ = _words(one.args)
        for args in [one.args] + [words[:n] + ("...",) for n in range(len(words) + 1)]:
            if args in unlimited:
                refuse("fake", "reply %d" % i, "can never be given, as reply %d answers all its calls; " %
                       unlimited[args] + "give that one times = 1, or put it later")
        if one.times == None:
            unlimited[one.args] = i

def _words(args):
    """Returns the arguments that must be there, and whether more may follow."""
    if "..." in args[:-1]:
        misuse('"..." stands for more arguments only at the end of a list, not in %r' % (list(args),))
    return (args[:-1], True) if args and args[-1] == "..." else (args, False)

def _fits(got, want):
    words, more = _words(want)
    return (got[:len(words)] if more else got) == words

def _branch(i, one):
    words, more = _words(one.args)
    tests = ["[ $# %s %d ]" % ("-ge" if more else "-eq", len(words))]
    tests += ['[ "${%d}" = %s ]' % (n, quote(word)) for n, word in enumerate(words, 1)]
    if one.times:
        tests.append('claim "$state/used.%d" && [ "$n" -le %d ]' % (i, one.times))
    return " && ".join(tests + ["answer %d %d" % (i, one.status)])

def _free_place():
    """Returns a new directory's path from case_dir(), outside $WORK."""
    fakes, n = abspath("{{TMPDIR}}/.fakes/" + case_dir().rpartition("/")[2]), 1  # apart from those of fixtures
    while exists("%s/%d" % (fakes, n)):
        n += 1
    return "%s/%d" % (fakes.removeprefix(case_dir()), n)

def _records(stem):
    """Reads stem.1, stem.2 and on, except those that are still being written."""
    records, n = [], 1
    while exists("%s.%d" % (stem, n)):
        file = "%s.%d" % (stem, n)
        fields = read(file).split("\x00")[:-1]
        if len(fields) >= 3 and len(fields) == 3 + int(fields[2]):
            records.append(struct(file = file, state = fields[0], cwd = fields[1], args = fields[3:]))
        n += 1
    return records

def _calls(function, stand_in):
    if not hasattr(stand_in, "origin"):
        refuse(function, "stand_in", "must come from fake(), not be a " + type(stand_in))
    state = _state(stand_in, may_be_shared = True)
    records = _records(state + "/call")
    if state != stand_in.origin:
        inherited = [record for record in records if record.state != state]
        if exists("%s/call.%d" % (stand_in.origin, len(inherited) + 1)):
            fail("%s was called without $WORK in its environment, so the call's round is unknown; " % stand_in.name +
                 "call fake() inside the round")
    return [struct(args = one.args, cwd = one.cwd, stdin = _input(one) if stand_in.stdin else None) for one in records]

def _input(record):
    return read(record.file + ".stdin") if exists(record.file + ".stdin") else ""

def _state(stand_in, may_be_shared = False):
    """Returns the directory in which this case or round has the stand-in's calls."""
    state = case_dir() + stand_in.place
    if not exists(state):
        shared = "\nor it comes from a fixture with shared = True, whose calls belong to no one case"
        fail("the calls of %s are lost: something removed %s" % (stand_in.name, state) +
             (shared if may_be_shared and exists(stand_in.origin) else ""))
    return state

def _no_unscripted_call(stand_in, is_last):
    state = case_dir() + stand_in.place if is_last else _state(stand_in)  # a deferred function may have removed it
    name, strays = stand_in.name, _records(state + "/unscripted")
    if not strays:
        return
    report = ["%s has no reply for the call: %s" % (name, _command(name, strays[0].args))]
    if len(strays) > 1:
        report.append("nor for %s" % plural(len(strays) - 1, "later call"))
    for one in stand_in.replies:
        times = " (%s)" % plural(one.times, "time") if one.times else ""
        report.append("scripted: " + _command(name, one.args) + times)
    fail("\n".join(report))

def _command(name, args):
    return " ".join([quote(word) for word in [name] + list(args)])
