package report

import (
	"path/filepath"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// paths names the project's files as the user must type them. With no root or no
// dir it leaves them as they are.
type paths struct {
	root, dir string
}

// isBuiltIn reports whether name is that of a module inside starcheck, which has no file.
func isBuiltIn(name string) bool {
	return strings.HasPrefix(name, "@") && strings.Contains(name, "//") || strings.HasPrefix(name, "<")
}

func (p paths) file(name string) string {
	if p.root == "" || p.dir == "" || p.dir == p.root || name == "" || isBuiltIn(name) || filepath.IsAbs(name) {
		return name
	}
	abs := filepath.Join(p.root, name)
	if fsutil.Within(p.root, p.dir) || fsutil.Within(p.dir, p.root) {
		if rel, err := filepath.Rel(p.dir, abs); err == nil {
			return rel
		}
	}
	return abs
}

func (p paths) id(c event.Case) string {
	if rest, ok := strings.CutPrefix(c.ID, c.File); ok {
		return p.file(c.File) + rest
	}
	return c.ID
}

func (p paths) position(pos event.Position) string {
	pos.File = short(p.file(pos.File))
	return pos.String()
}

// target gives the argument that selects c on the command line.
func (p paths) target(c event.Case) string {
	if len(c.Row) > nameBytes {
		// Too long to show, and useless if cut: name the whole table.
		c.ID = strings.TrimSuffix(c.ID, "/"+c.Row)
	}
	id := p.id(c)
	if strings.HasPrefix(id, "-") || !strings.ContainsAny(id, "./") {
		return "./" + id // or it might be read as a flag or a command
	}
	return id
}
