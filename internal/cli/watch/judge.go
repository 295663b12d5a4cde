package watch

import "path/filepath"

// maxStreak is how many runs in a row a source may set off by changing during
// the one before. It stops a generated file from causing endless runs.
const maxStreak = 3

// A judge guesses whether the user or a test run changed a file, which the kernel does not say.
type judge struct {
	edited   map[string]bool // texts that changed while nothing ran, so by a person
	products map[string]bool // taken to be written by runs
	streaks  map[string]int  // in how many runs in a row a file changed, or a directory gained or lost one
}

func newJudge() judge { return judge{edited: map[string]bool{}, products: map[string]bool{}} }

func (j *judge) whileIdle(changes []change) (edits []string) {
	for _, c := range changes {
		if j.products[c.path] && c.appended && !isSource(c.path) {
			continue // a log that is still being written, as by tee
		}
		if isSource(c.path) {
			delete(j.products, c.path)
		}
		j.edited[c.path] = c.now.read && !c.now.binary && !isBuilt(c.path)
		edits = append(edits, c.path)
	}
	if len(edits) > 0 {
		j.streaks = nil
	}
	return edits
}

func (j *judge) duringRun(changes []change) (edits, products []string) {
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
		if streaks[key] <= j.allowance(c) && streaks[""] <= 3*maxStreak {
			edits = append(edits, c.path)
		} else if !j.products[c.path] {
			j.products[c.path] = true
			products = append(products, c.path)
		}
	}
	j.streaks = streaks
	return edits, products
}

// allowance is how many runs in a row a change like c, made during a run, may set off.
func (j *judge) allowance(c change) int {
	switch {
	case filepath.Ext(c.path) == ".star":
		return 3 * maxStreak
	case j.products[c.path], c.byBuild:
		return 0
	case j.edited[c.path], isSource(c.path) && !isBuilt(c.path):
		return maxStreak
	case isBuilt(c.path), c.appended, !c.was.read, !c.now.read, c.now.binary:
		return 0
	}
	return 1 // a text that was there before and was rewritten: the next run will tell
}
