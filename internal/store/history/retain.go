package history

import (
	"cmp"
	"os"
	"path"
	"strconv"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// finalize adds a run's verdicts to the latest, and then marks it as finalized.
func finalize(dir *os.Root, r *Run, verdicts string) error {
	if err := appendLatest(dir, verdicts); err != nil {
		return err
	}
	r.size += int64(len(verdicts))
	head := appendLine(nil, lineRun, strconv.FormatInt(r.size, 10), strconv.FormatInt(r.Duration.Microseconds(), 10))
	err := replace(dir, r.file(verdictsFile), 0, string(head)+verdicts)
	r.finalized = err == nil
	return err
}

// finalizeKilled finalizes the runs that could not do so themselves, and returns all runs.
func (s *Store) finalizeKilled(dir *os.Root, earlier []Run) ([]Run, error) {
	runs, err := s.runsSince(earlier)
	for i := range runs {
		if r := &runs[i]; !r.finalized && !r.Live {
			for _, name := range append(s.valueFiles(r.file(valuesDir)), r.file(eventsFile)) {
				if info, err := dir.Lstat(name); err == nil {
					r.size += info.Size()
				}
			}
			err = cmp.Or(err, finalize(dir, r, s.verdicts(r)))
		}
	}
	return runs, err
}

// valueFiles lists the values in a directory of the history, and nothing else that may be there.
func (s *Store) valueFiles(dir string) (names []string) {
	for _, name := range fsutil.Names(s.path(dir)) {
		if isDigest(name) {
			names = append(names, path.Join(dir, name))
		}
	}
	return names
}

// trim drops the oldest runs that are past the limits. It reads the latest
// verdicts only if a dropped run has values or it is time to compact them.
func (s *Store) trim(dir *os.Root, runs []Run) error {
	count, size := len(runs), int64(0)
	for _, r := range runs {
		size += r.size
	}
	var drop []Run
	var values []string
	onFile := map[int]bool{} // the runs that stay
	for _, r := range runs {
		if (count > s.maxRuns || size > s.maxBytes) && r.finalized && !r.Live && r.Number != runs[len(runs)-1].Number {
			drop, values = append(drop, r), append(values, s.valueFiles(r.file(valuesDir))...)
			count, size = count-1, size-r.size
		} else {
			onFile[r.Number] = true
		}
	}
	if needsCompaction := s.needsCompaction(); needsCompaction || len(values) > 0 {
		l, err := s.readLatest()
		if err == nil {
			err = s.keepPending(dir, l, onFile, values)
		}
		if err == nil && needsCompaction {
			err = compact(dir, l)
		}
		if err != nil {
			return err
		}
	}
	for _, r := range drop {
		// The verdicts go last: without them, what is left would be taken for a killed run.
		for _, name := range []string{eventsFile, verdictsFile + tempSuffix, verdictsFile} {
			if err := ignoreMissing(dir.Remove(r.file(name))); err != nil {
				return err
			}
		}
		// These stay if somebody else has put a file in them.
		_, _ = dir.Remove(r.file(valuesDir)), dir.Remove(r.file())
	}
	return nil
}

// keepPending moves the values that a latest entry still needs out of the runs
// to drop. It removes the others, and those kept earlier that none needs now.
func (s *Store) keepPending(dir *os.Root, l latest, onFile map[int]bool, values []string) (err error) {
	needed := map[string]bool{}
	for e := range l.all {
		for _, v := range e.values {
			if !v.matched() && !onFile[e.Run] {
				needed[v.New] = true
			}
		}
	}
	for _, name := range append(s.valueFiles(keptDir), values...) {
		switch kept := path.Join(keptDir, path.Base(name)); {
		case !needed[path.Base(name)]:
			err = dir.Remove(name)
		case name != kept:
			err = cmp.Or(dir.MkdirAll(keptDir, 0o700), dir.Rename(name, kept))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
