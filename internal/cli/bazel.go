package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/starcheck/starcheck/suite"
)

// followBazel fills in what Bazel's test protocol asks for and the flags have not said.
func followBazel(cfg *suite.Config) error {
	if cfg.Run == "" {
		cfg.Run = os.Getenv("TESTBRIDGE_TEST_ONLY")
	}
	cfg.History = cfg.History && os.Getenv("TEST_SRCDIR") == "" // a test may not write among its inputs
	if total := os.Getenv("TEST_TOTAL_SHARDS"); total != "" && total != "0" {
		count, countErr := strconv.Atoi(total)
		index, indexErr := strconv.Atoi(os.Getenv("TEST_SHARD_INDEX"))
		switch {
		case countErr != nil || indexErr != nil || index < 0 || index >= count:
			return fmt.Errorf("TEST_SHARD_INDEX is %q and TEST_TOTAL_SHARDS is %q; want an index from 0, below the total", os.Getenv("TEST_SHARD_INDEX"), total)
		case cfg.Shard == suite.Shard{}:
			cfg.Shard = suite.Shard{Index: index + 1, Count: count}
		}
	}
	if file := os.Getenv("TEST_SHARD_STATUS_FILE"); file != "" { // it says that we know of shards
		return os.WriteFile(file, nil, 0o644)
	}
	return nil
}
