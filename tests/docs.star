# Every python block in the docs runs. One whose first line is "# PATH.star" is
# saved there; any other becomes a case file of its own.

load("_self.star", "starcheck", "use_go")

def blocks(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", read(page))

def runs(page):
    use_go()
    scripts = {}
    for i, block in enumerate(blocks(page)):
        named = re.match(r"# (\S+\.star)\n", block)
        scripts[named[1] if named else "tests/example%d.star" % i] = block
    files(scripts)
    starcheck("--update")
    assert_eq({path: read(path) for path in scripts}, scripts, msg = "an expectation was wrong")
    starcheck()

PAGES = [source("//README.md")] + glob(source("//docs/*.md"))

test_the_examples_run = each({page.split("/")[-1]: page for page in PAGES if blocks(page)}, runs)
