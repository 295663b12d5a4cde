r = run("echo yes")
r.stdout == "no"
