// Package bazel reads what Bazel's test protocol asks of a run. The command puts that in
// the run's context. An embedded run has none, since there the protocol is meant for its host.
package bazel

import (
	"context"
	"fmt"
	"os"
	"strconv"
)

// A Request is what the protocol's variables say. Its zero value asks for nothing.
type Request struct {
	Filter        string
	Shard, Shards int  // Shard counts from 1
	ReadOnly      bool // the project is among the test's inputs
}

type key struct{}

// Follow returns a context with this process's Request, and tells Bazel that shards are understood.
func Follow(ctx context.Context) (context.Context, error) {
	r := Request{Filter: os.Getenv("TESTBRIDGE_TEST_ONLY"), ReadOnly: os.Getenv("TEST_SRCDIR") != ""}
	if total := os.Getenv("TEST_TOTAL_SHARDS"); total != "" && total != "0" {
		count, countErr := strconv.Atoi(total)
		index, indexErr := strconv.Atoi(os.Getenv("TEST_SHARD_INDEX"))
		if countErr != nil || indexErr != nil || index < 0 || index >= count {
			return ctx, fmt.Errorf("TEST_SHARD_INDEX is %q and TEST_TOTAL_SHARDS is %q; want an index from 0, below the total",
				os.Getenv("TEST_SHARD_INDEX"), total)
		}
		r.Shard, r.Shards = index+1, count
	}
	if file := os.Getenv("TEST_SHARD_STATUS_FILE"); file != "" {
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			return ctx, err
		}
	}
	return With(ctx, r), nil
}

// With returns a context that carries r.
func With(ctx context.Context, r Request) context.Context { return context.WithValue(ctx, key{}, r) }

// From returns the context's Request.
func From(ctx context.Context) Request {
	r, _ := ctx.Value(key{}).(Request)
	return r
}
