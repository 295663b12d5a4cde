# The console examples of Markdown files.

load("_self.star", "left_nothing", "starcheck", "summary")

def console(*lines):
    return "\n".join(["```console"] + list(lines) + ["```\n"])

def page(text, *args, **options):
    write("a.md", dedent(text))
    return starcheck("a.md", *args, **options)

def passes(text):
    summary(page(text), "pass=1 fail=0")

def fails(text, message):
    """Checks that a page fails, and that --update does not make it pass."""
    check_lines(page(text, status = 1), [message, "SUMMARY pass=0 fail=1"], mode = "contains")
    starcheck("a.md", "--update", status = 1)
    assert_eq(read("a.md"), dedent(text))

TRUE = console("$ true")
FALSE = console("$ false")
PANIC = r"panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:3 +0x1\n"

test_a_page_passes = each({
    "one shell": console("$ f() { echo $x; }; x=1; alias g=f") + "Text\n" + console("$ g", "1"),
    "merged in order": console("$ echo a; echo b >&2; echo c", "a", "b", "c"),
    "here-document": console("$ cat <<EOF", "> a", ">", "> EOF", "a"),
    "a later > is output": console("$ printf 'a\\n> b\\n'", "a", "> b"),
    "status": console("$ echo a; (exit 3)", "a", "[3]", "", "$ true", "$"),
    "status of the command before": console("$ false", "[1]", "$ echo $?", "1", "$ false; echo $?", "1"),
    "any output": console("$ seq 3", "..."),
    "meant exit": console("$ exit 4", "[4]"),
    "empty input": console("$ cat", "$ echo a", "a"),
    "captures": console("$ echo 41", "{{n:number}}") +
                console("$ echo $(({{n}} + 1)) {{.x}} 41", '42 {{"{{"}}.x}} {{n}}'),
    "a capture made again": console("$ echo 1", "{{n:number}}", "$ echo 2", "{{n:number}}", "$ echo 2", "{{n}}"),
    "skip": "<!-- starcheck skip -->\n\n" + FALSE + TRUE,
    "a title that says skip": '```console title="how to skip it"\n$ true\n```\n',
    "other fences": "```sh\n$ false\n```\n````markdown\n" + FALSE + "````\n<!--\n" + FALSE + "-->\n" + TRUE,
    "a directive that is only shown": "Write `<!-- starcheck skip -->`.\n\n    <!-- starcheck x -->\n\n" + TRUE,
    "names last": "<!-- starcheck x = 1 -->\n" + TRUE + "<!-- starcheck assert_eq(x, 1) -->\n",
    "load": '<!-- starcheck load("@stdlib//cli.star", "check_same") -->\n' + TRUE +
            '<!-- starcheck check_same(run("true"), run("true")) -->',
    "Starlark and the shell share a place": console("$ mkdir -p a/b; cd a; export A=1 B=2; c=3") + dedent("""
        - <!-- starcheck
          assert_eq(getenv("A"), "1")
          for name in ["f"]:
              write("b/" + name, "hi\\n")
          cd("b")
          setenv("A", "it's $(x)")
          setenv("B", None)
          -->
    """) + console('$ cat f; echo "$A" ${B-unset} $c', "hi", "it's $(x) unset 3"),
}, passes)

test_a_page_fails = each({
    "nothing to run": ("# A\n<!-- starcheck run('true') -->\n", "a.md: the file has no command to run"),
    "all skipped": ("<!-- starcheck skip -->\n" + TRUE, "the file has no command to run"),
    "status": (FALSE, "a.md:2:3: the command exited with status 1, want 0"),
    "no status": (console("$ true", "[1]"), "exited with status 0, want 1"),
    "missing program": (console("$ no-such-program", "..."), "the shell's word for a missing program"),
    "missing in a pipeline": (console("$ no-such-program | cat", "..."), "missing program"),
    "missing in an argument": (console("$ echo $(no-such-program)", "..."), "missing program"),
    "missing in a function": (console("$ f() { no-such-program; true; }; f"), "a.md:2:3: output"),
    "missing before $?": (console("$ no-such-program; echo $?", "..."), "the shell did not find a program"),
    "early statement": (console("$ true", "> false", "> true"), "a.md:3:3:"),
    "crash report": (console(r"$ printf '%s'; (exit 2)" % PANIC, "...", "[2]"), "crashed with"),
    "signal": (console("$ sh -c 'kill -SEGV $$'", "..."), "the shell's word for SIGSEGV"),
    "signal in a function": (console("$ f() { sh -c 'kill -SEGV $$'; true; }; f", "..."), "ran crashed"),
    "the shell ends": (console("$ f() { exit 0; }; f"), "the shell itself exited"),
    "after exit": (console("$ exit", "$ true"), "a.md:3:3: the shell has already ended"),
    "exit trap": (console("$ trap 'exit 3' EXIT"), "after its last command, the shell exited with status 3"),
    "shell syntax": (console("$ if true; then"), "a.md:2:3:"),
    "bad pattern": (console("$ echo a", "a {{nosuch}}"), "a.md:3:{{number}}:"),
    "a capture is no shell text": (console("$ echo 'a;b'", "{{x:.*}}", "$ echo {{x}}"), "is not one plain word"),
    "text first": (console("hello", "$ true"), "a.md:2:1: this text comes before the fence's first command"),
    "empty fence": (console() + TRUE, "a.md:1:1: the fence has no command"),
    "open fence": ("```console\n$ true\n", "a.md:1:1: the fence is not closed"),
    "misspelt language": ("```consle\n$ false\n```\n" + TRUE, "did you mean console?"),
    "marked ignore": ("```console,ignore\n$ true\n```\n", "put <!-- starcheck skip --> before it"),
    "marked no_run": ("```console no_run\n$ true\n```\n", "a.md:1:1: the mark no_run does not keep"),
    "marked skip": ("```console {.skip}\n$ true\n```\n", "a.md:1:1: the mark skip does not keep"),
    "a prompt without its space": (console("$ true", "$echo typo"), "line 3 is read as output"),
    "an indented prompt": (console("$ echo a", "...", " $ false"), "line 4 is read as output"),
    "a mistyped prompt after a mismatch": (console("$ echo a", "b", "$\ttrue"), "line 4 is read as output"),
    "misspelt skip": ("<!-- starcheck skpi -->\n" + TRUE, 'a.md:1:1: "skpi" is no directive'),
    "misspelt keyword": ("<!-- starchek fail('x') -->\n" + TRUE, "almost one of starcheck's"),
    "colon": ("<!-- starcheck: skip -->\n" + TRUE, "almost one of starcheck's"),
    "stray skip": ("<!-- starcheck skip -->\nText\n" + TRUE, "no fence follows this skip"),
    "inline comment": ("Text\nand <!-- starcheck fail('x') -->\n" + TRUE, "a.md:2:1: this comment is inside other"),
    "open comment": (TRUE + "<!-- starcheck x = 1\n", "the comment is not closed"),
    "Starlark error": (TRUE + "> <!-- starcheck fail('é') -->", "a.md:4:18:"),
    "Starlark syntax": (TRUE + "<!-- starcheck\n  x = nosuch\n-->", "a.md:5:7:"),
    "Starlark check": ('<!-- starcheck check_lines("a", "b") -->\n' + TRUE, "a.md:1:34:"),
    "a statement across a fence": ("<!-- starcheck x = [ -->\n" + TRUE + "<!-- starcheck 1] -->", "is not finished"),
    "a test function": ("<!-- starcheck\ndef test_a():\n  fail('x')\n-->\n" + TRUE, "test_a would never run"),
    "UTF-16": ("#\0 \0A\0", "save it as UTF-8"),
    "old Mac line ends": (TRUE.replace("\n", "\r"), "carriage return"),
}, fails)

def test_output_that_looks_like_a_command_can_still_be_updated():
    command = r"$ printf '$kept\n$6\n$new\n'"
    page(console(command, "$kept", "$5", "$HOME"), "--update")
    assert_eq(read("a.md"), console(command, "$kept", "$6", '{{"$"}}new'))

def test_a_mismatch_points_at_its_line():
    check_lines(page("> ~~~console\n> $ seq 2\n> 1\n> 3\n> ~~~\n", status = 1), """
        a.md:4:3: output line 2 does not match
        4 | > 3
        accept: starcheck a.md --update
    """, mode = "ordered")
    left_nothing()

def test_a_capture_must_recur():
    page(console("$ echo 1", "{{n:number}}") + console("$ echo 2", "{{n}}"), status = 1)

def test_update_keeps_patterns_and_quotes_what_looks_like_syntax():
    page("""
        1. > ```console
           > $ echo took 12 ms; pwd
           > took {{n:number}} s
           >
           > $ printf '> {{n}}\\n$ b\\n```\\n[1]\\n'
           > ```
    """, "--update")
    assert_eq(read("a.md"), dedent("""
        1. > ```console
           > $ echo took 12 ms; pwd
           > took {{n:number}} ms
           > {{WORK}}
           >
           > $ printf '> {{n}}\\n$ b\\n```\\n[1]\\n'
           > {{">"}} 12
           > {{"$"}} b
           > {{"`"}}``
           > {{"["}}1]
           > ```
    """))
    starcheck("a.md")

def test_update_keeps_the_blank_lines_of_new_output():
    command = r"$ printf 'Usage:\n  a\n\nFlags:\n  -b\n\n'"
    page(console(command), "--update")
    assert_eq(read("a.md"), console(command, "Usage:", "  a", "", "Flags:", "  -b"))

def test_update_writes_nothing_if_the_page_fails_later():
    fails(console("$ echo a", "b", "$ false"), "does not match")

def test_update_stores_no_secret():
    write("starcheck.star", 'suite(pass_env = ["API_TOKEN"])')
    r = page(console("$ echo $API_TOKEN"), "--update", status = 1, env = {"API_TOKEN": "hunter2-hunter2"})
    assert_contains(r.stdout, "it holds the value of $API_TOKEN")
    assert_true("hunter2" not in r.stdout + read("a.md"))

def test_a_search_finds_only_the_listed_pages():
    files({"starcheck.star": 'suite(markdown = ["docs/*.md"])', "docs/a é.md": TRUE, "b.md": FALSE})
    summary(starcheck(), "pass=1 fail=0")

def test_the_suite_gives_its_set_up_and_patterns():
    write("starcheck.star", 'def prepare():\n    setenv("A", "xx")\nsuite(setup = prepare, patterns = {"xs": "x+"})')
    passes(console("$ echo $A", "{{xs}}"))

def test_a_page_has_tags_and_may_skip():
    text = '<!-- starcheck tags("slow"); require("no-such-program") -->\n' + FALSE
    summary(page(text, "--tag", "slow", status = 125), "pass=0 fail=0 skip=1")

def test_a_time_limit_names_the_command():
    r = page(console("$ true", "$ sleep 60"), "--timeout", "2s", status = 1)
    assert_contains(r.stdout, "a.md:3:3:")
    left_nothing()

def test_history_repeat_and_shell_work():
    write("starcheck.star", "suite()")
    page(console("$ mkdir d; cd d; echo kept > f", "$ false"), status = 1)
    summary(starcheck("--failed", status = 1), "pass=0 fail=1")
    starcheck("shell", "a.md", stdin = "cat f\n", stdout = "kept")
    write("a.md", TRUE)
    starcheck("repeat", "-n", "3", "a.md")
    write("a.md", FALSE)
    starcheck("repeat", "-n", "3", "a.md", status = 1)

def test_a_file_past_the_limit_is_refused():
    fails(TRUE + "a" * (4 << 20), "the file is past the limit of 4 MiB")

test_what_would_be_passed_over_or_lost_is_refused = each({
    "a here-document without prompts": (console("$ cat <<E > f", "a", "E"), "a.md:2:1: the here-document is not closed"),
    "a backslash without a prompt": (console("$ echo a \\", "  b", "a b"), "a.md:2:1: the command ends in a backslash"),
    "a fence left open": ("```sh\nmake\n\n" + FALSE + TRUE, "a.md:4:1: this fence would not run, as that of line 1"),
    "a fence in HTML": ("<details>\n" + FALSE + "\n" + TRUE, "a.md:2:1: this fence would not run"),
    "an admonition": ("!!! note\n\n    ```console\n    $ false\n    ```\n" + TRUE, "under MkDocs' !!! is not supported"),
    "attributes": (FALSE.replace("console", "{.console}") + TRUE, "a fence marked {.console} does not run"),
    "a title": (FALSE.replace("console", "console:title") + TRUE, "did you mean console?"),
}, fails)

def test_an_update_keeps_the_layout_of_the_output():
    command = r"$ printf 'usage:\n\n  -a   all\n  x\n    -b   both\n'"
    page(console(command, "old"), "--update")
    assert_eq(read("a.md"), console(command, "usage:", "", "  -a   all", "  x", "    -b   both"))
    page(console(command, "usage:", "...", "  x", "old"), "--update")
    assert_contains(read("a.md"), "\n    -b   both\n")
    page(console(command, "usage:", "...", "x", "old"), "--update")
    summary(starcheck("a.md"), "pass=1 fail=0")

def test_an_output_line_with_a_dollar_and_a_capture_is_no_mistyped_command():
    write("a.md", console(r"$ printf 'id 7\n$a 7\nnew\n'", "id {{n:number}}", "$a {{n}}", "old"))
    starcheck("a.md", "--update")
    assert_contains(read("a.md"), "$a {{n}}\nnew\n")
