package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
)

// applyBazelEnv applies the variables of Bazel's test protocol, except where a flag overrides them. It
// returns a warning for each one that leaves cases out, since the command line does not show it.
func applyBazelEnv(cfg *project.Config) (warnings []string, err error) {
	cfg.History = cfg.History && os.Getenv("TEST_SRCDIR") == "" // the project is among the test's inputs
	if filter := os.Getenv("TESTBRIDGE_TEST_ONLY"); filter != "" && cfg.Run == "" {
		cfg.Run = filter
		warnings = append(warnings, "only cases that match "+filter+" run, as TESTBRIDGE_TEST_ONLY says")
	}
	if total := os.Getenv("TEST_TOTAL_SHARDS"); total != "" && total != "0" {
		count, countErr := strconv.Atoi(total)
		index, indexErr := strconv.Atoi(os.Getenv("TEST_SHARD_INDEX"))
		if countErr != nil || indexErr != nil || index < 0 || index >= count {
			return nil, fmt.Errorf("TEST_SHARD_INDEX is %q and TEST_TOTAL_SHARDS is %q; "+
				"want an index from 0, below the total",
				os.Getenv("TEST_SHARD_INDEX"), total)
		}
		if count > 1 && cfg.Shard == (plan.Shard{}) {
			cfg.Shard = plan.Shard{Index: index + 1, Count: count}
			warnings = append(warnings,
				fmt.Sprintf("only shard %d of %d runs, as TEST_SHARD_INDEX and TEST_TOTAL_SHARDS say", index+1, count))
		}
	}
	if file := os.Getenv("TEST_SHARD_STATUS_FILE"); file != "" { // it tells Bazel that shards are understood
		err = os.WriteFile(file, nil, 0o644)
	}
	return warnings, err
}
