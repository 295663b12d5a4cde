package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A colorFlag is "auto", "always" or "never".
type colorFlag string

func (c *colorFlag) String() string { return string(*c) }
func (c *colorFlag) Type() string   { return "WHEN" }

func (c *colorFlag) Set(text string) error {
	if text != "auto" && text != "always" && text != "never" {
		return errors.New("want auto, always or never")
	}
	*c = colorFlag(text)
	return nil
}

func (c *colorFlag) on(f *os.File) bool {
	return *c == "always" || *c == "auto" && os.Getenv("NO_COLOR") == "" && isScreen(f)
}

// isScreen reports whether f is a terminal that understands escape sequences.
func isScreen(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func screenWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 stands for unknown
	return width
}

// A durationFlag is a time above zero, in seconds or as a text such as 1m30s.
type durationFlag time.Duration

func (d *durationFlag) Type() string { return "DURATION" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	parsed, err := eval.ParseDuration(text)
	if err != nil || parsed == 0 {
		return errors.New("want a number of seconds above zero, or a duration such as 1m30s")
	}
	*d = durationFlag(parsed)
	return nil
}

// A countFlag is a whole number above zero; its zero value stands for the default.
type countFlag int

func (n *countFlag) String() string { return strconv.Itoa(int(*n)) }
func (n *countFlag) Type() string   { return "N" }

func (n *countFlag) Set(text string) error {
	parsed, err := strconv.Atoi(text)
	if err != nil || parsed < 1 {
		return errors.New("want a whole number above zero")
	}
	*n = countFlag(parsed)
	return nil
}

func shardFlag(flags *pflag.FlagSet, shard *plan.Shard) {
	flags.Func("shard", "only one part of the cases: `I/N` is part I of N", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		var indexErr, countErr error
		shard.Index, indexErr = strconv.Atoi(index)
		shard.Count, countErr = strconv.Atoi(count)
		if indexErr != nil || countErr != nil || shard.Index < 1 || shard.Index > shard.Count {
			return errors.New("want I/N, with I from 1 to N")
		}
		return nil
	})
}

func shuffleFlag(flags *pflag.FlagSet, cfg *project.Config) {
	const anySeed = "random"
	flags.Func("shuffle", "start cases in a random order, or in that of an earlier `SEED`", func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		if text == anySeed {
			seed = uint64(rand.Uint32()) // short enough to type, and for any JSON reader
		} else if err != nil {
			return errors.New("want a whole number, as an earlier run printed")
		}
		cfg.Shuffle = &seed
		return nil
	})
	flags.Lookup("shuffle").NoOptDefVal = anySeed
}

// checkSeedIsJoined returns an error for "--shuffle 5", where the seed would be taken for a path.
func checkSeedIsJoined(cfg project.Config, paths []string) error {
	for _, path := range paths {
		if _, err := strconv.ParseUint(path, 10, 64); err != nil || cfg.Shuffle == nil {
			continue
		}
		if root, _, _ := project.Locate(cfg); !fsutil.Exists(path) && !fsutil.Exists(filepath.Join(root, path)) {
			return fmt.Errorf("%s: no such file or directory; did you mean --shuffle=%[1]s?", path)
		}
	}
	return nil
}

func confineFlags(flags *pflag.FlagSet, cfg *project.Config) {
	flags.BoolVar(&cfg.Confine, "confine", cfg.Confine,
		"let programs write only in their case's directories and /dev (Linux)")
	flags.Func("writable", "let confined programs write in `PATH` too; can be repeated", func(path string) error {
		if path == "" {
			return errors.New("the path is empty")
		}
		path, err := filepath.Abs(path)
		cfg.Writable = append(cfg.Writable, path)
		return err
	})
}
