// Package cli is the whole starcheck command, for a program that adds its own built-ins and libraries.
package cli

import (
	"os"

	command "github.com/starcheck/starcheck/internal/cli"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/suite"
)

// Main runs the command on the process's arguments, and returns its exit status. Flags start
// from cfg, and every subcommand knows its Builtins and Libraries.
//
// It takes over the process's signals and may execute the program again, so call it first
// thing in main, and exit with its result.
func Main(cfg suite.Config) int { return command.Main(os.Args[1:], project.Config(cfg)) }
