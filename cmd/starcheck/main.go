// Starcheck tests command-line programs with Starlark scripts.
package main

import (
	"os"

	"github.com/starcheck/starcheck/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
