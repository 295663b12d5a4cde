package builtins_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/interp"
)

// A script in memory needs only interp and builtins.
func Example() {
	standard, err := builtins.Standard(nil)
	if err != nil {
		log.Fatal(err)
	}
	script := `test_echo = each(["a", "b"], lambda word: check_lines(run(["echo", word]), "a"))`
	ends, err := interp.Exec(context.Background(), interp.Options{Builtins: standard}, "echo.star", script)
	if err != nil {
		log.Fatal(err)
	}
	for _, end := range ends {
		fmt.Println(end.Verdict, end.ID)
	}
	// Output:
	// pass echo.star::test_echo/a
	// fail echo.star::test_echo/b
}

// A script in memory gets its variables and its time limit from the options, and no project unless they name one.
func ExampleOnly() {
	options := interp.Options{Builtins: builtins.Only("sh"), CaseEnv: []string{"NAME=Ada"}, Timeout: 10 * time.Second}
	script := `
def test_allowed():
    sh("echo $NAME", stdout = "Ada")
def test_forbidden():
    write("a", "")
`
	ends, err := interp.Exec(context.Background(), options, "a.star", script)
	for _, end := range ends {
		fmt.Println(end.Verdict, end.Name)
	}
	fmt.Println(err)
	// Output:
	// pass test_allowed
	// fail test_forbidden
	// <nil>
}
