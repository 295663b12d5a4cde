package early

import (
	"os"
	"syscall"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

// init leaves every unusual start and end to main, which has the means to clean up.
func init() {
	hasRole := os.Getenv(supervisor.RoleVariable) != "" || os.Getenv(supervisor.WatchdogVariable) != ""
	args := os.Args[min(1, len(os.Args)):]
	if !supervisor.IsNeeded(args) || supervisor.UsesStdin(args) || hasRole {
		return
	}
	if child := supervisor.StartFirst(); child != nil {
		if child.Wait(); child.LeftNothing() {
			syscall.Exit(child.Status.ExitStatus())
		}
		supervisor.Early = child
	}
}
