package update

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// part is a value for the bytes from start up to end of a file.
func (p project) part(name string, start, end int, text string) Value {
	v := p.value(name, text)
	v.Part = &Part{start, end}
	return v
}

func TestAnInsertionAtTheStartIsNotTheWholeFile(t *testing.T) {
	p := newProject(t)
	p.Propose("x", p.part("a", 0, 1, "O"))
	p.Propose("y", p.part("a", 0, 0, "very "))
	p.wantCommit([]string{"a"})
	p.wantText("a", "very Old")
}

func TestAConflictOverOnePartNamesItsLineAndSparesOtherCases(t *testing.T) {
	p := newProject(t)
	p.write("a", "one\ntwo\nsix\n")
	p.Propose("x", p.part("a", 0, 3, "1"))
	p.Propose("y", p.part("a", 4, 7, "2"))
	p.Hold("z", p.part("a", 4, 7, "two"))
	p.Hold("failed", p.part("a", 8, 11, "6"))
	p.wantCommit([]string{"a"}, Refusal{"y", "a", "the expectation on line 2 would get different values from y and z"})
	p.wantText("a", "1\ntwo\nsix\n")
}

func TestOverlappingPartsLeaveTheFileAlone(t *testing.T) {
	p := newProject(t)
	p.Propose("x", p.part("a", 0, 2, "1"))
	p.Propose("y", p.part("a", 1, 3, "2"))
	p.wantCommit(nil, Refusal{"x", "a", errChanged.Error()}, Refusal{"y", "a", errChanged.Error()})
	p.wantText("a", "old")
}

func TestAnEditOutsideThePartIsNotLost(t *testing.T) {
	p := newProject(t)
	p.Propose("x", p.part("a", 0, 1, "O"))
	p.write("a", "olD")
	p.wantCommit(nil, Refusal{"x", "a", errChanged.Error()})
	p.wantText("a", "olD")
}

func TestPartsReadThroughALinkAreJoinedOnlyIfTheContentWasTheSame(t *testing.T) {
	p := newProject(t)
	p.must(os.Symlink("a", p.root+"/link"))
	p.Propose("x", p.part("a", 0, 1, "O"))
	p.Propose("y", p.part("link", 2, 3, "D"))
	p.wantCommit([]string{"a"})
	p.wantText("a", "OlD")

	p.Propose("y", p.part("link", 2, 3, "!"))
	p.write("a", "longer")
	p.Propose("x", p.part("a", 0, 1, "L"))
	p.wantCommit(nil, Refusal{"x", "a", errChanged.Error()}, Refusal{"y", "link", errChanged.Error()})
	p.wantText("a", "longer")
}

func TestPartsOfTwoVersionsOfAFileAreNotJoined(t *testing.T) {
	p := newProject(t)
	p.Propose("x", p.part("a", 2, 3, "D"))
	p.write("a", "o")
	p.Propose("y", p.part("a", 0, 1, "O"))
	p.wantCommit(nil, Refusal{"x", "a", errChanged.Error()}, Refusal{"y", "a", errChanged.Error()})
	p.wantText("a", "o")
}

// Each file is built from pieces, so the expected content needs no offsets.
func TestRandomPartsInAnyOrderChangeOnlyTheirOwnBytes(t *testing.T) {
	p, rng := newProject(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "a", "\n", "\r\n", "é", "\xff", "\x00", "\ufeff", `"""`}
	text := func() string { return pieces[rng.IntN(len(pieces))] + pieces[rng.IntN(len(pieces))] }
	want, conflicts := map[string]string{}, 0
	var proposals []func()
	for file := range 100 {
		name := fmt.Sprint("file", file)
		var before, after strings.Builder
		for i := range 1 + rng.IntN(8) {
			gap, old, next := text(), text(), text()
			if gap == "" && old == "" {
				gap = "," // two insertions at one offset would be one part
			}
			id, start := fmt.Sprint(name, "/", i), before.Len()+len(gap)
			propose := func(id, text string) {
				proposals = append(proposals, func() { p.Propose(id, p.part(name, start, start+len(old), text)) })
			}
			propose(id, next)
			before.WriteString(gap + old)
			switch choice := rng.IntN(4); {
			case choice == 0 && next != old: // another case still matches the old text
				propose(id+" too", old)
				after.WriteString(gap + old)
				conflicts++
			case choice == 1:
				propose(id+" too", next)
				fallthrough
			default:
				after.WriteString(gap + next)
			}
		}
		tail := text()
		p.write(name, before.String()+tail)
		want[name] = after.String() + tail
	}
	for _, i := range rng.Perm(len(proposals)) {
		proposals[i]()
	}
	if _, refused := p.Commit(); len(refused) != conflicts || conflicts == 0 {
		t.Errorf("%d conflicts gave %d refusals", conflicts, len(refused))
	}
	for name, text := range want {
		p.wantText(name, text)
	}
}
