def plain_output():
    write("~/.sqliterc", ".headers off\n.mode list\n")

suite(setup = plain_output)
