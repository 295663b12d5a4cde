// Bench times starcheck beside the tools that it replaces, on the same work.
//
// Usage, from this directory:
//
//	go run . [-runs N] [ROW...]
//
// It exits with 1 if a row misses its target, and with 2 if one could not be
// measured or a tool gave the wrong verdict.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

var errMissed = errors.New("a target was missed")

func main() {
	runs := flag.Int("runs", 5, "time each tool `N` times")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := bench(ctx, flag.Args(), *runs)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		if errors.Is(err, errMissed) {
			os.Exit(1)
		}
		os.Exit(2)
	}
}

func bench(ctx context.Context, names []string, runs int) error {
	if runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "starcheck-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	const layout = "%-19s %-10s %9s %9s %6s %13s %9s  %s\n"
	fmt.Printf(layout, "row", "peer", "starcheck", "peer", "ratio", "starcheck MiB", "peer MiB", "target")
	var verdict error
	var everyday []float64
	judge := func(met bool, target string) string {
		if !met {
			verdict = errMissed
			return "MISSED: " + target
		}
		return "met: " + target
	}
	for _, r := range chosen {
		ours, theirs, err := lab(dir).compare(ctx, r, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		ratio := ours.seconds / theirs.seconds
		target := fmt.Sprintf("ratio at most %g", r.maxRatio)
		if r.maxMiB > 0 {
			target += fmt.Sprintf(", under %g MiB", r.maxMiB)
		}
		target = judge(ratio <= r.maxRatio && (r.maxMiB == 0 || ours.mib < r.maxMiB), target)
		if r.everyday {
			everyday = append(everyday, ratio)
		}
		fmt.Printf(layout, r.name, r.peer.tool.name,
			fmt.Sprintf("%.4gs", ours.seconds), fmt.Sprintf("%.4gs", theirs.seconds), fmt.Sprintf("%.3f", ratio),
			fmt.Sprintf("%.0f", ours.mib), fmt.Sprintf("%.0f", theirs.mib), target)
	}
	if len(everyday) == len(everydayRows()) {
		const most = 0.5
		mean := geometricMean(everyday)
		fmt.Printf(layout, "everyday-mean", scriptsTest.name, "", "", fmt.Sprintf("%.3f", mean), "", "",
			judge(mean <= most, fmt.Sprint("ratio at most ", most)))
	}
	return verdict
}

// choose returns the rows with these names, or all of them for none.
func choose(names []string) (chosen []row, err error) {
	all := rows()
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, r := range all {
		known = append(known, r.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("no row %q; there are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func geometricMean(ratios []float64) float64 {
	product := 1.0
	for _, ratio := range ratios {
		product *= ratio
	}
	return math.Pow(product, 1/float64(len(ratios)))
}
