def needs_curl():
    require("curl")

suite(
    tests = ["tests"],
    setup = needs_curl,
    timeout = "20s",
)
