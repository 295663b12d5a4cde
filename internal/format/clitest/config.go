package clitest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// maxConfigBytes is far above any configuration, and keeps parsing quick.
const maxConfigBytes = 1 << 20

// Config is what a clitest.yml says. Its zero value serves where there is none.
type Config struct {
	Root         string // absolute
	Build        format.Build
	TestDirs     []string // globs from Root
	NonRecursive bool
	Case         Options // what all cases share
}

// LoadConfig reads the file at path. An error in it is a *event.Failure that names it by that path.
func LoadConfig(path string) (Config, error) {
	text, err := fsutil.ReadFile(path, maxConfigBytes)
	if err != nil {
		return Config{}, err
	}
	file := &configFile{path: path, text: strings.TrimPrefix(text, format.BOM)}
	if err := file.parse(); err != nil {
		return Config{}, err
	}
	c := Config{Build: format.Build{Pos: event.Position{File: path, Line: file.values["build_command"].Line}}}
	var root, marker, build string
	recursive := true
	settings := map[string]setting{
		"binary_name":   {&c.Case.Binary, "a text"},
		"build_command": {&build, "one text, for sh -c"},
		"copy_globs":    {&c.Case.CopyGlobs, "a list of globs"},
		"environment":   {&c.Case.Env, "a map from distinct names to texts"},
		"patterns": {&c.Case.Patterns,
			"a map from distinct names to regular expressions; quote any that starts with [ or {"},
		"project_root_marker": {&marker, "a file's name"},
		"recursive":           {&recursive, "true or false"},
		"root":                {&root, "a path"},
		"test_dirs":           {&c.TestDirs, "a list of directories, such as [tests]"},
	}
	if err := file.read(settings); err != nil {
		return Config{}, err
	}
	if err := file.validate(c); err != nil {
		return Config{}, err
	}
	if build = strings.TrimSpace(build); strings.ContainsAny(build, ";\n") {
		build = "set +e; " + build // as in clitest, only the last command's status counts
	}
	if build != "" {
		c.Build.Scripts = []string{build}
	}
	c.NonRecursive = !recursive
	c.Root, err = file.findRoot(strings.TrimSpace(root), cmp.Or(marker, "go.mod"))
	return c, err
}

// A setting says where the value of a key goes, and in words what form it must have.
type setting struct {
	target any
	form   string
}

type configFile struct {
	path, text string
	top        *yaml.Node
	values     map[string]yaml.Node
}

func (f *configFile) parse() error {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(f.text), &doc); err != nil {
		return f.syntaxError(err)
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return nil
	}
	if f.top = doc.Content[0]; f.top.Kind != yaml.MappingNode {
		return f.at(f.top, "want keys with values, such as test_dirs: [tests]")
	}
	if err := f.top.Decode(&f.values); err != nil {
		return f.syntaxError(err)
	}
	return nil
}

// syntaxError converts an error of the YAML library, which gives the line number only in its message.
func (f *configFile) syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if several, ok := errors.AsType[*yaml.TypeError](err); ok && len(several.Errors) > 0 {
		message = several.Errors[0]
	}
	place, rest, _ := strings.Cut(message, ": ")
	line, err := strconv.Atoi(strings.TrimPrefix(place, "line "))
	if err == nil {
		message = rest
	}
	if strings.Contains(message, "unknown escape") {
		message += "; put a regular expression in single quotes"
	}
	failure := f.at(&yaml.Node{Line: line}, "invalid YAML: "+message)
	failure.Notes = f.whitespaceHints()
	return failure
}

// whitespaceHints points out the first line with a tab or a no-break space where YAML needs a plain space.
func (f *configFile) whitespaceHints() []event.Note {
	for i, line := range strings.Split(f.text, "\n") {
		switch indented := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(indented, "\t"):
			return phrase.Hints("line %d is indented with a tab; YAML needs spaces", i+1)
		case strings.HasPrefix(indented, "\u00a0") || strings.Contains(line, ":\u00a0"):
			return phrase.Hints("line %d has a no-break space; YAML needs a plain one", i+1)
		}
	}
	return nil
}

// read decodes each value into its key's setting, in the order of the file.
func (f *configFile) read(settings map[string]setting) error {
	keys := slices.SortedFunc(maps.Keys(f.values), func(a, b string) int {
		return cmp.Or(f.values[a].Line-f.values[b].Line, strings.Compare(a, b))
	})
	for _, key := range keys {
		value := f.values[key]
		s, known := settings[key]
		if !known {
			names := slices.Sorted(maps.Keys(settings))
			advice := cmp.Or(suggest.Hint(key, names), "; the keys are "+strings.Join(names, ", "))
			name, _ := entry(f.top, key)
			return f.at(name, fmt.Sprintf("unknown key %q%s", key, advice))
		}
		if value.Decode(s.target) != nil {
			return f.at(&value, key+" must be "+s.form)
		}
	}
	return nil
}

// entry finds a key and its value in a mapping. For a key that comes from a merge, it returns the mapping itself.
func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return mapping, mapping
}

func (f *configFile) validate(c Config) error {
	patterns, environment := f.values["patterns"], f.values["environment"]
	for _, name := range slices.Sorted(maps.Keys(c.Case.Patterns)) {
		if _, err := regexp.Compile(c.Case.Patterns[name]); err != nil {
			_, value := entry(&patterns, name)
			return f.at(value, fmt.Sprintf("pattern %q is an %s", name, invalidRegex(err)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Case.Env)) {
		if err := world.CheckVariable(name, c.Case.Env[name]); err != nil {
			key, _ := entry(&environment, name)
			return f.at(key, err.Error())
		}
	}
	for _, key := range []string{"binary_name", "copy_globs", "test_dirs"} {
		value := f.values[key]
		for _, item := range append([]*yaml.Node{&value}, value.Content...) {
			if _, err := filepath.Match(item.Value, ""); err != nil {
				return f.at(item, fmt.Sprintf("%q is not a valid glob", item.Value))
			}
		}
	}
	return nil
}

func (f *configFile) findRoot(root, marker string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(f.path))
	if err != nil {
		return "", err
	}
	if root != "" {
		if root = fsutil.Abs(dir, root); !fsutil.IsDir(root) {
			return "", f.at(new(f.values["root"]), "the root, "+root+", is not a directory")
		}
		return root, nil
	}
	if root = fsutil.FindUp(dir, marker); root == "" {
		message := fmt.Sprintf("no %s in %s or above marks the project root; set root or project_root_marker", marker, dir)
		return "", f.at(new(f.values["project_root_marker"]), message)
	}
	return root, nil
}

func (f *configFile) at(n *yaml.Node, message string) *event.Failure {
	failure := &event.Failure{
		Kind: event.KindError, Message: message, Pos: event.Position{File: f.path, Line: n.Line, Col: n.Column},
	}
	if lines := strings.Split(f.text, "\n"); n.Line > 0 && n.Line <= len(lines) {
		failure.Source = strings.TrimRight(lines[n.Line-1], "\r")
	}
	failure.Width = max(len([]rune(n.Value)), 1)
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		failure.Width += len(`""`)
	}
	return failure
}
