package world

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// Build runs strict shell text in the root, with the caller's environment and $BIN, $ROOT and any $CACHE.
// What it leaves running lasts until Close. The results are as for World.RunShell.
func (h *Host) Build(ctx context.Context, script, cache string) (event.Command, *shell.Finding, error) {
	text := h.withShell(ShellText{Script: script})
	cmd := text.in(Command{Dir: h.settings.Root})
	env := h.callerEnv()
	env["BIN"], env["ROOT"] = h.dirs.bin(), h.settings.Root
	if cache != "" {
		env["CACHE"] = cache
	}
	spec, err := h.spec(cmd, env)
	if err != nil {
		return event.Command{Text: cmd.Text}, nil, err
	}
	defer func() {
		if !h.procs.Rest() {
			h.dirs.noReuse.Store(true)
		}
	}()
	return h.runShell(text, spec, func(spec proc.Spec) (event.Command, error) {
		return runSpec(ctx, h.procs, spec, cmd.Text)
	})
}

// CheckDirectories says what is wrong with Settings.Path, or with Writable in a confined run.
// Call it after the build, which may make them.
func (h *Host) CheckDirectories() error {
	if h.writable != nil {
		if _, err := h.writable(); err != nil {
			return err
		}
	}
	for _, entry := range h.settings.Path {
		const aCase = "/dev/null/case" // whose directories only it can fill
		if dir := h.pathEntry(entry, h.expandable(aCase)); !fsutil.IsDir(dir) && !strings.HasPrefix(dir, aCase) {
			return fmt.Errorf("the path entry %q is no directory, "+
				"so programs from elsewhere would run in place of its own%s",
				entry, suggest.Hint(filepath.Base(dir), fsutil.Names(filepath.Dir(dir))))
		}
	}
	return nil
}
