load("_self.star", "case", "fails", "starcheck")

def filecheck(checks, input, *flags, **options):
    write("c.txt", checks)
    return starcheck("filecheck", "c.txt", stdin = input, *flags, **options)

# Each row has directives, an input, the status without the flags and with them, and the flags.
FLAGS = {
    "check-prefix": ("A: a", "a", 2, 0, ["-check-prefix", "A"]),
    "check-prefixes": ("CHECK: a\nB: b", "a", 0, 1, ["--check-prefixes=CHECK,B"]),
    "comment-prefixes": ("CHECK: a\nOFF: CHECK: b", "a", 1, 0, ["-comment-prefixes=OFF"]),
    "define": ("CHECK: [[A]] [[#N+1]]", "x=y 3", 1, 0, ["-DA=x=y", "-D", "#N=2"]),
    "implicit-check-not": ("CHECK: a", "a -b", 0, 1, ["--implicit-check-not", "-b"]),
    "match-full-lines": ("CHECK: a", "ab", 0, 1, ["-match-full-lines"]),
    "strict-whitespace": ("CHECK: a b", "a\tb", 0, 1, ["--strict-whitespace=true"]),
    "ignore-case": ("CHECK: a", "A", 1, 0, ["--ignore-case"]),
    "enable-var-scope": ("CHECK: [[A:a]]\nCHECK-LABEL: f\nCHECK: [[A]]", "a f a", 0, 1, ["--enable-var-scope"]),
    "allow-empty": ("CHECK-NOT: a", "", 2, 0, ["--allow-empty"]),
    "allow-unused-prefixes": ("A: a", "a", 2, 0, ["--check-prefixes", "A,B", "--allow-unused-prefixes"]),
    "dag-overlap": ("CHECK-DAG: a\nCHECK-DAG: a", "a", 1, 0, ["-allow-deprecated-dag-overlap"]),
    "input-file": ("CHECK: CHECK", "a", 1, 0, ["--input-file", "c.txt"]),
}

def changes_the_verdict(row):
    checks, input, before, after, flags = row
    filecheck(checks, input, status = before)
    filecheck(checks, input, status = after, *flags)

test_a_flag_changes_the_verdict = each(FLAGS, changes_the_verdict)

def is_refused(row):
    check_lines(filecheck("CHECK: a", "a", row[0], status = 2).stderr, row[1], mode = "contains")

test_what_is_not_supported_is_refused_by_name = each({
    "version": ("--version", "FileCheck's --version is not supported"),
    "dump": ("--dump-input=some", "--dump-input must be one of help, always, fail, never"),
    "filter": ("--dump-input-filter=some", "--dump-input-filter must be one of all,"),
    "context": ("--dump-input-context=-1", "--dump-input-context must be a number"),
    "typo": ("--ignore-caes", "did you mean ignore-case?"),
    "no value": ("--check-prefix", "--check-prefix needs a value"),
    "define": ("-DA", "cannot define A"),
    "no input": ("--input-file=gone", "gone: no such file"),
    "two files": ("d.txt", "one file of directives, not 2"),
}, is_refused)

def test_flags_come_from_the_environment_too():
    filecheck("CHECK: a", "A", status = 1)
    filecheck("CHECK: a", "A", env = {"FILECHECK_OPTS": "--ignore-case"})

def test_a_failure_shows_the_directive_and_the_nearest_line():
    r = filecheck("# CHECK: read [[#N:]]\n# CHECK: total: [[#N+1]] files\n", "read 2\nsorting\ntotal: 2 files\n", status = 1)
    assert_eq(r.stdout, "")
    assert_contains(read(source("//docs/from-filecheck.md")), "```\n" + r.stderr + "```")

def test_each_label_block_reports_its_own_failure():
    r = filecheck("CHECK-LABEL: f\nCHECK: x\nCHECK-LABEL: g\nCHECK-NOT: x\n", "f\ng\nx\n", status = 1)
    check_lines(r.stderr, ["c.txt:2:8: CHECK: no match", "it matches in line 3", "c.txt:4:12: CHECK-NOT: line 3 has"], mode = "contains")

def test_a_near_miss_is_a_warning():
    r = filecheck("CHECK: a\nCHECK-NETX: b\n", "a")
    check_lines(r.stderr, "c.txt:2:1: warning: CHECK-NETX {{.*}} did you mean CHECK-NEXT?", mode = "contains")

def leaves_the_verdict(flags):
    filecheck("CHECK: a", "a", *flags)
    check_lines(filecheck("CHECK: a", "b", status = 1, *flags).stderr, "no match", mode = "contains")

test_display_flags_are_accepted = each({
    "verbose": ["-v", "-vv", "--vv"],
    "context": ["--dump-input-context", "100"],
    "several": ["-v", "-dump-input=always", "--dump-input-filter=all", "--color"],
}, leaves_the_verdict)

def test_any_other_dump_input_outranks_never():
    check_lines(filecheck("CHECK: a", "zzz", "--dump-input=never", status = 1).stderr, "zzz", mode = "absent")
    r = filecheck("CHECK: a", "zzz", "--dump-input=fail", "--dump-input=never", status = 1)
    check_lines(r.stderr, "zzz", mode = "contains")

def test_a_prefix_that_a_run_line_names_is_no_near_miss():
    runs = "RUN: x | FileCheck %s \\\nRUN: --check-prefixes=CHECK,CHECK-NEST\nRUN: x | FileCheck %s -check-prefix CHECKA\n"
    directives = "CHECK: a\nCHECK-NEST: b\nCHECKA: c\nCHECKA-NEXT: d\n"
    assert_eq(filecheck(runs + directives, "a").stderr, "")
    assert_eq(filecheck("RUN: x | FileCheck %s\nCHECK: a\nCHECKA: c\n", "c", "--check-prefix=CHECKA").stderr, "")
    check_lines(filecheck(directives, "a").stderr, "warning: CHECK-NEST", mode = "contains")
    check_lines(filecheck(runs + "CHECK: a\nCHECK-NETX: b\n", "a").stderr, "warning: CHECK-NETX", mode = "contains")

def test_the_command_does_not_look_past_escape_codes():
    filecheck("CHECK-NOT: error: disk", "error: disk full", status = 1)
    filecheck("CHECK-NOT: error: disk", "\x1b[31merror\x1b[0m: disk full")

def test_secrets_are_masked():
    r = filecheck("CHECK: a", "s3cr3t-s3cr3t", env = {"MY_TOKEN": "s3cr3t-s3cr3t"}, status = 1)
    assert_contains(r.stderr, "***")
    check_lines(r, "s3cr3t", mode = "absent")

def test_variables_go_in_and_come_back():
    found = check_lines(sh('echo "a.b 0x1f $WORK"'), ["CHECK: [[A]] [[#%#x,N:]]", "CHECK-SAME: [[WORK]]"], mode = "filecheck", vars = {"A": "a.b"})
    assert_eq(found.N, "0x1f")
    assert_eq(match_lines("axb", "CHECK: [[A]]", mode = "filecheck", vars = {"A": "a.b"}), None)

def test_strict_means_strict_whitespace():
    check_lines("a\tb", "CHECK: a b", mode = "filecheck")
    assert_eq(match_lines("a\tb", "CHECK: a b", mode = "filecheck", strict = True), None)

def test_empty_output_is_a_mismatch():
    assert_fails(lambda: check_lines(run("true"), "CHECK-NOT: a", mode = "filecheck"), "empty")

def test_a_failure_points_into_the_literal_and_is_never_rewritten():
    script = '''
        check_lines(run("echo one two"), """
            CHECK:      one
            CHECK-SAME: three
        """, mode = "filecheck")
    '''
    fails(script, "t.star:3:17: stdout does not match: CHECK-SAME: no match", "$ echo one two")
    check_lines(case(script, "--update", status = 1), "not updated", mode = "contains")
    assert_eq(read("t.star"), dedent(script))

def test_a_directive_from_a_file_is_quoted():
    fails(r'''
        write("c.txt", "CHECK: a\n".upper() + "CHECK: b".upper())
        check_lines("A", read("c.txt"), mode = "filecheck")
    ''', "expected line 2: CHECK: B")

def is_an_error(row):
    fails('assert_true(not match_lines("b", %r, mode = "filecheck"))' % row[0], row[1])

test_what_would_check_nothing_is_an_error = each({
    "near miss": ("CHECK: a\nCHECK-NETX: b", "did you mean CHECK-NEXT?"),
    "underscore": ("CHECK: a\nCHECK_NEXT: b", "follows -, not _"),
    "other prefix": ("CHECK: a\nCHECK-ARM: b", "CHECK-ARM is not a directive"),
    "no directive": ("a", "found no directive"),
    "undefined": ("CHECK: [[WROK]]", "did you mean WORK?"),
}, is_an_error)
