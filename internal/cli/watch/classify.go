package watch

import "path/filepath"

// maxStreak is how many consecutive reruns a source file may trigger by changing during a run. It stops a
// generated file from causing endless runs.
const maxStreak = 3

// A classifier guesses whether the user or a test run changed a file, which the kernel does not say.
type classifier struct {
	edited    map[string]bool // text files that changed between runs, and so were edited by a person
	generated map[string]bool // files that runs are assumed to write
	streaks   map[string]int  // in how many runs in a row a file changed, or a directory gained or lost one
}

func newClassifier() classifier {
	return classifier{edited: map[string]bool{}, generated: map[string]bool{}}
}

func (j *classifier) whileIdle(changes []change) (edits []string) {
	for _, c := range changes {
		if j.generated[c.path] && c.appended && !isSource(c.path) {
			continue // a log that is still being written, as by tee
		}
		if isSource(c.path) {
			delete(j.generated, c.path)
		}
		j.edited[c.path] = c.now.read && !c.now.binary && !isBuildOutput(c.path)
		edits = append(edits, c.path)
	}
	if len(edits) > 0 {
		j.streaks = nil
	}
	return edits
}

func (j *classifier) duringRun(changes []change) (edits, generated []string) {
	streaks := map[string]int{}
	for _, c := range changes {
		if c.sameContent() {
			continue
		}
		key := c.path
		if c.was.info == nil || c.now.info == nil {
			key = filepath.Dir(c.path) + "/" // runs may choose a new name each time
		}
		streaks[key] = j.streaks[key] + 1
		// Two files that take turns must not keep the runs going either.
		streaks[""] = j.streaks[""] + 1
		if streaks[key] <= j.maxReruns(c) && streaks[""] <= 3*maxStreak {
			edits = append(edits, c.path)
		} else if !j.generated[c.path] {
			j.generated[c.path] = true
			generated = append(generated, c.path)
		}
	}
	j.streaks = streaks
	return edits, generated
}

// maxReruns is how many consecutive reruns a change like c, made during a run, may trigger.
func (j *classifier) maxReruns(c change) int {
	switch {
	case filepath.Ext(c.path) == ".star":
		return 3 * maxStreak
	case j.generated[c.path], c.byBuild:
		return 0
	case j.edited[c.path], isSource(c.path) && !isBuildOutput(c.path):
		return maxStreak
	case isBuildOutput(c.path), c.appended, c.was.info == nil, !c.now.read, c.now.binary:
		return 0
	}
	return 1 // an existing text file was rewritten; if the rerun rewrites it again, it is generated
}
