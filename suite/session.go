package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

// A Session is a selection of cases that can run many times on one build.
type Session struct {
	cfg  Config
	plan *plan
	host *world.Host
}

// Open finds the cases as Run does, and runs the build, whose failure is a
// *event.Failure. cfg's Reporters are not used. The caller must call Close.
func Open(ctx context.Context, cfg Config, paths ...string) (*Session, error) {
	s, err := prepare(ctx, cfg, paths)
	if err != nil {
		return nil, err
	}
	if err := s.build(ctx, func(event.Event) {}); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func prepare(ctx context.Context, cfg Config, paths []string) (*Session, error) {
	return open(ctx, cfg, func(cfg Config) (*plan, error) { return makePlan(ctx, cfg, paths) })
}

// open starts a session on the cases that find selects.
func open(ctx context.Context, cfg Config, find func(Config) (*plan, error)) (*Session, error) {
	given := cfg.Run
	warnings := cfg.followBazel(ctx)
	p, err := find(cfg)
	if cfg.Run != given && err != nil && strings.Contains(err.Error(), "--run") {
		err = fmt.Errorf("%w\n--run is from TESTBRIDGE_TEST_ONLY", err)
	}
	if err != nil {
		return nil, err
	}
	p.warnings = append(p.warnings, warnings...)
	p.units = ahead(p.units, cfg.First, func(u *unit) string { return u.ID })
	return newSession(cfg, p)
}

func newSession(cfg Config, p *plan) (*Session, error) {
	settings := p.settings
	settings.CallerEnv, settings.Keep, settings.Update, settings.Abort = cfg.Env, cfg.Keep, cfg.Update, cfg.Abort
	settings.Confine, settings.Writable = settings.Confine || cfg.Confine, slices.Concat(settings.Writable, cfg.Writable)
	settings.AllowProgram = cfg.AllowProgram
	if settings.TempDir, _ = lookupEnv(cfg.Env, "TEST_TMPDIR"); settings.TempDir != "" {
		if _, err := os.Stat(settings.TempDir); err != nil {
			return nil, fmt.Errorf("cannot use TEST_TMPDIR: %w", err)
		}
	}
	if cfg.Update {
		settings.Partial = map[string]bool{}
		for _, id := range p.partial() {
			file, _, _ := strings.Cut(id, "::test_")
			settings.Partial[file] = true
		}
	}
	if cfg.Timeout > 0 {
		settings.Timeout = cfg.Timeout
	}
	host, err := world.NewHost(settings)
	if err == nil && len(p.build) == 0 { // a build may yet make what is writable
		if err := cmp.Or(host.CheckWritable(), host.CheckPath()); err != nil {
			return nil, errors.Join(err, host.Close())
		}
	}
	if err != nil {
		return nil, err
	}
	for _, u := range p.units {
		u.rowName = host.RowName
	}
	return &Session{cfg: cfg, plan: p, host: host}, nil
}

// Run runs the cases once. Several runs may be under way at a time; locks hold across them.
func (s *Session) Run(ctx context.Context, reporters ...event.Reporter) (Result, error) {
	return s.runner(reporters).run(ctx, false)
}

// Close ends what the build left running, and removes the session's directories.
func (s *Session) Close() error {
	if err := s.host.Close(); err != nil {
		return fmt.Errorf("cannot remove the run's directories: %w", err)
	}
	return nil
}

// lookupEnv finds a variable in env, or in this process's environment if that is nil.
func lookupEnv(env []string, name string) (string, bool) {
	if env == nil {
		return os.LookupEnv(name)
	}
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}
