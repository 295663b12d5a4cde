package update

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/digest"
)

// maxNamed is how many cases the reason for a conflict names.
const maxNamed = 4

// A file is one real path, or one part of it, and the entries for it.
type file struct {
	path    string
	entries []entry // sorted by case
	value   Value   // of an entry that proposes a change
	refusal string
	written bool
	parts   []*file // the parts that joinParts spliced into it
}

// proposals returns the entries that ask for a change.
func (f *file) proposals() []entry {
	return slices.DeleteFunc(slices.Clone(f.entries), func(e entry) bool { return !e.proposes() })
}

// Commit writes the proposed files and empties the batch. It returns the slash paths from the root of the files that it
// changed, and a refusal for each case and file that it did not write, both sorted. A file that already holds its new
// value is in neither. A file is refused if cases want different values in it, if it has changed on disk, or if it
// cannot be written. In the first case, the other files that those cases proposed are refused too.
func (b *Batch) Commit() (written []string, refused []Refusal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer clear(b.entries)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(b.entries)), entry.proposes) { // spares resolving the paths
		return nil, nil
	}
	files := b.proposedFiles()
	b.refuseConflicts(files)
	whole := joinParts(files)
	writeAll(whole)
	for _, f := range whole {
		for _, part := range f.parts {
			part.written, part.refusal = f.written, f.refusal
		}
	}

	realRoot, _ := fsutil.Resolve(b.root) // if this fails, files go by the names that their cases gave
	for _, f := range files {
		switch {
		case f.written && fsutil.Within(realRoot, f.path):
			written = append(written, relative(realRoot, f.path))
		case f.written:
			written = append(written, b.name(f))
		case f.refusal != "":
			for _, e := range f.proposals() {
				refused = append(refused, Refusal{Case: e.caseID, Path: relative(b.root, e.Path), Reason: f.refusal})
			}
		}
	}
	slices.Sort(written)
	slices.SortStableFunc(refused, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(written), slices.Compact(refused)
}

// proposedFiles groups the entries by real path, for the files that some case would change.
func (b *Batch) proposedFiles() []*file {
	entries := slices.SortedFunc(maps.Keys(b.entries), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.caseID, b.caseID), cmp.Compare(a.Path, b.Path))
	})
	var files []*file
	byPlace := map[Place]*file{}
	for _, e := range entries {
		path, err := fsutil.Resolve(e.Path)
		if err != nil {
			path = e.Path
		}
		at := Place{path, e.Part, e.isPart}
		f := byPlace[at]
		if f == nil {
			f = &file{path: path}
			byPlace[at], files = f, append(files, f)
		}
		if err != nil {
			f.refusal = cannotWrite(err)
		}
		if f.entries = append(f.entries, e); e.proposes() {
			f.value = b.entries[e]
		}
	}
	return slices.DeleteFunc(files, func(f *file) bool { return !slices.ContainsFunc(f.entries, entry.proposes) })
}

// refuseConflicts refuses each file with two values, then the other files of the
// cases that proposed it, and so on, so that no conflict leaves a case half updated.
func (b *Batch) refuseConflicts(files []*file) {
	type heldBack struct{ file, cause *file }
	var queue []heldBack
	proposed := map[string][]*file{} // by case
	collisions := caseCollisions(files)
	for _, f := range files {
		for _, e := range f.proposals() {
			proposed[e.caseID] = append(proposed[e.caseID], f)
		}
		if reason := conflict(f.entries); reason != "" {
			if v := f.value; v.Part != nil {
				line := 1 + strings.Count(v.Old[:v.Part.Start], "\n")
				reason = fmt.Sprintf("the expectation on line %d%s", line, strings.TrimPrefix(reason, "it"))
			}
			f.refusal, queue = reason, append(queue, heldBack{f, f})
		} else if other := collisions[f]; other != nil {
			f.refusal = "its name differs only in case from " + b.name(other) +
				", so on macOS they are one file; rename one"
			queue = append(queue, heldBack{f, f})
		}
	}
	for i := 0; i < len(queue); i++ {
		cause := queue[i].cause
		why := b.name(cause) + " would get different values"
		for _, e := range queue[i].file.proposals() {
			for _, other := range proposed[e.caseID] {
				if other.refusal == "" {
					other.refusal = e.caseID + " is not updated, because " + why
					queue = append(queue, heldBack{other, cause})
				}
			}
			delete(proposed, e.caseID)
		}
	}
}

// caseCollisions pairs each file with another whose path differs only in case, if there is one.
func caseCollisions(files []*file) map[*file]*file {
	collisions, first := map[*file]*file{}, map[string]*file{}
	for _, f := range files {
		lower := strings.ToLower(f.path)
		if other := first[lower]; other == nil {
			first[lower] = f
		} else if other.path != f.path {
			collisions[f], collisions[other] = other, f
		}
	}
	return collisions
}

// conflict names a case for each value that a file would get, or returns "" if there is one value.
func conflict(entries []entry) string {
	seen := map[digest.Sum]bool{}
	var cases []string
	for _, e := range entries {
		if !seen[e.new] {
			seen[e.new], cases = true, append(cases, e.caseID)
		}
	}
	if len(seen) == 1 {
		return ""
	}
	cases = slices.Compact(cases)
	if len(cases) == 1 {
		return fmt.Sprintf("it would get %d different values from %s", len(seen), cases[0])
	}
	if len(cases) > maxNamed+1 {
		cases = append(cases[:maxNamed], fmt.Sprintf("%d more cases", len(cases)-maxNamed))
	}
	last := len(cases) - 1
	return fmt.Sprintf("it would get different values from %s and %s", strings.Join(cases[:last], ", "), cases[last])
}

// name returns the file's path from the root, as its first case knows it.
func (b *Batch) name(f *file) string { return relative(b.root, f.entries[0].Path) }

func relative(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// cannotWrite turns err into a Refusal's reason. It omits the path, which the Refusal has already.
func cannotWrite(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return "it cannot be written: " + err.Error()
}
