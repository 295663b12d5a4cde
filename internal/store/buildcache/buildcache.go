// Package buildcache keeps a directory for each project's build from run to run: its $CACHE.
package buildcache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	// maxBytes bounds the caches of all projects together, and maxAge how long one is kept unused.
	maxBytes = 5 << 30
	maxAge   = 30 * 24 * time.Hour

	// trimInterval is how often the bounds are enforced, which takes a walk over every cache.
	trimInterval = time.Hour
)

// lockSuffix names the lock file beside each cache directory. Its modification time is that of the cache's
// last use, and it is non-empty while a build may be writing.
const lockSuffix = ".lock"

// A Cache is one project's directory, which one build at a time holds.
type Cache struct {
	Dir  string
	lock *os.File
	made []string // the directories above it that Open made, innermost first
}

// Open waits until no other build of the project at root holds its cache, below home. If the last
// build was cut off, and so may have left half a file, the cache is emptied. With a ctx that has
// ended, it tries once.
func Open(ctx context.Context, home, root string) (*Cache, error) {
	sum := sha256.Sum256([]byte(root))
	c := &Cache{Dir: filepath.Join(home, hex.EncodeToString(sum[:8]))}
	for dir := home; !fsutil.IsDir(dir); dir = filepath.Dir(dir) {
		c.made = append(c.made, dir)
	}
	for {
		if err := os.MkdirAll(home, 0o700); err != nil {
			return nil, err
		} else if c.tryLock() {
			break
		} else if c.lock == nil && fsutil.IsDir(home) { // or else another Close has just removed it
			return nil, fmt.Errorf("cannot open %s%s", c.Dir, lockSuffix)
		}
		c.lock.Close()
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
	info, err := c.lock.Stat()
	if err == nil && info.Size() > 0 {
		err = fsutil.RemoveAll(c.Dir)
	}
	if err == nil {
		_, err = c.lock.WriteAt([]byte(root), 0)
	}
	if err = cmp.Or(err, os.MkdirAll(c.Dir, 0o700)); err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	return c, nil
}

// tryLock opens and locks the lock file. It reports false if another process holds the lock, or has
// removed or replaced the file meanwhile.
func (c *Cache) tryLock() bool {
	c.lock, _ = os.OpenFile(c.Dir+lockSuffix, os.O_RDWR|os.O_CREATE, 0o600)
	if c.lock == nil || !sys.TryLock(c.lock, sys.Exclusive) {
		return false
	}
	held, _ := c.lock.Stat()
	named, _ := os.Stat(c.Dir + lockSuffix)
	return held != nil && named != nil && os.SameFile(held, named)
}

// Close lets the next build have the cache. finished says that this one was not cut off.
// An empty cache leaves no trace.
func (c *Cache) Close(finished bool) {
	if os.Remove(c.Dir) == nil {
		for _, name := range append([]string{c.Dir + lockSuffix}, c.made...) {
			_ = os.Remove(name) // another project may be using it
		}
		sys.Unlock(c.lock)
		c.lock.Close()
		return
	}
	if finished {
		_ = c.lock.Truncate(0) // at worst the next build starts afresh
	}
	sys.Unlock(c.lock)
	c.lock.Close()

	home := filepath.Dir(c.Dir)
	stamp := filepath.Join(home, "trimmed")
	if info, err := os.Stat(stamp); err != nil || time.Since(info.ModTime()) > trimInterval {
		_ = os.WriteFile(stamp, nil, 0o600) // at worst they are trimmed again
		trim(home, maxBytes)
	}
}

// trim removes the caches that are too old, and the least recently used ones beyond room bytes. It skips a
// cache in use.
func trim(home string, room int64) {
	var locks []fs.FileInfo
	for _, name := range fsutil.Names(home) {
		if info, err := os.Lstat(filepath.Join(home, name)); err == nil && strings.HasSuffix(name, lockSuffix) {
			locks = append(locks, info)
		}
	}
	slices.SortFunc(locks, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, lock := range locks {
		c := &Cache{Dir: filepath.Join(home, strings.TrimSuffix(lock.Name(), lockSuffix))}
		if size := sizeOf(c.Dir); size <= room && time.Since(lock.ModTime()) < maxAge {
			room -= size
			continue
		}
		if c.tryLock() && fsutil.RemoveAll(c.Dir) == nil {
			_ = os.Remove(c.Dir + lockSuffix) // else the next trim does
		}
		c.lock.Close()
	}
}

func sizeOf(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // what is gone takes no room
		if err == nil {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
