package suite

import (
	"context"
	"fmt"

	"github.com/starcheck/starcheck/internal/bazel"
)

// followBazel fills in what Bazel asks for and cfg has not said. It returns a warning
// for each setting that leaves cases out, since no command line shows it.
func (cfg *Config) followBazel(ctx context.Context) (warnings []string) {
	asked := bazel.From(ctx)
	cfg.History = cfg.History && !asked.ReadOnly
	if asked.Filter != "" && cfg.Run == "" {
		cfg.Run = asked.Filter
		warnings = append(warnings, "only cases that match "+cfg.Run+" run, as TESTBRIDGE_TEST_ONLY says")
	}
	if asked.Shards > 1 && cfg.Shard == (Shard{}) {
		cfg.Shard = Shard{Index: asked.Shard, Count: asked.Shards}
		warnings = append(warnings,
			fmt.Sprintf("only shard %d of %d runs, as TEST_SHARD_INDEX and TEST_TOTAL_SHARDS say", asked.Shard, asked.Shards))
	}
	return warnings
}
