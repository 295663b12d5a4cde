package littlecheck

import (
	"errors"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "littlecheck", Claims: "a file with a RUN line or a #! line", Listed: true,
	Params: "substitutions={}",
	Doc: `- littlecheck: globs, from the root, of files in littlecheck's format.
- substitutions: what %name stands for in their RUN lines.`,
	New: func(_ *format.Project, args *eval.Call) format.Format {
		if args == nil {
			return Options{}
		}
		return Options{Substitutions: args.TextMap("substitutions")}
	},
}

// Claim takes a named file that says how it is to be run. As the original does, it takes any in CallerDir.
func (o Options) Claim(path format.Path) string {
	if o.CallerDir != "" || path.Named && !path.IsDir && saysHowToRun(path.Abs) {
		return path.Abs
	}
	return ""
}

// saysHowToRun reports whether a file has a RUN line or a #! line. It is also true for an unreadable file, so that its
// case reports the error.
func saysHowToRun(path string) bool {
	text, err := fsutil.ReadFile(path, maxFile)
	if err == nil {
		_, err = parse("", strings.ToValidUTF8(text, "?"), true)
	}
	f, ok := errors.AsType[*event.Failure](err)
	return !ok || f.Message != noRunLine
}

// Cases returns the file as one case.
func (o Options) Cases(file format.File) ([]format.Case, error) {
	if o.Path = file.Abs; o.CallerDir != "" {
		o.Path = file.Given
	}
	return format.Whole(func(w *world.World) error { return Run(w, o) }), nil
}
