load("_loop.star", "f")
g = f
