package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/secret"
)

type rerunFunc = func(c event.Case, target string) (rerun, accept string)

// rerunWith returns the advice for cases that run as `starcheck WORDS... TARGET`.
func rerunWith(words ...string) rerunFunc {
	return func(_ event.Case, target string) (rerun, accept string) {
		line := cmdline.Join(slices.Concat([]string{"starcheck"}, words, []string{target}))
		return line + " -v", line + " --update"
	}
}

// rerunWithFlags adds the flags that affect a case's verdict, such as --env, to the commands that a report suggests.
func rerunWithFlags(cfg project.Config, advise rerunFunc) rerunFunc {
	var flags string
	if cfg.Confine {
		flags = " --confine"
	}
	for _, path := range cfg.Writable {
		flags += " --writable " + cmdline.Quote(path)
	}
	for _, entry := range cfg.CaseEnv {
		name, value, _ := strings.Cut(entry, "=")
		if os.Getenv(name) == value || secret.FromEnv(cfg.CaseEnv).In(value) != "" {
			entry = name
		}
		flags += " --env " + cmdline.Quote(entry)
	}
	if cfg.TimeoutScale != 0 {
		flags += fmt.Sprint(" --timeout-scale ", cfg.TimeoutScale)
	}
	if cfg.FailOnSkip {
		flags += " --fail-on-skip"
	}
	if flags == "" {
		return advise
	} else if advise == nil {
		advise = rerunWith()
	}
	return func(c event.Case, target string) (rerun, accept string) {
		rerun, accept = advise(c, target)
		if accept != "" {
			accept += flags
		}
		return rerun + flags, accept
	}
}
