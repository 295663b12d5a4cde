package builtins_test

import (
	"context"
	"fmt"
	"log"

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
