load("@stdlib//git.star", "git", "git_commit", "git_init")
load("//tests/_self.star", "refuses")

# The SHA-1 of a root commit by the fixed author, with one file.
FIRST = "439b9b5b40154440176e0f4a341e0b4d08491c45"

def test_a_commit_has_a_known_hash():
    git_init()
    assert_eq(git_commit("Add a", {"a.txt": "one\r\n"}), FIRST)
    check_lines(git("log", "--format=%an <%ae> %at %D"), "Test <test@example.com> 1577836800 HEAD -> main")

def test_the_users_settings_change_nothing():
    home = getenv("HOME")
    write(home + "/.gitconfig", "[init]\ndefaultBranch = trunk\n[core]\nautocrlf = true\n[commit]\ngpgSign = true\n")
    write(home + "/.config/git/ignore", "*.txt\n")
    write(home + "/.config/git/attributes", "* text\n")
    for name, value in {"GIT_DEFAULT_HASH": "sha256", "GIT_AUTHOR_NAME": "Other", "GIT_DIR": home + "/elsewhere", "TZ": "EST5"}.items():
        setenv(name, value)
    git_init("my repo")
    assert_eq(git_commit("Add a", {"a.txt": "one\r\n"}, dir = "my repo"), FIRST)
    check_lines(git("branch", cwd = "my repo"), "* main")
    assert_eq(glob("*"), ["my repo"])

def test_the_cases_own_commands_make_the_same_commit():
    git_init()
    write("a.txt", "one\r\n")
    check_lines(sh("git add .; git commit -qm 'Add a'; git rev-parse HEAD"), FIRST)

def test_branches_dates_and_empty_commits():
    git_init(branch = "dev")
    git_commit("--start", date = "2021-02-03T04:05:06+01:00")
    check_lines(git("log", "--format=%s %cI %D"), "--start 2021-02-03T04:05:06+01:00 HEAD -> dev")

def test_mistakes_are_named():
    refuses("git.star", r'git_commit("x")', 'git_commit: dir "." is not the top of a repository; call git_init() first')
    refuses("git.star", r'git_commit("x", date = "2020-01-01")', "git_commit: date must be a time such as")
    refuses("git.star", r'git_commit("")', "git_commit: message is empty")
    refuses("git.star", r'git("log --oneline")', "git: args are one word each")
    assert_fails(lambda: git("log"), "exited with status 128")
    refuses("git.star", r'git_init(1)', "git_init: dir must be a string, not int")
