package clitest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Found is the result of a search for cases.
type Found struct {
	Cases    []string // their directories, absolute
	Warnings []string // about what looks like a test, and will not run
}

// Find searches the configured test_dirs, or else the one directory given.
func (c Config) Find(ctx context.Context, dir string) (Found, error) {
	s := search{root: c.Root, recursive: !c.NonRecursive, seen: map[string]bool{}}
	bases, where := []string{dir}, dir
	var err error
	switch {
	case dir == "":
		entries := c.TestDirs
		if len(entries) == 0 {
			entries = []string{"tests"}
		}
		where = strings.Join(entries, ", ")
		bases, err = s.expand(entries)
	case !fsutil.IsDir(dir):
		err = fmt.Errorf("%s is not a directory", dir)
	default:
		bases[0], err = filepath.Abs(dir)
	}
	if err != nil {
		return s.Found, err
	}
	for _, base := range bases {
		s.visit(ctx, base)
	}
	if ctx.Err() != nil || len(s.Cases) > 0 {
		return s.Found, context.Cause(ctx)
	}
	if c.NonRecursive {
		where += ", where recursive: false leaves out subdirectories"
	}
	return s.Found, fmt.Errorf("no directory with act.sh and assert.txt in %s", where)
}

type search struct {
	Found
	root      string
	recursive bool
	seen      map[string]bool
}

// expand turns test_dirs into directories. A last /** means the directory itself.
func (s *search) expand(entries []string) (dirs []string, err error) {
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		name, literal := strings.CutSuffix(entry, "/**")
		var matches []string
		if !literal {
			if matches, err = glob(s.root, name); err != nil {
				return nil, err
			}
		}
		if len(matches) == 0 {
			matches = []string{filepath.Join(s.root, name)}
		}
		if matches = slices.DeleteFunc(matches, func(m string) bool { return !fsutil.IsDir(m) }); len(matches) == 0 {
			s.Warnings = append(s.Warnings, fmt.Sprintf("test_dirs: %s matches no directory in %s", entry, s.root))
		}
		dirs = append(dirs, matches...)
	}
	return dirs, nil
}

// visit collects the cases at and below dir. It follows no links, and does not look inside a case.
func (s *search) visit(ctx context.Context, dir string) {
	if s.seen[dir] || ctx.Err() != nil {
		return
	}
	s.seen[dir] = true
	if isCase(dir) {
		s.Cases = append(s.Cases, dir)
		return
	}
	if why := incomplete(dir); why != "" {
		s.warn(dir, why)
	}
	if !s.recursive {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.warn(dir, "it is not searched: "+err.Error())
	}
	for _, entry := range entries {
		if entry.IsDir() {
			s.visit(ctx, filepath.Join(dir, entry.Name()))
		}
	}
}

func (s *search) warn(dir, text string) {
	if short, err := filepath.Rel(s.root, dir); err == nil {
		dir = short
	}
	s.Warnings = append(s.Warnings, dir+": "+text)
}
