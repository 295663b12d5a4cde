load("@stdlib//files.star", "check_file")

run("printenv NAME", stdout = "Ada")
check_file("greeting", "hello")
remove("greeting")
