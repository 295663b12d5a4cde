// Package supervisor is the process that the user sees. It starts the worker, a second
// copy of the program, forwards signals to it and waits for it.
//
// It imports only a few basic packages, so that package early can run it before Go has initialized the others.
package supervisor

// IsNeeded reports whether a command line, without the program's name, may start programs.
func IsNeeded(args []string) bool {
	if len(args) == 0 {
		return true
	}
	switch args[0] {
	case "version", "--version", "help", "--help", "-h", "completion", "__complete", "__completeNoDesc",
		"init", "doc", "list", "filecheck", "results", "classify", "review", "history":
		return false
	}
	return true
}

// UsesStdin reports whether a command line needs a look at standard input before a worker starts.
func UsesStdin(args []string) bool {
	return len(args) > 0 && (args[0] == "dox" || args[0] == "shell" || args[0] == "record")
}
