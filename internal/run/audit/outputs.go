package audit

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// nonsense is the word that garbled output is made of. It is no number, path, flag or shell syntax.
const nonsense = "qzxjv"

// maxGarbledLines bounds garbled output.
const maxGarbledLines = 10_000

// A mutation returns what a script gets in place of text, the nth that a trial changes.
type mutation func(text string, nth int) string

// nonsenseWord differs for each nth.
func nonsenseWord(nth int) string {
	return nonsense + strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, strconv.Itoa(nth))
}

// garble returns a line of nonsense for each line of text, and one more.
func garble(text string, nth int) string {
	return strings.Repeat(nonsenseWord(nth)+"\n", min(strings.Count(text, "\n"), maxGarbledLines)+1)
}

// garbleInPlace keeps the lines of text and their indentation. Its nonsense fits only a pattern for any text.
func garbleInPlace(text string, nth int) string {
	var garbled strings.Builder
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" {
			line = strings.Replace(line, content, nonsenseWord(nth)+" 7 Q_z.", 1)
		}
		garbled.WriteString(line)
	}
	return garbled.String()
}

func empty(string, int) string { return "" }

// A target is the output that a trial changes: streams of all the commands at one place.
type target struct {
	place   event.Position
	streams [2]bool
}

func (t target) name() string {
	switch {
	case t.streams[0] && t.streams[1]:
		return "output"
	case t.streams[0]:
		return "stdout"
	}
	return "stderr"
}

// streamSets says which streams to change together. Two that are read on one line are often joined,
// and count as one. An empty one is left alone if the other has text.
func streamSets(o *[2]output) [][2]bool {
	if o[0].hasText != o[1].hasText {
		return [][2]bool{{o[0].hasText, o[1].hasText}}
	}
	read := [2]bool{o[0].readAt != nil, o[1].readAt != nil}
	together := !o[0].hasText
	for line := range o[0].readAt {
		together = together || o[1].readAt[line]
	}
	if together {
		return [][2]bool{read}
	}
	return [][2]bool{{true, false}, {false, true}}
}

// A probe is a target, and the cases of which one must notice a change to it. There
// are several if only their file's top level reads it.
type probe struct {
	target
	command  string
	subjects []*subject
	passedOn bool // a later command is known to take it
	exact    bool // the command's own call expects its lines, which nothing and nonsense cannot both match
	loose    bool // a check of it has nothing but patterns
}

func (a *audit) probes() (probes []*probe) {
	shared := map[target]*probe{}
	for _, s := range a.subjects {
		for place, outputs := range s.trace.outputs {
			for _, streams := range streamSets(outputs) {
				p, own := &probe{target: target{place, streams}, subjects: []*subject{s}}, false
				for i, o := range outputs {
					if streams[i] {
						p.command, own, p.exact = o.command, own || o.ownRead, p.exact || o.exact
						p.loose = p.loose || o.hasText && (o.loose || s.trace.byPatterns[o.hash])
						// A text that the file spells out need not have come from the command.
						p.passedOn = p.passedOn || o.passedOn != "" && !strings.Contains(a.source(s.File), o.passedOn)
					}
				}
				switch first := shared[p.target]; {
				case p.exact && !p.loose:
				case own:
					probes = append(probes, p)
				case first != nil:
					first.subjects, first.passedOn = append(first.subjects, s), first.passedOn || p.passedOn
				case !a.incomplete[s.File]:
					shared[p.target], probes = p, append(probes, p)
				}
			}
		}
	}
	return probes
}

// mutateOutputs reports the outputs that can be both garbled and emptied, and those whose patterns fit any text.
func (a *audit) mutateOutputs(ctx context.Context) {
	ignored := map[*subject][]*probe{}
	inParallel(ctx, a, "changing outputs", a.probes(), func(p *probe) {
		result, anyText := failed, false
		if p.passedOn { // a rerun would be stopped there, and that command may be the clean-up
			result = diverged
		} else if !p.exact {
			result = a.tryMutations(ctx, []*probe{p}, garble, empty) // garbling shows where the output goes
		}
		if result == failed && p.loose {
			anyText = a.tryMutations(ctx, []*probe{p}, garbleInPlace) == passed
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case anyText:
			a.addAtProbe(p, matchesAnyText(p))
		case result == passed:
			ignored[p.subjects[0]] = append(ignored[p.subjects[0]], p)
		case result == diverged:
			a.result.PassedOn = append(a.result.PassedOn, event.Position{File: p.place.File, Line: p.place.Line})
		}
	})
	inParallel(ctx, a, "making outputs equal", slices.Collect(maps.Values(ignored)), func(probes []*probe) {
		probes = a.withoutCompared(ctx, probes)
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, p := range probes {
			a.addAtProbe(p, ignoredOutput(p))
		}
	})
}

// withoutCompared drops the outputs that a case wants to differ from each other. Either
// of two such can be changed alone, but the case fails when both are emptied.
func (a *audit) withoutCompared(ctx context.Context, probes []*probe) []*probe {
	canBeEqual := func(some ...*probe) bool { return a.tryMutations(ctx, some, empty) == passed }
	if len(probes) == 1 || canBeEqual(probes...) {
		return probes
	}
	compared := map[*probe]bool{}
	for i, p := range probes {
		for _, q := range probes[:i] {
			if (!compared[p] || !compared[q]) && (len(probes) == 2 || !canBeEqual(p, q)) {
				compared[p], compared[q] = true, true
			}
		}
	}
	return slices.DeleteFunc(probes, func(p *probe) bool { return compared[p] })
}

// tryMutations changes the probes' outputs together, in each way and in each case of the
// first probe. It returns the outcome of the first trial that does not pass, if any.
func (a *audit) tryMutations(ctx context.Context, probes []*probe, mutations ...mutation) outcome {
	var targets []target
	for _, p := range probes {
		targets = append(targets, p.target)
	}
	for _, mutate := range mutations {
		for _, s := range probes[0].subjects {
			t := &trial{subject: s, targets: targets, mutate: mutate}
			if result := a.try(ctx, a.session.Host(), t); result != passed {
				return result
			}
		}
	}
	return passed
}
