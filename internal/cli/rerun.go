package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/secret"
)

const failOnSkipFlag = "--fail-on-skip"

// verdictFlags spells the flags that affect a case's verdict, such as --env. It leaves out the values of secrets.
func (a *app) verdictFlags(cfg project.Config) (words []string) {
	if cfg.Confine {
		words = append(words, "--confine")
	}
	for _, path := range cfg.Writable {
		words = append(words, "--writable", path)
	}
	for _, entry := range cfg.CaseEnv {
		name, value, _ := strings.Cut(entry, "=")
		if own, set := os.LookupEnv(name); set && own == value || secret.FromEnv(cfg.Environ()).In(value) != "" {
			entry = name
		}
		words = append(words, "--env", entry)
	}
	if cfg.Timeout != a.base.Timeout {
		words = append(words, "--timeout", cfg.Timeout.String())
	}
	if cfg.TimeoutScale != 0 {
		words = append(words, "--timeout-scale", fmt.Sprint(cfg.TimeoutScale))
	}
	if cfg.FailOnSkip {
		words = append(words, failOnSkipFlag)
	}
	return words
}

// withFlags adds the result of verdictFlags to the commands that a report suggests.
func withFlags(text report.TextOptions, words []string) report.TextOptions {
	advise, flags := text.Rerun, ""
	if advise == nil {
		advise = report.RerunWith()
	}
	for _, word := range words {
		flags += " " + cmdline.Quote(word)
	}
	text.Rerun = func(c event.Case, target string) (rerun, accept string) {
		rerun, accept = advise(c, target)
		if accept != "" {
			accept += flags
		}
		return rerun + flags, accept
	}
	text.HuntFlags = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == failOnSkipFlag // repeat does not take it
	})
	return text
}
