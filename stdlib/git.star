"""Git repositories whose commits have the same hashes on every machine and in every run. It needs git 2.32."""

load("_shared.star", "refuse", "want_texts", "want_type")

_DATE = "2020-01-01T00:00:00Z"

_IDENTITY = {
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_AUTHOR_DATE": _DATE,
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
    "GIT_COMMITTER_DATE": _DATE,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
}

_ISOLATION = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "XDG_CONFIG_HOME": "/dev/null",  # git finds the user's ignore and attributes files here
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "maintenance.auto",  # it would go on in the background
    "GIT_CONFIG_VALUE_0": "false",
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_CONFIG_PARAMETERS": None,
    "GIT_DEFAULT_REF_FORMAT": None,
    "GIT_DIR": None,
    "GIT_COMMON_DIR": None,
    "GIT_WORK_TREE": None,
    "GIT_INDEX_FILE": None,
    "GIT_OBJECT_DIRECTORY": None,
}

_write_files = files

def git(*args, **options):
    """Runs git with a fixed author and date and without the user's or the machine's settings, and returns the result.

    Each argument is one word. The options are those of run(), so cwd names the repository.
    """
    if not want_texts("git", "args", args):
        refuse("git", "args", "must name a command")
    if " " in args[0] and not args[0].startswith("-"):
        refuse("git", "args", 'are one word each, as in git("log", "--oneline"), not %r' % args[0])
    env = options.pop("env", {})
    want_type("git", "env", env, ["dict"], "a dict")
    return run(["git"] + list(args), env = _IDENTITY | _ISOLATION | env, **options)

def git_init(dir = ".", branch = "main"):
    """Makes an empty SHA-1 repository, and gives the case's later commands the fixed author and date too.

    The author and committer are Test <test@example.com>, at 2020-01-01T00:00:00Z.
    """
    want_type("git_init", "dir", dir, ["string"], "a string")
    want_type("git_init", "branch", branch, ["string"], "a string")
    mkdir(dir)
    git("init", "--quiet", "--template=", "--initial-branch=" + branch, cwd = dir)
    mkdir(dir + "/.git/hooks")
    for name, value in _IDENTITY.items():
        setenv(name, value)

def git_commit(message, files = {}, dir = ".", date = "2020-01-01T00:00:00Z"):
    """Commits all that has changed in a repository, even if that is nothing, and returns the commit's full hash.

    - files: files to write first, from dir, in either form that files() takes.
    - dir: the repository.
    - date: an RFC 3339 time for the author and the committer.
    """
    want_type("git_commit", "message", message, ["string"], "a string")
    want_type("git_commit", "files", files, ["dict", "string"], "a dict or a string")
    want_type("git_commit", "dir", dir, ["string"], "a string")
    if not message.strip():
        refuse("git_commit", "message", "is empty")

    # git would complete a partial date from the clock.
    if type(date) != "string" or not re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[-+]\d\d:\d\d)\z", date):
        refuse("git_commit", "date", "must be a time such as %r, not %r" % (_DATE, date))
    if not exists(dir + "/.git"):
        refuse("git_commit", "dir", "%r is not the top of a repository; call git_init() first" % dir)
    if files:
        here = abspath()
        cd(dir)
        _write_files(files)
        cd(here)
    git("add", "--all", cwd = dir)
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    git("commit", "--quiet", "--allow-empty", "--message=" + message, cwd = dir, env = dates)
    return git("rev-parse", "HEAD", cwd = dir).stdout.strip()
