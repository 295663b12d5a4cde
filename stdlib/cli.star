"""Checks of the conventions that any command-line program should keep, and transcripts for golden()."""

load("_shared.star", "cut", "refuse", "quote", "want_texts", "want_type")

# The stack dumps of Go, Python and Rust. Even one that was handled is no usage message.
_CRASH = r"(?m)^(?:goroutine \d+ .*\]:|Traceback \(most recent call last\):|thread '.*' .*panicked at.*)$"

# A pattern that matches nothing.
_NEVER = r"{{\b\B.}}"

def check_help(cmd, mentions = [], flags = ["--help"], **options):
    """Checks that a program prints help on stdout, nothing on stderr and no colour, and exits with 0.

    cmd and the options are as for run(). It returns the result for the last flag.

    - mentions: patterns that the help must contain, such as the names of flags.
    - flags: the ways to ask for help, each of which is tried.
    """
    mentions = want_texts("check_help", "mentions", mentions)
    if not want_texts("check_help", "flags", flags):
        refuse("check_help", "flags", "is empty, so nothing would be checked")
    for flag in flags:
        result = _piped("check_help", _with("check_help", cmd, flag), options)
        _only_on(result, "stdout", "help")
        if mentions:
            check_lines(result, mentions, mode = "contains", msg = "help")
    return result

def check_version(cmd, version = r"{{\d+\.\d+}}", flag = "--version", **options):
    """Checks that a program prints its version on stdout, nothing on stderr and no colour, and exits with 0.

    cmd and the options are as for run(). version is a pattern that some line must contain,
    and its captures are returned.
    """
    want_type("check_version", "version", version, ["string"], "a string")
    want_type("check_version", "flag", flag, ["string"], "a string")
    result = _piped("check_version", _with("check_version", cmd, flag), options)
    _only_on(result, "stdout", "the version")
    return check_lines(result, version, mode = "contains", msg = "the version")

def check_usage_error(cmd, says = None, status = "nonzero", **options):
    """Checks that a wrong command fails with a message on stderr, nothing on stdout, no colour and no crash.

    cmd is the whole command. It, status and the options are as for run(). says is a pattern
    that the message must contain. It returns the result.
    """
    if status in [0, "any"] or type(status) in ["list", "tuple"] and 0 in status:
        refuse("check_usage_error", "status", "allows 0, which is no error")
    result = _piped("check_usage_error", cmd, dict(options, status = status))
    crash = re.search(_CRASH, result.stderr)
    if crash and not options.get("allow_crash"):
        fail("want a usage error, but the program crashed: " + cut(crash[0]))
    _only_on(result, "stderr", "a usage error")
    if says != None:
        check_lines(result.stderr, says, mode = "contains", msg = "the usage error")
    return result

def check_no_color(cmd, **options):
    """Checks that a command prints something, and no escape codes, when its output is a pipe.

    cmd and the options are as for run(). The command gets a TERM that has colours, and no
    NO_COLOR, so only the pipe can be its reason. It returns the result.
    """
    result = _piped("check_no_color", cmd, options)
    if not result.stdout and not result.stderr:
        fail("the command printed nothing, so its colours could not be checked")
    return result

def check_conventions(cmd, version = r"{{\d+\.\d+}}", **options):
    """Checks a program's --help, its --version, and that it names an unknown flag in a usage error.

    cmd and the options are as for run(), and version as for check_version().
    """
    wrong = _with("check_conventions", cmd, "--no-such-flag")
    check_help(cmd, **options)
    check_version(cmd, version, **options)
    check_usage_error(wrong, says = "no-such-flag", **options)

def check_same(a, b):
    """Checks that two results have the same stdout, stderr and status, byte for byte.

    A failure names both commands, and shows a as wanted.
    Run them with status = "any" to compare failures too.
    """
    want_type("check_same", "a", a, ["result"], "the result of a command")
    want_type("check_same", "b", b, ["result"], "the result of a command")
    if a == b:
        refuse("check_same", "b", "is the very same result as a, so the check could not fail")
    for result in [a, b]:  # a check for what is absent waits for the end of both streams
        _ = match_lines(result, _NEVER, mode = "absent")
    for part, want, got in zip(["stdout", "stderr"], (a.stdout, a.stderr), (b.stdout, b.stderr)):
        if got != want:
            assert_eq(got, want, msg = _differs(part, a, b))
    if _end(a) != _end(b):
        fail("%s: got %s, want %s" % (_differs("status", a, b), _end(b), _end(a)))
    checked("check_same")

def transcript(*commands, **options):
    """Returns commands with their stdout, stderr and status as one text, for golden().

    Each command is a result, or is run with the options of run(), and may end with any status.
    """
    if not commands:
        refuse("transcript", "commands", "must name at least one")
    options.setdefault("status", "any")
    parts = []
    for cmd in commands:
        types = ["string", "list", "tuple", "result"]
        want_type("transcript", "each command", cmd, types, "a string, a list or a result")
        result = cmd if type(cmd) == "result" else run(cmd, **options)
        streams = _section("stdout", result.stdout) + _section("stderr", result.stderr)
        parts.append("$ %s\n%s%s\n" % (result.command.replace("\n", "\n> "), streams, _end(result)))
    return "\n".join(parts)

def _differs(part, a, b):
    return "the %s of %r differs from that of %r" % (part, cut(b.command), cut(a.command))

def _end(result):
    return "killed by " + result.signal if result.signal else "exit %d" % result.status

def _with(function, cmd, word):
    want_type(function, "cmd", cmd, ["string", "list", "tuple"], "a string or a list of strings")
    if not cmd:
        refuse(function, "cmd", "is empty")
    return cmd.rstrip() + " " + quote(word) if type(cmd) == "string" else list(cmd) + [word]

def _piped(function, cmd, options):
    """Runs cmd where colours would be possible but for the pipe, and checks that it used none."""
    want_type(function, "cmd", cmd, ["string", "list", "tuple"], "a string or a list of strings")
    for option in ["tty", "merge"]:
        if options.get(option):
            refuse(function, option, "cannot be used, as the check needs a pipe for each stream")
    env = options.get("env", {})
    want_type(function, "env", env, ["dict"], "a dict")
    result = run(cmd, **dict(options, env = {"TERM": "xterm-256color", "NO_COLOR": None} | env))
    if match_lines(result, r'{{"\x1b"}}', mode = "absent"):  # which waits for the end of both streams
        return result
    for stream in ["stdout", "stderr"]:
        for number, line in enumerate(getattr(result, stream).split("\n"), 1):
            if "\x1b" in line:
                fail("%s is a pipe, but line %d has an escape code: %r" % (stream, number, cut(line)))
    return result

def _only_on(result, stream, what):
    other = "stderr" if stream == "stdout" else "stdout"
    stray = getattr(result, other)
    if stray:
        fail("%s belongs on %s alone, but %s has %r" % (what, stream, other, cut(stray)))
    if not getattr(result, stream).strip():
        fail("want %s on %s, but the program printed nothing" % (what, stream))

def _section(name, text):
    if not text:
        return ""
    lines = [("  " + line if line else "") + "\n" for line in text.removesuffix("\n").split("\n")]
    return name + ":\n" + "".join(lines) + ("" if text.endswith("\n") else "\\ no final newline\n")
