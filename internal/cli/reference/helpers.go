package reference

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/literal"
)

// helpers documents the public files of the library that load calls @name. Of two files with one path,
// that of the later layer counts.
func helpers(name string, layers ...fs.FS) (sections []section) {
	layerOf := map[string]fs.FS{}
	for _, layer := range layers {
		if layer == nil {
			continue
		}
		// Glob fails only for a bad pattern.
		files, _ := doublestar.Glob(layer, "**/*.star", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, file := range files {
			if !strings.Contains("/"+file, "/_") && !strings.Contains("/"+file, "/.") {
				layerOf[file] = layer
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(layerOf)) {
		s := section{title: file, library: name, isFile: true}
		s.problem = s.read(layerOf[file])
		sections = append(sections, s)
	}
	return sections
}

// maxSource is the most that load accepts.
const maxSource = 8 << 20

func (s *section) read(library fs.FS) error {
	if info, err := fs.Stat(library, s.title); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSource) {
		return fmt.Errorf("stdlib/%s is not a regular file of at most 8 MiB", s.title)
	}
	data, err := fs.ReadFile(library, s.title)
	if err != nil {
		return err
	}
	source := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	file, err := (&syntax.FileOptions{}).Parse("stdlib/"+s.title, source, 0)
	if err != nil {
		return err
	}
	s.doc = docstring(file.Stmts)
	offsets := literal.NewOffsets(source)
	for _, stmt := range file.Stmts {
		if def, ok := stmt.(*syntax.DefStmt); ok && !strings.HasPrefix(def.Name.Name, "_") {
			params := make([]string, len(def.Params))
			for i, param := range def.Params {
				params[i] = parameter(source, offsets, param)
			}
			signature := def.Name.Name + "(" + strings.Join(params, ", ") + ")"
			s.entries = append(s.entries, entry{def.Name.Name, signature, docstring(def.Body)})
		}
	}
	return nil
}

// parameter formats a parameter in the style of the built-ins' signatures.
func parameter(source string, offsets *literal.Offsets, param syntax.Expr) string {
	if withDefault, ok := param.(*syntax.BinaryExpr); ok {
		return parameter(source, offsets, withDefault.X) + "=" + parameter(source, offsets, withDefault.Y)
	}
	start, end := offsets.Span(param)
	// The spans of (), a[i] and a[i:j] stop before their bracket.
	syntax.Walk(param, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.TupleExpr, *syntax.IndexExpr, *syntax.SliceExpr:
			if _, last := offsets.Span(n); last == end {
				end++
			}
		}
		return true
	})
	parts := strings.Split(strings.ReplaceAll(source[start:end], "\r", "\n"), "\n")
	for i, line := range parts {
		parts[i] = strings.TrimSpace(line)
	}
	return strings.Join(parts, " ")
}

func docstring(body []syntax.Stmt) string {
	if len(body) == 0 {
		return ""
	}
	stmt, ok := body[0].(*syntax.ExprStmt)
	if !ok {
		return ""
	}
	text, _ := literal.TextOf(stmt.X)
	first, rest, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(first + "\n" + match.Dedent("\n"+rest))
}
