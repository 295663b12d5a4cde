# The docs' examples run, and their links lead somewhere. Pages with console sessions are cases of their own.

load("_self.star", "starcheck", "summary", "use_go")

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
    check_lines(starcheck(), "SUMMARY pass={{[1-9]}}", mode = "contains")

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

PAGES = {
    page.removeprefix(ROOT): page
    for pattern in ["*.md", "docs/*.md", "examples/*/README.md"]
    for page in glob(ROOT + pattern)
}

BATS = "docs/from-bats.md"

# On a page with sessions, the python blocks are the files that those sessions use.
SESSIONS = [name for name, page in PAGES.items() if blocks(page, "console")]
EXAMPLES = {name: page for name, page in PAGES.items() if blocks(page, "python") and name not in SESSIONS + [BATS]}

test_the_examples_run = each(EXAMPLES, runs_examples)
test_the_links_work = each(PAGES, has_no_broken_link)

def test_the_suite_lists_every_page_with_sessions():
    listed = re.findall(r"markdown = (\[.*\])", read(ROOT + "starcheck.star"))[0]
    assert_eq(sorted(json.decode(listed)), sorted(SESSIONS))

def test_the_markdown_examples_run():
    for i, example in enumerate(re.findall(r"(?ms)^````markdown\n(.*?)^````", read(PAGES["docs/markdown.md"]))):
        write("%d.md" % i, example)
    summary(starcheck(*glob("*.md")), "pass=2 fail=0")

def write_bats_port(language):
    """Saves the program and one side of the port. A block that names no file continues the one before."""
    program, functions = blocks(PAGES[BATS], "sh")
    files({"bin/notes": program, "notes.bash": functions})
    run("chmod +x bin/notes")
    path = None
    for block in blocks(PAGES[BATS], language):
        named = re.match(r"# (\S+)\n", block)
        path = named[1] if named else path
        write(path, block if named else read(path) + "\n" + block)

def test_the_port_from_bats_passes():
    require("bash", "seq")
    write_bats_port("python")
    summary(starcheck(), "pass=4 fail=0")

def test_the_suite_that_is_ported_passes_under_bats():
    require("bats")
    write_bats_port("bash")
    check_lines(run("bats --tap test"), ["1..4"] + ["ok {{number}} {{[^#]+}}"] * 4)
