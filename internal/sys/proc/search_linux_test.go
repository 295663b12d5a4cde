package proc

import (
	"slices"
	"testing"
)

func TestASearchSparesASessionThatIsYoungerThanItsRecord(t *testing.T) {
	live, err := newGroup(t).Start(t.Context(), shell("exec sleep 60"))
	check(t, err)
	p, _ := readStat(live.Pid())
	for held, want := range map[uint64]bool{p.started - 1: false, p.started: true} {
		h := search{sessions: map[int]uint64{p.pid: held}, matched: map[int]uint64{}}
		if got := slices.ContainsFunc(h.find(), func(found procStat) bool { return found.pid == p.pid }); got != want {
			t.Errorf("started at %d and recorded at %d: found is %v", p.started, held, got)
		}
	}
}
