package world

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys"
)

// strayNotes says what process a failure's command names by its id, if the case had left that running.
func (w *World) strayNotes(f *event.Failure) []event.Note {
	if f.Command == nil {
		return nil
	}
	numbers := strings.FieldsFunc(f.Command.Text, func(r rune) bool { return !unicode.IsDigit(r) })
	for _, stray := range w.procs.LeftRunning() {
		if !slices.Contains(numbers, strconv.Itoa(stray.Pid)) {
			continue
		}
		text := fmt.Sprintf("process %d, `%s`", stray.Pid, stray.Title)
		if i := slices.IndexFunc(w.recent, func(done *event.Command) bool { return *done == *f.Command }); i > 0 {
			text += ", after `" + w.recent[i-1].Text + "`"
		}
		return noteIf("still running", text)
	}
	return nil
}

// missingFileNotes says where the case has a file of the name that a failure says is missing.
func (w *World) missingFileNotes(f *event.Failure) []event.Note {
	missing, ok := strings.CutSuffix(f.Message, ": "+sys.ErrNoEntry.Error()) // from a built-in
	if !ok {
		missing, _, ok = strings.Cut(f.Message, " does not exist; ") // from a helper
	}
	if i := slices.IndexFunc(f.Notes, func(n event.Note) bool { return n.Label == "missing" }); i >= 0 {
		missing, _, ok = strings.Cut(f.Notes[i].Text, "; ") // from exists()
	}
	if !ok {
		return nil
	}
	name := filepath.Base(missing)
	return noteIf("found elsewhere", w.findFile(func(path string, _ fs.DirEntry) bool {
		return filepath.Base(path) == name && !slices.Contains(w.dirs.all(), path) &&
			!strings.HasSuffix(missing, path) && path != w.Abs(missing)
	}))
}

// findFile returns the first of the case's files that is wanted, named as a script would, or "".
// It passes over what git and Go keep for themselves.
func (w *World) findFile(wanted func(path string, entry fs.DirEntry) bool) (found string) {
	room := maxWatchedBelow
	short := strings.NewReplacer(w.dirs.work()+"/", "", w.dirs.work(), "$WORK",
		w.dirs.home(), "$HOME", w.dirs.tmp(), "$TMPDIR")
	for _, dir := range w.dirs.all() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // it returns no error
			switch room--; {
			case err != nil || room < 0 || found != "":
				return fs.SkipAll
			case entry.Name() == ".git" || strings.HasSuffix(path, "/pkg/mod"):
				return fs.SkipDir
			case wanted(path, entry):
				found = short.Replace(path)
			}
			return nil
		})
	}
	return found
}

// rememberedLines bounds the typed lines that echoHint knows.
const rememberedLines = 20

func (t *streamTable) noteEchoed(typed string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.echoed = append(t.echoed, strings.FieldsFunc(typed, unicode.IsControl)...)
	t.echoed = t.echoed[max(len(t.echoed)-rememberedLines, 0):]
}

// echoHint explains an unwanted line of a terminal's output that ends with what was typed.
func (w *World) echoHint(f *event.Failure) string {
	w.streams.mu.Lock()
	defer w.streams.mu.Unlock()
	for _, typed := range w.streams.echoed {
		isExpected := slices.ContainsFunc(f.Diff, func(l event.DiffLine) bool {
			return l.Op != event.Got && strings.Contains(l.Text, typed)
		})
		at := slices.IndexFunc(f.Diff, func(l event.DiffLine) bool {
			before, ends := strings.CutSuffix(strings.TrimSuffix(l.Text, "\r"), typed)
			return l.Op == event.Got && ends && strings.TrimRightFunc(before, unicode.IsLetter) == before
		})
		if at >= 0 && !isExpected && f.Command != nil && IsMergedAway(f.Command.Stderr) {
			return fmt.Sprintf("line %d ends with the terminal's echo of what was typed: the program had left echo on",
				f.Diff[at].Line)
		}
	}
	return ""
}

// encodingHint explains a line that would be as expected in another encoding.
func encodingHint(f *event.Failure) string {
	isWanted := func(text string) bool {
		return slices.ContainsFunc(f.Diff, func(l event.DiffLine) bool {
			return l.Op == event.Want && strings.TrimSpace(l.Text) == strings.TrimSpace(text)
		})
	}
	for _, l := range f.Diff {
		if l.Op == event.Got && !utf8.ValidString(l.Text) && isWanted(fromLatin1(l.Text)) {
			return fmt.Sprintf("line %d is the expected text in Latin-1, and not in UTF-8", l.Line)
		}
	}
	return ""
}

func fromLatin1(text string) string {
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// unmovedPathHint says why a failure shows a path of a fixture of which the case has a copy.
func (w *World) unmovedPathHint(f *event.Failure, done *event.Command) string {
	texts := []string{f.Message}
	if done != nil {
		texts = append(texts, done.Stdout, done.Stderr)
	}
	for _, used := range w.owner().fixtures {
		if dirs := string(used.world.dirs); used.movedAside && containsAny(texts, []string{dirs}) {
			return dirs + " was the directory of the fixture " + used.Name + "; the case's copy still has that " +
				"path where it is compressed, encoded or under a checksum, so use a relative one there"
		}
	}
	return ""
}
