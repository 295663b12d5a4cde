// Starcheck tests command-line programs with Starlark scripts.
package main

import (
	"os"

	"github.com/starcheck/starcheck/cli"
	"github.com/starcheck/starcheck/suite"
)

func main() { os.Exit(cli.Main(suite.Config{})) }
