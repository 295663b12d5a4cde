package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/store/verdict"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// readGolden returns a golden file's path and current content, and the content's digest,
// which is empty if the file does not exist. It refuses a name that no case could have used.
func (s *Store) readGolden(name string) (v update.Value, digest string, err error) {
	path, err := fsutil.Resolve(s.root + "/" + name)
	switch {
	case err != nil:
		return v, "", err
	case !filepath.IsLocal(name) || !fsutil.Within(s.root, path):
		return v, "", errors.New("it is outside the project")
	case golden.IsScript(s.root, path):
		return v, "", errors.New("it is a script")
	case strings.Contains(strings.ToLower(strings.TrimPrefix(path, s.root))+"/", "/.git/"):
		return v, "", errors.New("it belongs to git")
	}
	v.Path = path
	if v.Old, err = fsutil.ReadFile(path, maxFile); err == nil {
		v.Exists, digest = true, eventjson.Digest(v.Old)
	}
	return v, digest, ignoreMissing(err)
}

var errValueLost = errors.New("the recorded value is missing or damaged; run the case again")

// load returns a value that a run stored. runs is what list returned.
func (s *Store) load(runs []Run, run int, digest string) (string, error) {
	if !isDigest(digest) {
		return "", errValueLost
	}
	places := []string{s.path(keptDir, digest)}
	if i := slices.IndexFunc(runs, func(r Run) bool { return r.Number == run }); i >= 0 {
		places = slices.Insert(places, 0, s.path(runs[i].file(valuesDir, digest)))
	}
	for _, place := range places {
		if text, err := fsutil.ReadFile(place, maxFile); err == nil && eventjson.Digest(text) == digest {
			return text, nil
		}
	}
	return "", errValueLost
}

func rejection(id string, g eventjson.Golden) (name, text string) {
	text = string(appendLine(nil, rejectedDir, id, g.File, g.New))
	return rejectedDir + "/" + eventjson.Digest(text), text
}

func (s *Store) rejected(id string, g eventjson.Golden) bool {
	name, _ := rejection(id, g)
	return fsutil.Exists(s.path(name))
}

const (
	rejectedPrefix = "this value was rejected: "
	rejectedLabel  = "rejected"
)

// markRejected makes f a failure that no update accepts, in the case with the given id.
func markRejected(f *event.Failure, id string) {
	if strings.HasPrefix(id, "-") {
		id = "./" + id // or it would be read as a flag
	}
	f.Kind, f.Acceptable = event.KindCheck, false
	f.Message = rejectedPrefix + f.Message
	text := "--update will not accept it; `starcheck classify success " + cmdline.Quote(id) + "` will"
	f.Notes = append(slices.Clip(f.Notes), event.Note{Label: rejectedLabel, Text: text})
}

// FailRejected fails a case that has given a value which was rejected for it.
func (s *Store) FailRejected(end *event.CaseEnd) {
	if _, err := os.Lstat(s.path(rejectedDir)); errors.Is(err, fs.ErrNotExist) || end.Verdict == event.NotRun {
		return
	}
	files := map[string]bool{}
	for _, g := range eventjson.Digests(end.Golden) {
		files[g.File] = files[g.File] || g.Old != g.New && s.rejected(end.ID, g)
	}
	for i := range end.Failures {
		if f := &end.Failures[i]; files[f.Golden] {
			markRejected(f, end.ID)
			end.Verdict = verdict.Of(end.Verdict, end.Failures)
		}
	}
}
