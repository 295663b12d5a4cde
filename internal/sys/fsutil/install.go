package fsutil

import (
	"context"
	"os"
)

// Install makes path the same program as file: a hard link where it can, and otherwise a copy. A
// symbolic link would not do, since the program would then find its own path to be file's.
func Install(file, path string) error {
	if err := RemoveAll(path); err != nil || os.Link(file, path) == nil {
		return err
	}
	return Copy(context.Background(), file, path, func(string) error { return nil })
}
