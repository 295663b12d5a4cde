package cli

import (
	"fmt"
	"os"

	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// supervised calls work, under supervision if args may start programs. It looks
// at them before cobra does, because a worker repeats all that comes first.
func supervised(args []string, work func() int) int {
	if len(args) > 0 {
		switch args[0] {
		case "version", "--version", "help", "--help", "-h", "completion", "__complete", "__completeNoDesc",
			"init", "doc", "list", "filecheck", "results", "classify", "review", "history":
			return work()
		case "dox":
			if len(args) == 1 && isRedirected(os.Stdin) {
				return work()
			}
		case "shell", "record":
			proc.AwaitForeground()
		}
	}
	return proc.Supervise(work, func(line string) { fmt.Fprintln(os.Stderr, "starcheck:", visible.Escape(line)) })
}
