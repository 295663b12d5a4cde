write("Makefile", dedent("""
    NAME = makefile
    show:
    \t@echo $(NAME)
"""))

def takes_the_value(row):
    check_lines(run(["make"] + row.args, env = {"NAME": "environment"}), row.want)

test_precedence = each({
    "the makefile beats the environment": struct(args = [], want = "makefile"),
    "the environment wins under -e": struct(args = ["-e"], want = "environment"),
    "an argument beats both": struct(args = ["-e", "NAME=argument"], want = "argument"),
}, takes_the_value)
