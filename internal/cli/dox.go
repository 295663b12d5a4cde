package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/dox"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/gocmd"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/secret"
)

func (a *app) doxCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dox [--color WHEN] [GO TEST ARGUMENT...]",
		Short: "Show Go tests as sentences",
		Long: `dox runs go test -json with its arguments, and prints each package's tests as
sentences when the package ends. With no arguments, it reads the events from
standard input if that is a pipe or a file.

It exits with 0 if nothing went wrong and a test passed, a benchmark ran or
-list found a name. Otherwise it exits with 1.`,
		Example: `  starcheck dox ./...
  starcheck dox -race -count=20 -run Cache ./store
  go test -json ./... | starcheck dox`,
		DisableFlagParsing: true, // the flags are go's
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := a.cutColorFlags(args)
			if err != nil {
				return err
			}
			if len(args) == 1 && (args[0] == "-h" || args[0] == "--help") {
				return cmd.Help()
			}
			return a.dox(cmd.Context(), args)
		},
	}
}

// cutColorFlags applies the --color flags that lead args, and returns the rest.
func (a *app) cutColorFlags(args []string) ([]string, error) {
	for len(args) > 0 {
		name, when, joined := strings.Cut(args[0], "=")
		if name != "--color" {
			break
		}
		if args = args[1:]; !joined && len(args) > 0 {
			when, args = args[0], args[1:]
		}
		if err := a.color.Set(when); err != nil {
			return nil, fmt.Errorf("invalid argument %q for --color: %w", when, err)
		}
	}
	return args, nil
}

func (a *app) dox(ctx context.Context, args []string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	layout := report.NewDox(a.color.on(os.Stdout))
	secrets := secret.FromEnv(os.Environ())
	show := func(text string) error {
		_, err := io.WriteString(report.Quoting(os.Stdout), secrets.Mask(text))
		if err != nil {
			stop(err) // standard output is closed
		}
		return err
	}
	handler := dox.Handler{
		Package: func(p dox.Package) error { return show(layout.Package(p)) },
		Text: func(line string) error {
			fmt.Fprint(report.Quoting(os.Stderr), report.DoxDiagnostic(secrets.Mask(line)))
			return nil
		},
	}

	var summary dox.Summary
	var err error
	if len(args) == 0 && isRedirected(os.Stdin) {
		summary, err = dox.Read(untilDone(ctx, os.Stdin), handler)
	} else {
		summary, err = runGoTest(ctx, args, handler)
	}
	if signal, ok := errors.AsType[interrupt](context.Cause(ctx)); ok {
		a.explain(signal)
		return signal
	}
	if err != nil || summary.OK() {
		return err
	}
	return cmp.Or(show(layout.Verdict(summary)), error(exitStatus(exitFailed)))
}

// isRedirected reports whether f is a file or a pipe, which some parents make of a socket.
func isRedirected(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0)
}

// untilDone returns a reader of in that fails once ctx ends, even during a blocked read.
func untilDone(ctx context.Context, in io.Reader) io.Reader {
	const chunk = 256 << 10 // each one costs two changes of thread
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.CopyBuffer(w, struct{ io.Reader }{in}, make([]byte, chunk)) // a file would use its own buffer
		w.CloseWithError(err)
	}()
	return bufio.NewReaderSize(r, chunk)
}

func runGoTest(ctx context.Context, args []string, handler dox.Handler) (dox.Summary, error) {
	path, err := proc.LookPath("go", os.Getenv("PATH"), currentDir())
	if err != nil {
		return dox.Summary{}, err
	}
	env := os.Environ()
	if os.Getenv("GOTMPDIR") == "" && !slices.Contains(args, "-work") { // a go that is killed leaves its work directory
		if parent, err := filepath.Abs(os.TempDir()); err == nil {
			temp, err := proc.NewTempDir(parent, "sc")
			if err != nil {
				return dox.Summary{}, err
			}
			defer func() { _ = temp.Remove() }() // go has emptied it, unless it was killed
			env = append(env, "GOTMPDIR="+temp.Path)
		}
	}
	group := proc.Group{InheritUmask: true}
	defer group.Close()
	reader := dox.NewReader(handler)
	result, runErr := group.Run(ctx, proc.Spec{
		Path: path, Args: gocmd.Test(args...), Env: env,
		Stdout: reader, Stderr: reader.Stderr(),
		Gentle: sys.Interrupt, // at which go removes its work directory
	})
	summary, err := reader.Finish()
	summary.ExitStatus = result.Status
	return summary, cmp.Or(runErr, err)
}
