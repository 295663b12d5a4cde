suite(
    tests = ["tests"],
    path = ["bin"],
)
