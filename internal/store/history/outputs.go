package history

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
)

const (
	// A report shows this many lines of a stream, and this many bytes of each.
	shownLines, shownBytes = 41, 400
	// maxOutputs bounds the bytes of whole outputs in one run.
	maxOutputs = 64 << 20
)

// KeepOutputs stores the texts that the report of a failed case can show only in part, and returns the
// case with a note of each file. The files go when the run is dropped. Secrets must be masked already.
func (r *Recorder) KeepOutputs(e event.CaseEnd) event.CaseEnd {
	if r.events == nil || e.Verdict != event.Fail && e.Verdict != event.Unclassified {
		return e
	}
	e.Failures = slices.Clone(e.Failures)
	noted := map[string]bool{}
	for i := range e.Failures {
		f := &e.Failures[i]
		for _, text := range truncatedTexts(*f, e.Golden) {
			digest := eventjson.Digest(text.Text)
			if noted[digest] || !r.stored[digest] && r.outputBytes+len(text.Text) > maxOutputs ||
				!r.storeValue(digest, text.Text) {
				continue
			}
			noted[digest], r.outputBytes = true, r.outputBytes+len(text.Text)
			file := r.store.path(r.run.file(valuesDir, digest))
			if abs, err := filepath.Abs(file); err == nil {
				file = strings.TrimPrefix(abs, r.store.root+"/")
			}
			f.Notes = append(slices.Clip(f.Notes), event.Note{Label: "whole " + text.Label, Text: file, IsFile: true})
		}
	}
	return e
}

// truncatedTexts returns, as labelled notes, the texts of f that a report shows only in part.
func truncatedTexts(f event.Failure, golden []event.Golden) (texts []event.Note) {
	compared := event.Note{Label: cmp.Or(f.Stream, "text"), Text: f.Actual}
	if c := f.Command; c != nil && f.Kind != event.KindLimit {
		for _, stream := range []event.Note{{Label: "stdout", Text: c.Stdout}, {Label: "stderr", Text: c.Stderr}} {
			if stream.Label == f.Stream {
				compared.Text = cmp.Or(compared.Text, stream.Text)
			} else if isLong(stream.Text) && (f.From != event.FromEffects || stream.Label == "stderr") {
				texts = append(texts, stream)
			}
		}
	}
	i := slices.IndexFunc(golden, func(g event.Golden) bool { return g.File == f.Golden })
	if i >= 0 && f.Golden != "" {
		compared.Text = golden[i].New
	}
	if compared.Text != "" && isTruncated(f.Diff) {
		texts = slices.Insert(texts, 0, compared)
	}
	return texts
}

func isLong(text string) bool {
	n := 0
	for line := range strings.Lines(text) {
		if n++; n > shownLines || len(line) > shownBytes+1 {
			return true
		}
	}
	return false
}

// isTruncated reports whether d omits differing lines, or omits many lines without marking any as wrong.
func isTruncated(d event.Diff) bool {
	hidden, showsWrong := 0, false
	for _, l := range d {
		if l.Differing > 0 {
			return true
		}
		hidden, showsWrong = hidden+l.Count, showsWrong || l.Op == event.Got
	}
	return hidden > shownLines && !showsWrong
}

// storeValue writes text under its digest, if the run has room, and reports whether it is there.
func (r *Recorder) storeValue(digest, text string) bool {
	if r.stored[digest] || r.run.size+int64(len(text)) > r.store.maxBytes {
		return r.stored[digest]
	}
	name := valuesDir + "/" + digest
	if err := cmp.Or(r.dir.MkdirAll(valuesDir, 0o700), write(r.dir, name, os.O_EXCL, text)); err != nil {
		_ = r.dir.Remove(name)
		r.keepError(err)
		return false
	}
	r.stored[digest] = true
	r.run.size += int64(len(text))
	return true
}
