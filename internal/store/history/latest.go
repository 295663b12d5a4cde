package history

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// latest holds each case's last entry, by file, test and row.
type latest map[string]map[string]map[string]*Entry

func (l latest) read(text string) {
	eachLine(text, nil, func(kind string, f []string) {
		switch {
		case kind == lineCase:
			if e, ok := parseEntry(f); ok {
				l.put(&e)
			}
		case kind == lineMembers && len(f) >= 2 && f[1] == "":
			keepOnly(l[f[0]], f[2:])
		case kind == lineMembers && len(f) >= 2:
			keepOnly(l[f[0]][f[1]], f[2:])
		case kind == lineGone && len(f) == 3:
			delete(l[f[0]][f[1]], f[2])
		}
	})
}

func keepOnly[V any](m map[string]V, keys []string) {
	keep := make(map[string]bool, len(keys))
	for _, key := range keys {
		keep[key] = true
	}
	maps.DeleteFunc(m, func(key string, _ V) bool { return !keep[key] })
}

func (l latest) put(e *Entry) {
	if l[e.File] == nil {
		l[e.File] = map[string]map[string]*Entry{}
	}
	rows := l[e.File][e.Name]
	if rows == nil {
		rows = map[string]*Entry{}
		l[e.File][e.Name] = rows
	}
	switch old := rows[e.Row]; {
	case old == nil:
	case e.Verdict == event.NotRun:
		old.Unfinished = true // its values stay pending
		return
	case e.Verdict == old.Verdict:
		e.Since = old.Since
	}
	rows[e.Row] = e
}

func (l latest) all(yield func(*Entry) bool) {
	for _, tests := range l {
		for _, rows := range tests {
			for _, e := range rows {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (l latest) sorted() []*Entry {
	return slices.SortedFunc(l.all, func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) })
}

// readLatest reads the entries of the finalized runs.
func (s *Store) readLatest() (latest, error) {
	text, err := fsutil.ReadFile(s.path(latestFile), maxFile)
	l := latest{}
	l.read(text)
	return l, ignoreMissing(err)
}

// Latest returns each case's last entry, sorted by id. It counts runs that were
// killed, but not those still under way.
func (s *Store) Latest() ([]*Entry, error) {
	runs, err := s.Runs()
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r Run) bool { return r.finalized || r.Live })
	l, err := s.readLatest()
	for _, r := range runs {
		l.read(s.verdicts(&r))
	}
	return l.sorted(), err
}

// Timings returns by id how long the cases of files last took; a table took as
// long as all its rows. What cannot be read is left out.
func (s *Store) Timings(files map[string]bool) map[string]time.Duration {
	text, _ := fsutil.ReadFile(s.path(latestFile), maxFile)
	cases := map[caseid.ID]time.Duration{}
	eachLine(text, files, func(kind string, f []string) {
		if kind == lineCase && len(f) >= entryFields && f[3] != string(event.NotRun) {
			cases[idOf(f)] = microseconds(f[6])
		}
	})
	took := make(map[string]time.Duration, len(cases))
	for id, d := range cases {
		took[id.String()] += d
		if id.Row != "" {
			took[id.Test().String()] += d
		}
	}
	return took
}

// Forget drops the last entries of cases that no longer exist.
func (s *Store) Forget(cases []event.Case) error {
	var lines []byte
	for _, c := range cases {
		lines = appendLine(lines, lineGone, c.File, c.Name, c.Row)
	}
	return s.change(func(dir *os.Root) error {
		if _, err := s.finalizeKilled(dir, nil); err != nil {
			return err
		}
		return appendLatest(dir, string(lines))
	})
}

// appendLatest starts with a line end, in case the last write was cut short.
func appendLatest(dir *os.Root, lines string) error {
	return write(dir, latestFile, os.O_APPEND, "\n"+lines)
}

// compactSlack spares small projects a compaction in most runs.
const compactSlack = 256 << 10

// needsCompaction reports whether the file of latest verdicts has doubled since it was compacted. This
// amortises the cost of compaction over the runs.
func (s *Store) needsCompaction() bool {
	info, err := os.Stat(s.path(latestFile))
	if err != nil || info.Size() < compactSlack {
		return false
	}
	size := 0
	if f := firstLine(s.path(latestFile), lineSize); f != nil {
		size = number(f[0])
	}
	return info.Size() > 2*int64(size)+compactSlack
}

func compact(dir *os.Root, l latest) error {
	var lines []byte
	for _, e := range l.sorted() {
		lines = e.appendTo(lines)
	}
	head := appendLine(nil, lineSize, strconv.Itoa(len(lines)))
	return replace(dir, latestFile, os.O_SYNC, string(head)+string(lines))
}

// firstLine returns the fields of a file's first line, if that is short and of the kind.
func firstLine(path, kind string) (fields []string) {
	head, _ := fsutil.ReadHead(path, 64) // a file that cannot be read has no such line
	eachLine(head, nil, func(k string, f []string) {
		if k == kind {
			fields = slices.Clone(f)
		}
	})
	return fields
}
