package golden

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	maxTree    = 256 << 20 // the same as for a command's output
	hexRow     = 32        // bytes of a binary file on one line
	quoteChunk = 64 << 10  // bytes quoted at once, as quoting can make four of one
)

// Tree describes what is under dir, in a stored format that must not change:
//
//	dir  bin
//	exec bin/run
//	  | a line of text
//	  ! "a line with a control or invalid byte\r"
//	  \ no final newline
//	file data
//	  x 00ff
//	link latest -> bin/run
//	fifo queue
//
// Each directory's entries are sorted by their bytes. "exec" is a file that its
// owner may run, and a file that holds a NUL is written in hexadecimal. Names that
// could be misread are quoted. dir itself may be a link. Any other link is described
// as the entry that original returns for it.
func Tree(ctx context.Context, dir string, original func(link string) string) (Listing, error) {
	return tree(ctx, dir, original, maxTree)
}

// A Listing is what Tree found.
type Listing struct {
	Text string
	// Modes has the permission bits of each entry but links, in the order of Text. They
	// are not stored, since a checkout does not keep them.
	Modes []int
}

func tree(ctx context.Context, dir string, original func(string) string, limit int) (Listing, error) {
	if info, err := os.Stat(dir); err != nil {
		return Listing{}, err
	} else if !info.IsDir() {
		return Listing{}, &fs.PathError{Op: "tree", Path: dir, Err: sys.ErrNotDir}
	}
	w := treeWriter{top: strings.TrimRight(dir, "/") + "/", original: original, limit: limit}
	err := w.contents(ctx, "")
	if errors.Is(err, fsutil.ErrTooLarge) {
		err = fmt.Errorf("%w: the limit is %d MiB", fsutil.ErrTooLarge, limit>>20)
		err = &fs.PathError{Op: "tree", Path: dir, Err: err}
	}
	if err != nil {
		return Listing{}, err
	}
	return Listing{Text: w.out.String(), Modes: w.modes}, nil
}

type treeWriter struct {
	top      string // ends in a slash
	original func(link string) string
	modes    []int
	limit    int
	out      strings.Builder
	full     bool // something did not fit
}

func (w *treeWriter) write(parts ...string) {
	for _, p := range parts {
		if w.full = w.full || w.out.Len()+len(p) > w.limit; !w.full {
			w.out.WriteString(p)
		}
	}
}

// contents describes the entries of the directory prefix, which is empty or ends in a slash.
func (w *treeWriter) contents(ctx context.Context, prefix string) error {
	entries, err := os.ReadDir(w.top + prefix)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		path := w.top + prefix + e.Name()
		if e.Type() == fs.ModeSymlink {
			path = w.original(path)
		}
		if err := w.entry(ctx, prefix+e.Name(), path); err != nil {
			return err
		}
		if w.full {
			return fsutil.ErrTooLarge
		}
	}
	return nil
}

func (w *treeWriter) entry(ctx context.Context, name, path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	mode := info.Mode()
	w.write(kind(mode), " ", quoteName(name))
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		w.write(" -> ", quoteName(target), "\n")
		return err
	}
	w.write("\n")
	w.modes = append(w.modes, sys.ModeBits(info))
	if mode.IsDir() {
		return w.contents(ctx, name+"/")
	}
	if !mode.IsRegular() {
		return nil
	}
	data, err := fsutil.ReadFile(path, int64(w.limit-w.out.Len()))
	if strings.Contains(data, "\x00") {
		w.binary(data)
	} else {
		w.text(data)
	}
	return err
}

// kinds names the types of entry. The only other type is the block device.
var kinds = map[fs.FileMode]string{
	0: "file", fs.ModeDir: "dir ", fs.ModeSymlink: "link", fs.ModeNamedPipe: "fifo", fs.ModeSocket: "sock",
	fs.ModeDevice | fs.ModeCharDevice: "cdev",
}

func kind(mode fs.FileMode) string {
	if mode.IsRegular() && mode&0o100 != 0 {
		return "exec"
	}
	return cmp.Or(kinds[mode.Type()], "bdev")
}

func (w *treeWriter) binary(data string) {
	for data != "" && !w.full {
		n := min(len(data), hexRow)
		w.write("  x ", hex.EncodeToString([]byte(data[:n])), "\n")
		data = data[n:]
	}
}

func (w *treeWriter) text(data string) {
	for line := range strings.Lines(data) {
		if w.full {
			return
		}
		body, complete := strings.CutSuffix(line, "\n")
		switch {
		case body == "":
			w.write("  |\n")
		case legible(body):
			w.write("  | ", body, "\n")
		default:
			w.quotedLine(body)
		}
		if !complete {
			w.write("  \\ no final newline\n")
		}
	}
}

func (w *treeWriter) quotedLine(body string) {
	w.write(`  ! "`)
	for body != "" && !w.full {
		n := min(len(body), quoteChunk)
		w.write(escape(body[:n]))
		body = body[n:]
	}
	w.write("\"\n")
}

func quoteName(name string) string {
	if legible(name) && strings.Trim(name, " ") == name && !strings.ContainsAny(name, "\"\t") &&
		!strings.Contains(name, "->") {
		return name
	}
	return `"` + escape(name) + `"`
}

// legible reports whether text is UTF-8 with no control character but tabs. Unlike
// unicode.IsPrint, that does not change with the version of Unicode.
func legible(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' || 0x7f <= r && r <= 0x9f
	})
}

// escape returns the inside of an ASCII Go string literal for text.
func escape(text string) string {
	quoted := strconv.QuoteToASCII(text)
	return quoted[1 : len(quoted)-1]
}
