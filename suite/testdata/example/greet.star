load("@acme//greet.star", "greeting")

assert_eq(greeting, "hello")
