package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// supervised calls work, under supervision if args may start programs. It looks
// at them before cobra does, because a worker repeats all that comes first.
func supervised(args []string, work func() int) int {
	switch {
	case !supervisor.IsNeeded(args), slices.Equal(args, []string{"dox"}) && isRedirected(os.Stdin):
		return work()
	case supervisor.UsesStdin(args) && args[0] != "dox":
		proc.AwaitForeground()
	}
	return proc.Supervise(work, func(line string) { fmt.Fprintln(os.Stderr, "starcheck:", visible.Escape(line)) })
}
