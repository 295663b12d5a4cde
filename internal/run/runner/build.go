package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/store/buildcache"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// RunBuild runs the build and reports nothing. Its failure is a *event.Failure.
func (s *Session) RunBuild(ctx context.Context) error { return s.build(ctx, func(event.Event) {}) }

// build runs the project's build commands until one fails, or ctx ends.
func (s *Session) build(ctx context.Context, emit func(event.Event)) error {
	cache, release := s.openCache(ctx)
	finished := true
	defer func() {
		if leadsInto(s.host.Bin(), cache) {
			s.releaseCache = func() { release(finished) }
		} else {
			release(finished)
		}
	}()
	for i, script := range s.Build.Scripts {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		emit(event.BuildStart{Script: script})
		done, err := s.runScript(ctx, i, cache)
		finished = done.Stopped == "" && done.Status <= 128 // not ended by a signal
		if err == nil && i == len(s.Build.Scripts)-1 {
			if wrong := s.host.CheckDirectories(); wrong != nil {
				err = &event.Failure{Kind: event.KindError, Message: "after the build: " + wrong.Error()}
			}
		}
		failure, failed := errors.AsType[*event.Failure](err)
		if failed {
			failure.Pos = cmp.Or(failure.Pos, s.Build.Pos)
			*failure = s.host.Secrets.MaskFailure(*failure)
		}
		emit(event.BuildEnd{Command: done, Failure: failure})
		if err != nil {
			return err
		}
	}
	for name, file := range s.Build.Programs {
		if err := fsutil.Install(file, filepath.Join(s.host.Bin(), name)); err != nil {
			failure := &event.Failure{Kind: event.KindError, Message: "cannot put " + name + " in $BIN: " + err.Error()}
			emit(event.BuildEnd{Failure: failure})
			return failure
		}
	}
	return nil
}

// runScript runs the build command with the given index.
func (s *Session) runScript(ctx context.Context, i int, cache string) (event.Command, error) {
	done, hidden, err := s.host.Build(ctx, s.Build.Scripts[i], cache)
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		return done, &event.Failure{Kind: event.KindError, Message: "in the build, " + bad.Error()}
	}
	if err != nil || hidden == nil && done.Status == 0 {
		return done, err
	}
	var f event.Failure
	message := fmt.Sprintf("the build exited with status %d", done.Status)
	if hidden != nil {
		if i < len(s.Build.Places) {
			f = s.Build.Places[i][hidden.Site]
		}
		message = "in the build, " + hidden.Headline(fmt.Sprintf("exited with status %d", hidden.Status))
		f.Notes = []event.Note{phrase.Hint(hidden.Advice())}
	}
	f.Kind, f.Message, f.Command = event.KindStatus, message, &done
	return done, &f
}

// openCache returns the build's $CACHE. Where no cache can be kept, it is a directory that lasts
// only for this run. Only a build whose text names the variable waits for another run's to end.
func (s *Session) openCache(ctx context.Context) (dir string, release func(finished bool)) {
	if len(s.Build.Scripts) == 0 {
		return "", func(bool) {}
	}
	ctx, dontWait := context.WithCancel(ctx)
	defer dontWait()
	text := strings.Join(s.Build.Scripts, "\n")
	if !strings.Contains(text, "$CACHE") && !strings.Contains(text, "${CACHE") {
		dontWait()
	}
	home, _ := world.LookupEnv(s.World.CallerEnv, "XDG_CACHE_HOME")
	if user, _ := world.LookupEnv(s.World.CallerEnv, "HOME"); home == "" {
		home = filepath.Join(user, ".cache")
	}
	if filepath.IsAbs(home) && s.World.TempDir == "" { // under Bazel, nothing may outlast the test
		if cache, err := buildcache.Open(ctx, filepath.Join(home, "starcheck"), s.plan.Root); err == nil {
			return cache.Dir, cache.Close
		}
	}
	dir = filepath.Join(filepath.Dir(s.host.Bin()), "cache")
	_ = os.Mkdir(dir, 0o700) // the build says so if it is missing
	return dir, func(bool) {}
}

// leadsInto reports whether a program in bin may be a link to a file of the cache, or a script that
// names it. Another run's build could then change the program under test.
func leadsInto(bin, cache string) bool {
	resolved, err := filepath.EvalSymlinks(cache)
	if cache == "" || err != nil || len(fsutil.Names(cache)) == 0 {
		return false
	}
	return slices.ContainsFunc(fsutil.Names(bin), func(name string) bool {
		program, _ := filepath.EvalSymlinks(filepath.Join(bin, name)) // a broken link leads nowhere
		head, _ := fsutil.ReadHead(program, 4096)
		return fsutil.Within(resolved, program) || strings.Contains(head, cache) ||
			fsutil.Within(bin, program) && sys.HasOtherNames(program)
	})
}
