package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/suite"
)

// A shardFlag is I/N.
type shardFlag suite.Shard

func (s *shardFlag) Type() string { return "I/N" }

func (s *shardFlag) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	var indexErr, countErr error
	s.Index, indexErr = strconv.Atoi(index)
	s.Count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil || s.Index < 1 || s.Index > s.Count {
		return errors.New("want I/N, with I from 1 to N")
	}
	return nil
}

// A seedFlag sets Config.Shuffle.
type seedFlag struct{ seed **uint64 }

const anySeed = "random"

func (s seedFlag) Type() string   { return "SEED" }
func (s seedFlag) String() string { return "" }

func (s seedFlag) Set(text string) error {
	seed, err := strconv.ParseUint(text, 10, 64)
	if text == anySeed {
		seed = uint64(rand.Uint32()) // short enough to type, and for any JSON reader
	} else if err != nil {
		return errors.New("want a whole number, as an earlier run printed")
	}
	*s.seed = &seed
	return nil
}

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
