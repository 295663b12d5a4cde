package repeat

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// marker is the file by which a later run knows a directory as one that MakeDir made.
const marker = ".starcheck-repeat"

// A Dir keeps the output of failed rounds.
type Dir string

// CheckDir says why MakeDir would refuse path, without changing anything.
func CheckDir(path string, replace bool) error {
	path = filepath.Clean(path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !replace:
		return fmt.Errorf("%s exists already; -f replaces a directory that an earlier repeat made", path)
	case !info.IsDir():
		return fmt.Errorf("%s is not a directory, so -f leaves it alone", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil || len(entries) == 0 {
		return err
	}
	if !fsutil.Exists(filepath.Join(path, marker)) {
		return fmt.Errorf("%s was not made by starcheck repeat, so -f leaves it alone", path)
	}
	// Files that someone added later must not be deleted.
	ourDir := regexp.MustCompile(`^(\.|round-\d+)$`)
	ourFile := regexp.MustCompile(`^(` + regexp.QuoteMeta(marker) + `|round-\d+/(stdout|stderr))$`)
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		ours := entry.IsDir() && ourDir.MatchString(name) || entry.Type().IsRegular() && ourFile.MatchString(name)
		if !ours {
			return fmt.Errorf("%s holds %s, which starcheck repeat did not write, so -f leaves it alone", path, name)
		}
		return nil
	})
}

// MakeDir makes a Dir at path, which must not exist. With replace it may be
// empty, or hold only what an earlier Dir wrote.
func MakeDir(path string, replace bool) (Dir, error) {
	path = filepath.Clean(path) // as CheckDir and Save see it
	if err := CheckDir(path, replace); err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() != marker {
			err = errors.Join(err, fsutil.RemoveAll(filepath.Join(path, entry.Name())))
		}
	}
	return Dir(path), errors.Join(err, os.WriteFile(filepath.Join(path, marker), nil, 0o644))
}

// Save writes a round's output into a subdirectory of its own.
func (d Dir) Save(round Round) error {
	dir := filepath.Join(string(d), fmt.Sprintf("round-%d", round.Number))
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "stdout"), []byte(round.Stdout), 0o644),
		os.WriteFile(filepath.Join(dir, "stderr"), []byte(round.Stderr), 0o644),
	)
}
