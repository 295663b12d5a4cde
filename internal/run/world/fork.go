package world

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// NoTimeout is a time limit that is never reached.
const NoTimeout = time.Duration(math.MaxInt64 / 2)

// Fork makes a world for one round of the case, with private copies of its
// directories and environment. Its steps are not reported. Several goroutines may
// fork at once, as long as w is not otherwise used. The caller must call End.
func (w *World) Fork(ctx context.Context, limit time.Duration) (*World, error) {
	set, err := w.host.dirs.take()
	if err != nil {
		return nil, fmt.Errorf("cannot make the round's directories: %w", err)
	}
	dirs := set.path
	for i, dir := range w.dirs.all() {
		if err := fsutil.Clone(ctx, dir, dirs.all()[i]); err != nil {
			_ = w.host.dirs.release(set, false) // the run's end tries again, and reports it
			return nil, fmt.Errorf("cannot copy the case's directories for a round: %w", err)
		}
	}
	round := &World{host: w.host, parent: w, of: w.of, dirs: dirs, dirSet: set, cwd: w.cwd, env: maps.Clone(w.env)}
	if fsutil.Within(string(w.dirs), w.cwd) {
		round.cwd = string(dirs) + strings.TrimPrefix(w.cwd, string(w.dirs))
	}
	// Variables follow the copy, unless the script gave them paths of its own.
	original := w.host.caseEnv(w.dirs)
	for name, value := range w.host.caseEnv(dirs) {
		if current, ok := w.env[name]; ok && current == original[name] {
			round.env[name] = value
		}
	}
	round.clock = startClock(ctx, limit, "round")
	round.ctx = round.clock.ctx
	return round, nil
}

// Portable replaces the paths of Dirs in text by placeholders such as {{WORK}}. In a
// round, the directories that it was copied from count too.
func (w *World) Portable(text string) string {
	for ; w != nil; w = w.parent {
		text = golden.Portable(text, w.namedDirs())
	}
	return text
}

// rememberedPrints bounds what a round keeps of its own output.
const rememberedPrints = 20

// addUnreported gives a round's failure what a case's steps would have shown.
func (w *World) addUnreported(f *event.Failure) {
	if f.From == "" {
		f.Command = cmp.Or(f.Command, w.lastCommand())
	}
	if len(w.printed) > 0 {
		f.Notes = append(slices.Clip(f.Notes), event.Note{Label: "printed", Text: strings.Join(w.printed, "")})
	}
}
