package fsutil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Copy copies the file src to dst, or into dst if that is a directory or ends in
// a slash. Of a directory it copies the contents into dst. It makes parents, keeps
// links and permissions, and leaves what it makes writable by the owner.
//
// src itself may be a link, which is followed. So are links that exist under
// dst: allow is asked about the real path of everything before it is written.
func Copy(ctx context.Context, src, dst string, allow func(realDst string) error) error {
	return CopyFollowing(ctx, src, dst, allow, func(link, _ string) string { return link })
}

// CopyFollowing is Copy, except that for each link below src it copies the entry
// that follow returns, which is told the link and where its copy goes.
func CopyFollowing(
	ctx context.Context, src, dst string, allow func(realDst string) error, follow func(link, to string) string,
) error {
	from, err := resolveFromHere(src)
	if err != nil {
		return err
	}
	info, err := os.Stat(src)
	if err != nil {
		return err
	}
	to, err := resolveFromHere(dst)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		if there, err := os.Stat(to); err == nil && there.IsDir() || strings.HasSuffix(dst, "/") {
			to = filepath.Join(to, filepath.Base(src))
		}
	}
	c := copier{top: from, allow: allow, follow: follow}
	return c.copy(ctx, from, to, info)
}

// Clone copies the contents of the real directory src into dst, keeping links,
// modes and modification times as they are. It makes named pipes anew and leaves
// out other special files, such as a running server's socket.
func Clone(ctx context.Context, src, dst string) error {
	entries, err := os.ReadDir(src)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := cloneEntry(ctx, filepath.Join(src, entry.Name()), filepath.Join(dst, entry.Name()), entry)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a background program may remove files meanwhile
			return err
		}
	}
	return context.Cause(ctx)
}

func cloneEntry(ctx context.Context, from, to string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case 0:
		err = copyFile(ctx, from, to)
	case fs.ModeDir:
		if err = os.Mkdir(to, 0o700); err == nil {
			err = Clone(ctx, from, to)
		}
	case fs.ModeNamedPipe:
		err = syscall.Mkfifo(to, 0o600)
	case fs.ModeSymlink:
		return copyLink(from, to)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return Symlink(target, to)
}

type copier struct {
	top      string // the real path of the source
	allow    func(realDst string) error
	follow   func(link, to string) string
	followed []string // the links to directories that are being copied
}

// copy copies one entry. Only the last part of to can be a link.
func (c copier) copy(ctx context.Context, from, to string, info fs.FileInfo) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	isLink := info.Mode()&fs.ModeSymlink != 0
	if !isLink && !info.IsDir() && !info.Mode().IsRegular() {
		return notRegular("copy", from, info.Mode())
	}
	there, err := os.Lstat(to)
	if err == nil && there.Mode()&fs.ModeSymlink != 0 && !isLink {
		if to, err = Resolve(to); err != nil {
			return err
		}
		there, err = os.Lstat(to)
	}
	if refusal := c.allow(to); refusal != nil {
		return refusal
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case there != nil && os.SameFile(info, there):
		return fmt.Errorf("cannot copy %s onto itself", from)
	case Within(c.top, to):
		return fmt.Errorf("cannot copy %s into itself, to %s", c.top, to)
	}
	if err := makeRoom(to, there, info.IsDir()); err != nil {
		return err
	}
	switch {
	case isLink:
		return copyLink(from, to)
	case !info.IsDir():
		return copyFile(ctx, from, to)
	case there == nil:
		if err := MkdirAll(to, info.Mode().Perm()|0o700); err != nil {
			return err
		}
	}
	return c.copyContents(ctx, from, to)
}

// makeRoom prepares for a file or a directory at to, where there may be one already.
// An old file is removed, since it may be read-only, running, or a hard link to another.
func makeRoom(to string, there fs.FileInfo, forDir bool) error {
	switch {
	case there == nil:
		return MkdirAll(filepath.Dir(to), 0o755)
	case forDir && there.IsDir():
		return nil
	case forDir:
		return &fs.PathError{Op: "copy to", Path: to, Err: syscall.ENOTDIR}
	case there.Mode().IsRegular(), there.Mode()&fs.ModeSymlink != 0:
		return Remove(to)
	}
	return notRegular("copy to", to, there.Mode())
}

func (c copier) copyContents(ctx context.Context, from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, e := range entries {
		info, err := e.Info()
		if err != nil {
			return err
		}
		if from, to := filepath.Join(from, e.Name()), filepath.Join(to, e.Name()); e.Type() == fs.ModeSymlink {
			err = c.copyFollowed(ctx, from, to)
		} else {
			err = c.copy(ctx, from, to, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copyFollowed(ctx context.Context, link, to string) error {
	from := c.follow(link, to)
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		if Within(from, link) || slices.Contains(c.followed, link) {
			return fmt.Errorf("cannot copy %s: it links to %s, which leads back to it; make it relative", link, from)
		}
		c.top, c.followed = from, append(slices.Clip(c.followed), link)
	}
	return c.copy(ctx, from, to, info)
}

func copyFile(ctx context.Context, from, to string) error {
	in, info, err := openRegular(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return writeLocked(to, os.O_EXCL, 0o600, func(out *os.File, _ fs.FileMode) error {
		return cmp.Or(copyContent(ctx, out, in, info.Size()), out.Chmod(info.Mode().Perm()|0o600))
	})
}
