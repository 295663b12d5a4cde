// Package stdlib holds the helpers that load("@stdlib//NAME.star") finds when a
// project's own stdlib directory has no file of that name.
package stdlib

import (
	"embed"
	"io/fs"
)

//go:embed *.star
var files embed.FS

// Files returns the helpers' sources.
func Files() fs.FS { return files }
