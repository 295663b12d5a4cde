package cli_test

import (
	"fmt"
	"os"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/cli"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/suite"
)

// A main function would call os.Exit(cli.Main(cfg)).
func ExampleMain() {
	cfg := suite.Config{Builtins: []interp.Builtin{{
		Name: "product", Doc: "Is the name of the product under test.", Value: starlark.String("notes"),
	}}}
	defer func(own []string) { os.Args = own }(os.Args)
	os.Args = []string{"acmecheck", "doc", "product"}
	fmt.Println(cli.Main(cfg))
	// Output:
	// product
	//     Is the name of the product under test.
	// 0
}
