package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/secret"
)

// A repeatedProgram is an executable, or the tests of a Go package.
type repeatedProgram struct {
	*world.Host
	secrets secret.Set
	cmd     world.Command
	run     func(context.Context) (event.Command, error)
	// A test binary lists the tests that it ran only with -test.v. So rounds use runVerbose until one has
	// shown that some test passes.
	runVerbose func(context.Context) (event.Command, error)
	allowCrash bool
	isPackage  bool
	needsBench bool
	sawPass    atomic.Bool
}

// openProgram prepares f.binary or, without one, the tests of pkg.
func openProgram(ctx context.Context, f repeatFlags, pkg string, args []string) (repeatable, error) {
	if f.bench != "" {
		args = append([]string{"-test.bench=" + f.bench}, args...)
	}
	dir, env := currentDir(), f.cases.Environ()
	host, err := world.NewHost(world.Settings{Root: dir, CallerEnv: env, TimeoutScale: f.cases.TimeoutScale})
	if err != nil {
		return nil, err
	}
	p := &repeatedProgram{Host: host, secrets: secret.FromEnv(env), cmd: world.Command{
		Args: args, Dir: dir, Timeout: host.Scaled(cmp.Or(f.timeout, world.DefaultTimeout)),
		TimeoutSignal: sys.Quit, Grace: f.killout,
	}}
	if f.binary != "" {
		err = p.findBinary(f.binary)
	} else {
		p.isPackage, err = true, p.buildTest(ctx, pkg)
	}
	p.allowCrash = f.allowCrash
	if err == nil {
		p.run, err = host.Program(p.cmd)
	}
	if err == nil && f.binary == "" && !slices.Contains(args, "-test.v=false") {
		verbose := p.cmd
		verbose.Args = slices.Insert(slices.Clone(verbose.Args), 1, "-test.v")
		p.runVerbose, err = host.Program(verbose)
		p.needsBench = f.bench != ""
	}
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return p, nil
}

// findBinary looks as a shell does, but a bare name that is not on PATH may be a file here.
func (p *repeatedProgram) findBinary(name string) error {
	path, err := proc.LookPath(name, os.Getenv("PATH")+":.", p.cmd.Dir)
	if err != nil {
		return fmt.Errorf("--binary: %w", err)
	}
	p.cmd.Args = append([]string{path}, p.cmd.Args...)
	return nil
}

// buildTest builds a package's tests, given its directory or its import path, and sets cmd to run them.
func (p *repeatedProgram) buildTest(ctx context.Context, pkg string) error {
	dir, err := filepath.Abs(pkg)
	if !fsutil.IsDir(pkg) {
		dir, err = p.runGo(ctx, "list", "-f", "{{.Dir}}", "--", pkg)
		if err == nil && (dir == "" || strings.Contains(dir, "\n")) {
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
	done, _, err := p.Build(ctx, cmdline.Join(append([]string{"go"}, args...)), "")
	if err == nil && done.Status != 0 {
		err = &event.Failure{Kind: event.KindStatus, Message: "cannot build the Go package's tests", Command: &done}
	}
	return strings.TrimSpace(done.Stdout), err
}

// testFlags adds the "test." prefix that a test binary needs to the usual flags of go test.
func testFlags(args []string) []string {
	known := []string{
		"run", "skip", "v", "count", "cpu", "parallel", "short", "shuffle", "failfast", "timeout",
		"bench", "benchtime", "benchmem",
	}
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
	run, needsProof := p.run, p.runVerbose != nil && !p.sawPass.Load()
	if needsProof {
		run = p.runVerbose
	}
	done, err := run(ctx)
	why := programFailure(done)
	if why == "" && !p.allowCrash {
		why = hiddenCrash(done)
	}
	if needsProof && err == nil && why == "" {
		if why = whyNothingPassed(done.Stdout, p.needsBench); why == "" {
			p.sawPass.Store(true)
		}
	}
	if why == "" && p.isPackage && !strings.Contains(done.Stdout, "PASS\n") {
		why = "the test binary exited with status 0 without printing PASS"
	}
	if err == nil && why != "" {
		err = &event.Failure{Kind: event.KindStatus, Message: why, Command: &done}
	}
	round := repeat.Round{
		Verdict: event.Pass, Duration: done.Duration,
		Stdout: p.secrets.Mask(done.Stdout), Stderr: p.secrets.Mask(done.Stderr),
	}
	if f, failed := errors.AsType[*event.Failure](err); failed {
		round.Verdict, round.Failures = event.Fail, []event.Failure{p.secrets.MaskFailure(*f)}
	} else if err != nil {
		round.Verdict = event.NotRun
	}
	return round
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
	case strings.Contains(done.Stdout, "--- FAIL: ") && strings.HasSuffix(done.Stdout, "\nFAIL\n"):
		return "a test failed, though the exit status is 0"
	}
	return ""
}

// hiddenCrash names the report of a sanitizer or race detector in a round that exited with 0, or
// returns "". It leaves out the headline, whose addresses would give each round a cause of its own.
func hiddenCrash(done event.Command) string {
	if report, found := crash.Find(done.Status, done.Stderr); found {
		return report.Kind + ", though the exit status is 0 (--allow-crash accepts that)"
	}
	return ""
}

// whyNothingPassed says why the output of -test.v shows no work done, or returns "".
func whyNothingPassed(output string, needsBench bool) string {
	switch benchmarked := regexp.MustCompile(`(?m)^Benchmark\S*[ \t]+\d+`).MatchString(output); {
	case needsBench && !benchmarked:
		return "no benchmark ran"
	case benchmarked, strings.Contains(output, "--- PASS: "):
		return ""
	case strings.Contains(output, "--- SKIP: "):
		return "every test was skipped"
	}
	return "no test ran"
}
