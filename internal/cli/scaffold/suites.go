package scaffold

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// sniffLength is how much of a file is read to tell its format.
const sniffLength = 256 << 10

// A Suite is the files of one format that a project already has.
type Suite struct {
	Format string // its parameter of suite()
	Globs  []string
	Files  []string
	Off    bool // it is written as a comment, so that the user must opt in
}

// suites finds the project's cram, testscript and Markdown files.
func (s detector) suites() (found []Suite) {
	var (
		command = regexp.MustCompile(`(?m)^ +\$ `)
		perl    = regexp.MustCompile(`(?m)^(#!.*\b(perl|raku)|use [A-Za-z][\w:.]*( .*)?;)`)
		section = regexp.MustCompile(`(?m)^-- .+ --\r?$`)
		step    = regexp.MustCompile(`(?m)^(\[.*\] +)*(! +)?(exec|stdout|stderr|cmp|cmpenv|exists|grep) `)
		scripts = regexp.MustCompile(`(^|/)testdata/(test)?script[^/]*/[^/]+$`)
		console = regexp.MustCompile("(?m)^[ >]*(```+|~~~+) *console\\s")
	)
	// dune's .t files have other rules.
	isDune := s.has("dune-project")
	groups := s.filesByGlob(".t", ".txtar", ".txt", ".md")
	for _, kind := range []struct {
		Suite
		is func(name string) bool
	}{
		{Suite{Format: "cram"}, func(name string) bool {
			if path.Ext(name) != ".t" || isDune {
				return false
			}
			text := s.head(name)
			return command.MatchString(text) && !perl.MatchString(text)
		}},
		{Suite{Format: "testscript"}, func(name string) bool {
			isText := path.Ext(name) == ".txt" && strings.Contains("/"+name, "/testdata/")
			if !isText && path.Ext(name) != ".txtar" {
				return false
			}
			// Elsewhere, an archive may be data and a text anything.
			parts := section.Split(s.head(name), 2)
			return len(parts) > 0 && parts[0] != "" &&
				(scripts.MatchString(name) || step.MatchString(parts[0]) && (!isText || len(parts) > 1))
		}},
		{Suite{Format: "markdown", Off: true}, func(name string) bool {
			return path.Ext(name) == ".md" && console.MatchString(s.head(name))
		}},
	} {
		for _, group := range groups {
			ours := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !kind.is(name) })
			kind.Files = append(kind.Files, ours...)
			if len(ours) == len(group) && !kind.Off { // otherwise a glob would take in too much
				dir, name := path.Split(group[0])
				kind.Globs = append(kind.Globs, literalGlob(dir)+"*"+path.Ext(name))
				continue
			}
			for _, name := range ours {
				kind.Globs = append(kind.Globs, literalGlob(name))
			}
		}
		if len(kind.Files) > 0 {
			found = append(found, kind.Suite)
		}
	}
	return found
}

// filesByGlob returns the files with the suffixes, grouped by directory and suffix. It leaves
// out hidden directories, and those of dependencies and of builds.
func (s detector) filesByGlob(suffixes ...string) (groups [][]string) {
	foreign := []string{"node_modules", "vendor", "third_party", "target", "venv", "_build"}
	index := map[string]int{}
	_ = fs.WalkDir(s, ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read has no suite
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(foreign, entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(suffixes, path.Ext(name)):
			glob := path.Dir(name) + "/*" + path.Ext(name)
			if _, seen := index[glob]; !seen {
				index[glob], groups = len(groups), append(groups, nil)
			}
			groups[index[glob]] = append(groups[index[glob]], name)
		}
		return nil
	})
	return groups
}

// head returns the start of a file. It is "" for one that is hidden or not regular, or whose name cannot be written.
func (s detector) head(name string) string {
	info, err := fs.Stat(s, name)
	if err != nil || !info.Mode().IsRegular() || path.Base(name)[0] == '.' || visible.Escape(name) != name {
		return ""
	}
	f, err := s.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, sniffLength)) // a partial read is enough to guess the format
	return strings.TrimPrefix(string(data), "\ufeff")
}

func literalGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(name)
}

// scriptPackages returns a glob of Go files for each directory whose testdata holds testscript files.
func scriptPackages(suites []Suite) (globs []string) {
	for _, suite := range suites {
		for _, name := range suite.Files {
			if at := strings.Index(name, "/testdata/"); suite.Format == "testscript" && at > 0 {
				globs = append(globs, literalGlob(name[:at])+"/*.go")
			}
		}
	}
	return slices.Compact(globs)
}
