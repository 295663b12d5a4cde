package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func confineFlags(flags *pflag.FlagSet, cfg *project.Config) {
	flags.BoolVar(&cfg.Confine, "confine", false, "let programs write only in their case's directories, /dev and what is writable (Linux)")
	flags.Func("writable", "let confined programs write in `PATH` too; can be repeated", func(path string) error {
		if path == "" {
			return errors.New("the path is empty")
		}
		path, err := filepath.Abs(path)
		cfg.Writable = append(cfg.Writable, path)
		return err
	})
}

type rerunFunc = func(c event.Case, target string) (rerun, accept string)

// rerunConfined adds cfg's confinement to the commands that a report advises,
// which could end otherwise without it.
func rerunConfined(cfg project.Config, advise rerunFunc) rerunFunc {
	var flags string
	if cfg.Confine {
		flags = " --confine"
	}
	for _, path := range cfg.Writable {
		flags += " --writable " + cmdline.Quote(path)
	}
	if flags == "" {
		return advise
	}
	return func(c event.Case, target string) (rerun, accept string) {
		command := "starcheck " + cmdline.Quote(target)
		rerun, accept = command+" -v", command+" --update"
		if advise != nil {
			rerun, accept = advise(c, target)
		}
		if accept != "" {
			accept += flags
		}
		return rerun + flags, accept
	}
}
