load("_pool.star", "g")
f = g
