"""Helpers for testing starcheck with itself."""

def starcheck(*args, **options):
    """Runs starcheck with args, and with the options of run()."""
    return run(["starcheck"] + list(args), **options)

def case(script, *args, **options):
    """Saves script as t.star and runs it. A plain run that succeeds must say that a case passed."""
    write("t.star", dedent(script))
    r = starcheck("t.star", *args, **options)
    if r.status == 0 and not args:
        check_lines(r, "SUMMARY pass={{[1-9]}}", mode = "contains")
    return r

def fails(script, *parts):
    """Checks that script is one failed case whose report has the parts."""
    r = case(script, status = 1)
    check_lines(r, list(parts) + ["SUMMARY pass=0 fail=1"], mode = "contains")
    return r

def refuses(module, call, message):
    """Checks that a call of helpers from a module of @stdlib is a mistake that xfail does not absorb."""
    public = re.findall(r"(?m)^def ([a-z]\w*)", read(source("//stdlib/" + module)))
    fails('load("@stdlib//%s", %s)\nxfail("x")\n%s' % (module, json.encode(public)[1:-1], call), message)

def summary(result, counts):
    """Checks the last line of a report."""
    assert_eq(result.stdout.splitlines()[-1], "SUMMARY " + counts)

def gone(pid):
    """Checks that a process has ended. One that init has yet to reap counts."""
    sh('! kill -0 "$1" 2>/dev/null || grep -qs "^State:.Z" "/proc/$1/status" || ! kill -0 "$1"', pid.strip())

def left_nothing():
    """Checks that runs of starcheck have removed their directories."""
    assert_eq(glob(getenv("TMPDIR") + "/*"), [])

def use_go():
    """Lets the case run go at the speed of the caller's build cache."""
    for name, path in json.decode(read(getenv("BIN") + "/go.json")).items():
        setenv(name, path)
    setenv("GOPROXY", "off")
    setenv("GOFLAGS", "-buildvcs=false")
    write(getenv("HOME") + "/.config/go/telemetry/mode", "off")
