def check_greeting(text):
    check_lines(text, "hello")
