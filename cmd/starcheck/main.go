// Starcheck tests command-line programs with Starlark scripts.
package main

import (
	"os"

	"github.com/starcheck/starcheck/cli"
	_ "github.com/starcheck/starcheck/internal/sys/proc/supervisor/early" // for a quick start
	"github.com/starcheck/starcheck/suite"
)

func main() { os.Exit(cli.Main(suite.Config{})) }
