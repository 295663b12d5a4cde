package golden

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

func TestATreeKeepsItsFormatForEver(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) error { return os.WriteFile(name, []byte(text), 0o644) }
	if err := errors.Join(
		os.MkdirAll("bin/empty", 0o755), os.WriteFile("bin/run", []byte("#!/bin/sh\n\n\tcafé"), 0o755),
		write("bin.txt", "file fake\na\r\n\xff\n"), write("data", "\x00"+strings.Repeat("a", 32)),
		write("new\nline", ""), write("space ", "\n"), write(`"quoted"`, ""),
		os.Symlink("c", "a -> b"), os.Symlink("b -> c", "a"), os.Symlink(".", "loop"), syscall.Mkfifo("queue", 0o644),
	); err != nil {
		t.Fatal(err)
	}
	const want = `file "\"quoted\""
link a -> "b -> c"
link "a -> b" -> c
dir  bin
dir  bin/empty
exec bin/run
  | #!/bin/sh
  |
  | 	café
  \ no final newline
file bin.txt
  | file fake
  ! "a\r"
  ! "\xff"
file data
  x 0061616161616161616161616161616161616161616161616161616161616161
  x 61
link loop -> .
file "new\nline"
fifo queue
file "space "
  |
`
	if got, err := Tree(t.Context(), ".", itself); got.Text != want || err != nil {
		t.Errorf("got %v and\n%s", err, got.Text)
	}
	for limit := range len(want) {
		if _, err := tree(t.Context(), ".", itself, limit); !errors.Is(err, fsutil.ErrTooLarge) {
			t.Fatalf("with a limit of %d: %v", limit, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Tree(ended, ".", itself); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: %v", err)
	}
	if _, err := Tree(t.Context(), "queue", itself); !errors.Is(err, syscall.ENOTDIR) {
		t.Errorf("of a FIFO: %v", err)
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/f", nil, 0o644), os.Truncate(dir+"/f", 1<<30)); err != nil {
		t.Fatal(err)
	}
	if _, err := Tree(t.Context(), dir, itself); !errors.Is(err, fsutil.ErrTooLarge) ||
		!strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("got %v", err)
	}
}

func itself(link string) string { return link }
