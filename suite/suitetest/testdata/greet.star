def test_greets():
    run("greet -greeting hi Ada", stdout = "hi Ada")

def test_has_only_its_own_flags():
    run("greet -h", stderr = ["Usage of {{.*}}greet:", "-greeting string", 'what to say (default "hello")'])
