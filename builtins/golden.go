package builtins

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func (s *set) goldenChecks() []eval.Builtin {
	return []eval.Builtin{{
		Name: "golden", Deep: true, Params: "value, name=None, scrub={}, file=None", Pattern: "scrub",
		Doc: `Compares a value, byte for byte, with a file under testdata/golden/ beside the case file.

value is a text, bytes, a result (its stdout), tree(dir), or a list or dict (stored as
indented JSON). The case's directories are first replaced by {{WORK}} and its kin.
No file yet makes the case unclassified, and a difference fails it; either way the
case goes on. --update writes the file, unless the value varies from run to run.

- name: tells apart the values of one case.
- scrub: a dict from pattern to the text that replaces each match, applied in order.
- file: another file to compare with, from the case file and inside the project.`,
		Fn: s.golden,
	}}
}

func (s *set) golden(c *eval.Call) (starlark.Value, error) {
	w := c.World()
	if err := w.RefuseInFixture(); err != nil {
		return nil, err
	}
	actual, err := goldenSubject(c)
	if err != nil {
		return nil, limited(err)
	}
	var scrub *learn.Scrub
	actual.text, scrub = s.scrub(c, actual.text)
	file := s.goldenFile(c)
	if err := c.Err(); err != nil {
		return nil, err
	}
	v := world.Value{Path: file, New: actual.text, Scrub: scrub}
	v.Old, err = fsutil.ReadFile(file, maxText)
	if v.Exists = err == nil; !v.Exists && !errors.Is(err, fs.ErrNotExist) {
		return nil, limited(err)
	}
	shown := strings.TrimPrefix(strings.TrimPrefix(file, w.Root()), "/")
	if v.Exists && v.Old == v.New {
		w.Checked(actual.name() + " matches " + shown)
	} else {
		v.Mismatch = actual.blame(goldenMismatch(v, actual.name(), shown))
		c.Locate(v.Mismatch)
		f := v.Mismatch
		asValue := func(text string) string {
			text, _ = s.scrub(c, w.Portable(text))
			return text
		}
		hint := wrongStreamHint(w, actual, "value", world.StreamCheck{
			Diff: f.Diff, HasLine: func(text, line string) bool { return world.HasLine(asValue(text), line) },
			Matches: func(text string, partly bool) bool {
				text = asValue(text)
				return v.Old != "" && (text == v.Old || partly && strings.Contains(text, v.Old))
			},
		})
		if hint != nil {
			f.Acceptable, f.Notes = false, append(f.Notes, hint...)
		}
		if why := secretRefusal(w, v.New+"\n"+shown); why != "" {
			f.Kind, f.Acceptable = event.KindCheck, false
			f.Notes = append(f.Notes, event.Note{Label: "not accepted", Text: why + "; scrub it"})
		}
	}
	return nil, w.Compare(v)
}

func goldenMismatch(v world.Value, subject, file string) *event.Failure {
	d := explain.Lines(v.Old, v.New)
	f := &event.Failure{Kind: event.KindCheck, Diff: d.Diff, Golden: file, Acceptable: true}
	f.Notes = []event.Note{{Label: "golden", Text: file, IsFile: true}}
	switch {
	case !v.Exists && v.New == "":
		f.Kind, f.Message = event.KindNew, subject+" is empty, and has no golden file yet"
	case !v.Exists:
		f.Kind, f.Message = event.KindNew, subject+" has no golden file yet"
	case d.Only != "":
		f.Message = subject + " differs from its golden file only in " + d.Only
	default:
		at := fmt.Sprintf("line %d", d.Line)
		if inJSON := value.FirstDifference(jsonContainer(v.New), jsonContainer(v.Old)); inJSON.Depth > 0 {
			at = inJSON.Path + " (" + at + ")"
		}
		f.Message = subject + " differs from its golden file at " + at
	}
	if ends := strings.Count(v.Old, "\r\n"); ends > 0 && ends == strings.Count(v.Old, "\n") &&
		strings.Contains(v.New, "\n") && !strings.Contains(v.New, "\r\n") {
		files := "*" + cmp.Or(path.Ext(file), path.Base(file))
		f.Notes = append(f.Notes, phrase.Hintf(
			"the file has CRLF line ends; if git put them there, "+
				"add `%s -text` to .gitattributes and check it out again", files))
	}
	return f
}

// goldenSubject returns the value as it is stored, before scrubbing.
func goldenSubject(c *eval.Call) (subject, error) {
	portable := c.World().Portable
	switch v := c.Value("value").(type) {
	case *tree:
		return subject{text: portable(v.text), kind: v.Type()}, nil
	case *starlark.List, *starlark.Dict, starlark.Tuple, *value.Struct:
		compact, err := value.EncodeJSON(v, portable)
		if err != nil {
			return subject{}, err
		}
		var indented bytes.Buffer
		err = json.Indent(&indented, []byte(compact), "", "  ")
		return subject{text: indented.String() + "\n", kind: v.Type()}, err
	case starlark.String, starlark.Bytes, *result:
		s := subjectOf(c, "value")
		s.text = portable(s.text)
		return s, nil
	default:
		c.WrongType("value", "a string, bytes, a result, a tree, a list or a dict", v)
		return subject{}, nil
	}
}

// scrub applies the call's rules to text, and returns them too.
func (s *set) scrub(c *eval.Call, text string) (string, *learn.Scrub) {
	// The directories have been replaced by their names already.
	scope := match.Scope{Library: s.patterns, Dirs: map[string]string{}}
	for name := range c.World().Dirs() {
		scope.Dirs[name] = "{{" + name + "}}"
	}
	scrub := &learn.Scrub{Scope: scope}
	for _, entry := range c.Entries("scrub") {
		pattern, err := scope.Compile(entry.Key)
		if err != nil {
			_ = c.Invalid("scrub", "has the bad pattern %s: %v", entry.Key, err)
			break
		}
		rule := learn.Rule{Pattern: entry.Key, Text: c.TextOf("scrub", entry.Value)}
		text, scrub.Rules = pattern.ReplaceAll(text, rule.Text), append(scrub.Rules, rule)
	}
	return text, scrub
}

// goldenFile returns the real path of the file to compare with.
func (s *set) goldenFile(c *eval.Call) string {
	w := c.World()
	name, param := c.Text("name"), "name"
	file := w.Root() + "/" + golden.Path(w.Case(), name)
	if c.Given("file") {
		file, param = projectPath(c, c.Text("file")), "file"
	}
	if c.Given(param) && c.Text(param) == "" {
		_ = c.Invalid(param, "must not be empty")
	}
	resolved, err := w.Resolve(file)
	switch {
	case err != nil:
		_ = c.Invalid(param, "leads nowhere: %v", err)
	case !w.InProject(resolved):
		_ = c.Invalid(param, "leads to %s, outside the project", resolved)
	case golden.IsScript(w.Root(), resolved):
		_ = c.Invalid(param, "is a script, which an update would overwrite; keep such a file under testdata/")
	case param == "name" && w.Compared(resolved) && name == "":
		_ = c.Invalid(param, `is needed for a second golden value in one case, as in name = "after"`)
	case param == "name" && w.Compared(resolved):
		_ = c.Invalid(param, "%q is used twice in this case", name)
	case param == "file": // default names cannot clash
		if other := s.collisions.Of(w.Root(), strings.TrimPrefix(resolved, w.Root()+"/")); other != "" {
			_ = c.Invalid(param, "differs only in case from %s, so on macOS they are one file; rename one", other)
		}
	}
	return resolved
}

// projectPath returns the absolute, uncleaned path of a file named from the
// case file, or from the root after "//".
func projectPath(c *eval.Call, name string) string {
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		return c.Root() + "/" + rest
	}
	if w := c.World(); w != nil {
		name = w.ExpandPath(name)
	}
	return fsutil.From(caseDir(c), name)
}

func caseDir(c *eval.Call) string {
	return filepath.Join(c.Root(), path.Dir(c.World().Case().File))
}
