package world

import (
	"context"

	"github.com/starcheck/starcheck/event"
)

// Build runs shell text in the root, with the caller's environment and $BIN and
// $ROOT. What it leaves running lasts until Close. The error is as for World.Run.
func (h *Host) Build(ctx context.Context, script string) (event.Command, error) {
	cmd := Shell(script)
	cmd.Dir = h.settings.Root
	env := h.callerEnv()
	env["BIN"], env["ROOT"] = h.dirs.bin(), h.settings.Root
	defer h.procs.Rest()
	return h.run(ctx, h.procs, cmd, env)
}
