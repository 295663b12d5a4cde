load("_loop.star", "f")
f()
