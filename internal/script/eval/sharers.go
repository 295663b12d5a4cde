package eval

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// GoldenRefsIn returns a function that lists the project's tests by the files that their
// golden(file=) spells out, as slash paths from root. It reads the scripts at its first call.
// A table is one test. A path that is put together is not seen.
func GoldenRefsIn(root string) func() map[string][]event.Case {
	return sync.OnceValue(func() map[string][]event.Case {
		sharers := map[string][]event.Case{}
		outlineScripts(root, func(o *Outline) { o.addSharers(sharers) })
		return sharers
	})
}

// LoadersIn returns a function that lists, by module, the project's files of cases that load it,
// directly or not. All are slash paths from root. It reads the scripts at its first call.
func LoadersIn(root string) func() map[string][]string {
	return sync.OnceValue(func() map[string][]string {
		loaders := map[string][]string{}
		outlineScripts(root, func(o *Outline) {
			for module := range o.loaded {
				loaders[module] = append(loaders[module], o.file)
			}
		})
		return loaders
	})
}

func outlineScripts(root string, visit func(*Outline)) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		name := path.Base(file)
		passedOver := name[0] == '.' || name[0] == '_' ||
			slices.Contains([]string{"testdata", "stdlib", "vendor", "node_modules", "starcheck.star"}, name)
		switch {
		case err != nil, file == ".": // what cannot be read shares nothing
		case passedOver && entry.IsDir():
			return fs.SkipDir
		case !passedOver && golden.IsScript(root, file):
			visit(ReadOutline(root, file))
		}
		return nil
	})
}

func (o *Outline) addSharers(sharers map[string][]event.Case) {
	var tests []event.Case
	for name := range o.definitions {
		if strings.HasPrefix(name, testPrefix) {
			tests = append(tests, caseid.ID{File: o.file, Name: name}.Case())
		}
	}
	if tests == nil {
		tests = []event.Case{{ID: o.file, File: o.file}}
	}
	for _, test := range tests {
		c := o.body(test.Name)
		if c.computesFile { // perhaps from a constant, or a helper's argument
			c.files = append(c.files, c.texts...)
		}
		for _, name := range c.files {
			name = fromFile(o.file, name)
			sharers[name] = append(sharers[name], test)
		}
	}
}
