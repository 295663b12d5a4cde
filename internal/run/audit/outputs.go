package audit

import (
	"context"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// nonsense is the word that garbled output is made of. It is no number, path, flag or shell syntax.
const nonsense = "qzxjv"

// maxGarbledLines bounds garbled output.
const maxGarbledLines = 10_000

// garble returns a line of nonsense for each line of text, and one more. No two values of nth give the same.
func garble(text string, nth int) string {
	letters := strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, strconv.Itoa(nth))
	return strings.Repeat(nonsense+letters+"\n", min(strings.Count(text, "\n"), maxGarbledLines)+1)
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
}

func (a *audit) probes() (probes []*probe) {
	shared := map[target]*probe{}
	for _, s := range a.subjects {
		for place, outputs := range s.trace.outputs {
			for _, streams := range streamSets(outputs) {
				p, own, exact := &probe{target: target{place, streams}, subjects: []*subject{s}}, false, false
				for i, o := range outputs {
					if streams[i] {
						p.command, own, exact = o.command, own || o.ownRead, exact || o.exact
						// A text that the file spells out need not have come from the command.
						p.passedOn = p.passedOn || o.passedOn != "" && !strings.Contains(a.source(s.File), o.passedOn)
					}
				}
				switch first := shared[p.target]; {
				case exact:
				case own:
					probes = append(probes, p)
				case first != nil:
					first.subjects, first.passedOn = append(first.subjects, s), first.passedOn || p.passedOn
				case !a.unpassed[s.File]:
					shared[p.target], probes = p, append(probes, p)
				}
			}
		}
	}
	return probes
}

// mutateOutputs reports the outputs that can be both garbled and emptied.
func (a *audit) mutateOutputs(ctx context.Context) {
	inParallel(ctx, a, "changing outputs", a.probes(), func(p *probe) {
		result := a.probe(ctx, p)
		a.mu.Lock()
		defer a.mu.Unlock()
		switch result {
		case passed:
			for _, s := range p.subjects {
				a.addAtCall(p.place, s, ignoredOutput(p))
			}
		case diverged:
			a.result.PassedOn = append(a.result.PassedOn, event.Position{File: p.place.File, Line: p.place.Line})
		}
	})
}

// probe returns the outcome of the first trial that does not pass, if any. Garbling
// comes first, as it shows where the output goes.
func (a *audit) probe(ctx context.Context, p *probe) outcome {
	if p.passedOn { // a rerun would be stopped there, and that command may be the clean-up
		return diverged
	}
	for _, mutate := range []func(string, int) string{garble, empty} {
		for _, s := range p.subjects {
			if result := a.try(ctx, a.session.Host(), &trial{subject: s, target: p.target, mutate: mutate}); result != passed {
				return result
			}
		}
	}
	return passed
}
