// Package reference gathers the docs of the built-ins and of the helper library.
package reference

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/text/suggest"
	"github.com/starcheck/starcheck/stdlib"
)

// A Book is all that is documented.
type Book []section

// A section is a family of built-ins, or a file of helpers.
type section struct {
	title, doc string
	library    string // of a file
	isFile     bool
	entries    []entry
	problem    error // why the file could not be read
}

type entry struct{ name, signature, doc string }

// Load gathers the docs. The helpers in own, which may be nil, add to and replace the built-in ones.
func Load(cfg project.Config, own fs.FS) (Book, error) {
	all, err := project.Builtins(cfg, nil)
	if err != nil {
		return nil, err
	}
	var book Book
	for _, b := range append(all, project.Declaration()) {
		if strings.HasPrefix(b.Name, "_") || b.Callers == "libraries" { // only for the helper library
			continue
		}
		if len(book) == 0 || book[len(book)-1].title != b.Group {
			book = append(book, section{title: b.Group})
		}
		s := &book[len(book)-1]
		s.entries = append(s.entries, entry{b.Name, strings.Join(strings.Fields(b.Signature()), " "), b.Doc})
	}
	book = append(book, helpers("stdlib", stdlib.Files(), own)...)
	for _, name := range slices.Sorted(maps.Keys(cfg.Libraries)) {
		book = append(book, helpers(name, cfg.Libraries[name])...)
	}
	return book, nil
}

// Problems says which files of helpers could not be read.
func (b Book) Problems() (err error) {
	for _, s := range b {
		err = errors.Join(err, s.problem)
	}
	return err
}

// Names lists the functions, modules and files that Describe knows, sorted.
func (b Book) Names() []string {
	var names []string
	for _, s := range b {
		if s.isFile {
			names = append(names, s.title)
		}
		for _, e := range s.entries {
			module, _, _ := strings.Cut(e.name, ".")
			names = append(names, e.name, module)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Describe returns the docs of a function, a module or a file, as plain text.
// A member's own name, or a file's without .star, will do where nothing has that name.
func (b Book) Describe(name string) (string, error) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "@stdlib//"), "()")
	found := b.pick(name, func(e entry) bool { return e.name == name || strings.HasPrefix(e.name, name+".") })
	if len(found) == 0 {
		found = b.pick(name+".star", func(e entry) bool { return strings.HasSuffix(e.name, "."+name) })
	}
	if len(found) == 0 {
		err := fmt.Errorf("nothing is called %q%s\n`starcheck doc` lists the names",
			name, suggest.Hint(name, b.Names()))
		return "", errors.Join(err, b.Problems())
	}
	return found.text(), found.Problems()
}

// pick returns one whole file, and the wanted entries of the other sections.
func (b Book) pick(file string, wanted func(entry) bool) (found Book) {
	for _, s := range b {
		if !s.isFile || s.title != file {
			s.doc, s.entries = "", slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return !wanted(e) })
			if len(s.entries) == 0 {
				continue
			}
		}
		found = append(found, s)
	}
	return found
}
