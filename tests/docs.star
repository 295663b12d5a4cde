# The docs' examples and sessions run, and their links lead somewhere.

load("_self.star", "starcheck", "use_go")

ROOT = getenv("ROOT") + "/"
FENCE = r"(?ms)^```(\w*)\n(.*?)^```"

def blocks(page, language):
    return [text for kind, text in re.findall(FENCE, read(page)) if kind == language]

def runs_examples(page):
    """Runs every python block. One whose first line is "# PATH.star" is saved there; any other is a file of its own."""
    use_go()
    scripts = {}
    for i, block in enumerate(blocks(page, "python")):
        named = re.match(r"# (\S+\.star)\n", block)
        scripts[named[1] if named else "tests/example%d.star" % i] = block
    files(scripts)
    starcheck("--update")
    assert_eq({path: read(path) for path in scripts}, scripts, msg = "an expectation was wrong")
    starcheck()

def session_checks(session):
    """Returns a line of Starlark for each "$ " command of a console block, which checks its output and its [status]."""
    parts = re.split(r"(?m)^\$ ", session)
    assert_eq(parts[0], "", msg = "a session starts with a command")
    checks = []
    for text in parts[1:]:
        lines = text.splitlines()
        status = re.match(r"\[(\d+)\]$", lines[-1])
        checks.append("check_lines(sh(%r, merge = True, status = %s), %r)" % (
            lines[0],
            status[1] if status else "0",
            lines[1:-1] if status else lines[1:],
        ))
    return checks

def runs_sessions(page):
    """Runs the console blocks and the Starlark in <!-- starcheck --> comments, in order, as one case."""
    script = []
    for set_up, session in re.findall(r"(?ms)^<!-- starcheck\s(.*?)-->|^```console\n(.*?)^```", read(page)):
        script += session_checks(session) if session else [set_up]
    write(page.split("/")[-1], read(page))
    write("sessions.star", "\n".join(script) + "\n")
    starcheck("sessions.star")

def prose(page):
    return re.sub(FENCE, "", read(page))

def anchors(page):
    """Returns the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

def broken_links(page):
    """Returns the targets of a page's relative links that name no file, or no heading in it."""
    broken = []
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if re.match(r"\w+:", target):
            continue
        path, _, anchor = target.partition("#")
        path = page.rpartition("/")[0] + "/" + path if path else page
        if not exists(path) or anchor and anchor not in anchors(path):
            broken.append(target)
    return broken

def has_no_broken_link(page):
    assert_eq(broken_links(page), [])

def test_a_broken_link_is_found():
    write("b.md", "# The `--x` flag\n```sh\n# comment\n```\n")
    write("a.md", "# A\n[1](b.md#the---x-flag) [2](#a) [3](https://x.test) [4](c.md) [`5`](b.md#comment) [6](#b)\n")
    assert_eq(broken_links(abspath("a.md")), ["c.md", "b.md#comment", "#b"])

def test_a_wrong_session_is_found():
    for session in ["$ echo a\nb\n", "$ echo a\n", "$ echo a\na\n[1]\n"]:
        write("page.md", "```console\n%s```\n" % session)
        assert_fails(lambda: runs_sessions("page.md"), "status 1")

PAGES = {
    page.removeprefix(ROOT): page
    for pattern in ["*.md", "docs/*.md", "examples/*/README.md"]
    for page in glob(ROOT + pattern)
}

# On a page with sessions, the python blocks are the files that those sessions use.
SESSIONS = {name: page for name, page in PAGES.items() if blocks(page, "console")}
EXAMPLES = {name: page for name, page in PAGES.items() if blocks(page, "python") and name not in SESSIONS}

test_the_examples_run = each(EXAMPLES, runs_examples)
test_the_sessions_run = each(SESSIONS, runs_sessions)
test_the_links_work = each(PAGES, has_no_broken_link)
