package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/cmdline"
	"github.com/starcheck/starcheck/internal/proc"
	"github.com/starcheck/starcheck/internal/repeat"
	"github.com/starcheck/starcheck/world"
)

// A repeatedProgram runs with the caller's environment, but for a private $TMPDIR in each round.
type repeatedProgram struct {
	*world.Host
	cmd world.Command
}

func newRepeatedProgram(f repeatFlags, args []string) (*repeatedProgram, error) {
	if f.bench != "" {
		args = append([]string{"-test.bench=" + f.bench}, args...)
	}
	dir := currentDir()
	host, err := world.NewHost(world.Settings{Root: dir, Timeout: world.NoTimeout})
	return &repeatedProgram{host, world.Command{
		Args: args, Dir: dir, AsCaller: true,
		Timeout: cmp.Or(f.timeout, world.DefaultTimeout), TimeoutSignal: syscall.SIGQUIT, Grace: f.killout,
	}}, err
}

func openBinary(f repeatFlags, args []string) (repeatable, error) {
	// As in a shell, but a bare name that is not on PATH may be a file here.
	path, err := proc.LookPath(f.binary, os.Getenv("PATH")+":.", currentDir())
	if err != nil {
		return nil, fmt.Errorf("--binary: %w", err)
	}
	p, err := newRepeatedProgram(f, args)
	p.cmd.Args = append([]string{path}, p.cmd.Args...)
	return p, err
}

func openGoTest(ctx context.Context, f repeatFlags, pkg string, args []string) (repeatable, error) {
	p, err := newRepeatedProgram(f, testFlags(args))
	if err != nil {
		return nil, err
	}
	if err := p.buildTest(ctx, pkg); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// buildTest builds a package's tests, given its directory or its import path, and aims cmd at them.
func (p *repeatedProgram) buildTest(ctx context.Context, pkg string) error {
	dir, err := filepath.Abs(pkg)
	if info, statErr := os.Stat(pkg); statErr != nil || !info.IsDir() {
		if dir, err = p.runGo(ctx, "list", "-f", "{{.Dir}}", "--", pkg); err == nil && (dir == "" || strings.Contains(dir, "\n")) {
			err = fmt.Errorf("%s must name exactly one Go package", pkg)
		}
	}
	if err != nil {
		return err
	}
	binary := filepath.Join(p.Bin(), filepath.Base(dir)+".test")
	if _, err := p.runGo(ctx, "-C", dir, "test", "-c", "-o", binary); err != nil {
		return err
	}
	if _, err := os.Stat(binary); err != nil {
		return fmt.Errorf("the Go package %s has no test files", pkg)
	}
	// go test passes -test.paniconexit0 too, so that an early exit is no pass.
	p.cmd.Dir, p.cmd.Args = dir, append([]string{binary, "-test.paniconexit0"}, p.cmd.Args...)
	return nil
}

func (p *repeatedProgram) runGo(ctx context.Context, args ...string) (string, error) {
	done, err := p.Build(ctx, cmdline.Join(append([]string{"go"}, args...)))
	if err == nil && done.Status != 0 {
		err = &event.Failure{Kind: event.KindStatus, Message: "cannot build the Go package's tests", Command: &done}
	}
	return strings.TrimSpace(done.Stdout), err
}

// testFlags spells the usual flags of go test as a test binary knows them.
func testFlags(args []string) []string {
	known := []string{"run", "skip", "v", "count", "cpu", "parallel", "short", "shuffle", "failfast", "timeout", "bench", "benchtime", "benchmem"}
	args = slices.Clone(args)
	for i, arg := range args {
		flag := strings.TrimLeft(arg, "-")
		if name, _, _ := strings.Cut(flag, "="); flag != arg && slices.Contains(known, name) {
			args[i] = "-test." + flag
		}
	}
	return args
}

func (p *repeatedProgram) round(ctx context.Context, _ int) repeat.Round {
	w, err := p.New(ctx, event.Case{})
	if err != nil {
		return repeat.Round{Verdict: event.Fail, Failures: []event.Failure{{Kind: event.KindError, Message: err.Error()}}}
	}
	cmd := p.cmd
	cmd.Env = map[string]string{"TMPDIR": w.Dirs()["TMPDIR"], "PWD": cmd.Dir}
	done, err := w.Run(cmd)
	if why := programFailure(done); err == nil && why != "" {
		err = &event.Failure{Kind: event.KindStatus, Message: why, Command: &done}
	}
	out := w.End(err)
	return repeat.Round{Verdict: out.Verdict, Failures: out.Failures, Duration: done.Duration, Stdout: done.Stdout, Stderr: done.Stderr}
}

func programFailure(done event.Command) string {
	const noTests = "testing: warning: no tests to run\n"
	switch {
	case done.Signal != "":
		return "killed by " + done.Signal
	case done.Status != 0:
		return fmt.Sprintf("exit status %d", done.Status)
	case strings.Contains(done.Stderr, noTests), strings.HasPrefix(done.Stdout, noTests):
		return "no test ran"
	}
	return ""
}
