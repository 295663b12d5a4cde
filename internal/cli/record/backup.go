package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A backup keeps the typed commands beside the script until the case is in it, in a form that record reads.
type backup struct {
	script string
	path   string   // "" until there is a file
	made   []string // the directories that were made for it, innermost first
	text   string
	err    error // of the latest save
}

func (b *backup) save(typed []string) {
	b.text = strings.Join(typed, "\n") + "\n"
	switch {
	case len(typed) == 0:
		b.remove()
		return
	case b.path == "":
		if b.err = b.create(); b.err != nil {
			return
		}
	}
	b.err = fsutil.Replace(b.path, b.text)
}

// create claims a name that no other recording has.
func (b *backup) create() error {
	_, missing := nearestDir(b.script)
	b.made = append(b.made, missing...)
	if err := os.MkdirAll(filepath.Dir(b.script), 0o755); err != nil {
		return err
	}
	for n, path := 2, b.script+".recording"; ; n, path = n+1, b.script+".recording"+strconv.Itoa(n) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			b.path = path
			return f.Close()
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (b *backup) remove() {
	if b.path != "" {
		_ = os.Remove(b.path) // at worst a copy of the commands stays
	}
	for _, dir := range b.made {
		_ = os.Remove(dir) // it stays if the script is in it
	}
	*b = backup{script: b.script}
}
