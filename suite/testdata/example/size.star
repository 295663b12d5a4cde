write("note", "hello")
check_size("note")
check_size("note", most = 4)
