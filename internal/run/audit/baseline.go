package audit

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// maxSteps bounds the commands of a case among which a finding about all of it looks for a place.
const maxSteps = 100

// An output of such a length is looked for in later commands, as a path or an id would be.
// A shorter one would be found by chance.
const minValue, maxValue = 4, 4 << 10

// A baseline watches the cases as they are.
type baseline struct {
	mu      sync.Mutex // guards the traces' contents too
	traces  map[string]*trace
	scripts map[string]*eval.Script
	reached map[event.Position]bool
}

// A trace is what one case did.
type trace struct {
	calls   map[*world.World]call // the latest of each world
	effects map[effect]bool
	outputs map[event.Position]*[2]output // stdout and stderr, by their command's place
	steps   []event.Step                  // its first commands, without their output

	byPatterns map[uint64]bool // the hashes of the texts that it checks with nothing but patterns
	anyEnd     event.Position  // of its latest command that may end in any way
	checks     bool            // it does more than to prepare and to run such commands
}

// A call is a call of a built-in.
type call struct {
	eval.Site
	track   func() eval.Site
	expects map[string]bool // the streams that it checks itself, and whether with nothing but patterns
	inSetUp bool
}

// An output is one stream of the commands at one place.
type output struct {
	command  string
	readAt   map[event.Position]bool // by line
	ownRead  bool                    // the case itself has read it, and not only its file's top level
	hasText  bool
	exact    bool   // the command's own call expects its lines
	loose    bool   // it expects them with nothing but patterns
	hash     uint64 // of the latest text that was read
	latest   string // the latest text that was read, if it is short
	passedOn string // a value of latest that a later command or write contained
}

// An effect identifies a call that acts on the world. It ignores which letters and digits the
// arguments have, since ports, ids and temporary names differ from run to run.
type effect struct {
	place event.Position
	shape uint64
}

var streamNames = [2]string{"stdout", "stderr"}

var hashSeed = sync.OnceValue(maphash.MakeSeed)

func hashOf(text string) uint64 { return maphash.String(hashSeed(), strings.TrimSpace(text)) }

func effectOf(place event.Position, text string) effect {
	shape := []byte(text)
	for i, b := range shape {
		if '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' {
			shape[i] = 'a'
		}
	}
	return effect{place, maphash.Bytes(hashSeed(), shape)}
}

func callOf(c *eval.Call) call {
	track := c.Tracker()
	expects := map[string]bool{}
	for _, stream := range c.Expects() {
		expects[stream] = c.ExpectsOnlyPatterns(stream)
	}
	return call{Site: track(), track: track, expects: expects, inSetUp: c.InSetUp() || c.World().InFixture()}
}

func streamsOf(done *event.Command) [2]*string { return [2]*string{&done.Stdout, &done.Stderr} }

func newBaseline() *baseline {
	return &baseline{
		traces: map[string]*trace{}, scripts: map[string]*eval.Script{}, reached: map[event.Position]bool{},
	}
}

func (b *baseline) traceOf(id string) *trace {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.traces[id] == nil {
		b.traces[id] = &trace{
			calls: map[*world.World]call{}, effects: map[effect]bool{}, outputs: map[event.Position]*[2]output{},
			byPatterns: map[uint64]bool{},
		}
	}
	return b.traces[id]
}

// release lets go of the worlds of a case that has ended.
func (b *baseline) release(id string) {
	t := b.traceOf(id)
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(t.calls)
}

// noteStep is called by the run's reporter alone.
func (t *trace) noteStep(step event.Step) {
	if step.Command != nil && len(t.steps) < maxSteps {
		t.steps = append(t.steps, event.Step{Pos: step.Pos, Command: &event.Command{Text: step.Command.Text}})
	}
}

// Observe notes what the call has reached, and what it does.
func (b *baseline) Observe(c *eval.Call) error {
	w, now := c.World(), callOf(c)
	text, acts := c.Effect()
	shape, t := effectOf(now.Place, text), b.traceOf(w.Case().ID)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, pos := range now.Stack {
		b.reached[pos] = true
	}
	if script := c.Script(); script.Name() == w.Case().File {
		b.scripts[script.Name()] = script
	}
	if checked, ok := c.CheckedByPatterns(); ok {
		t.byPatterns[hashOf(checked)] = true
	}
	if !now.inSetUp && c.AcceptsAnyEnd() {
		t.anyEnd = now.Place
	} else if !now.inSetUp && !c.OnlyPrepares() {
		t.checks = true
	}
	if t.calls[w] = now; acts {
		t.effects[shape] = true
		for _, streams := range t.outputs {
			for i := range streams {
				if o := &streams[i]; len(o.latest) >= minValue && strings.Contains(text, o.latest) {
					o.passedOn = o.latest
				}
			}
		}
	}
	return nil
}

// Output notes the reads of a command's streams. It leaves out the commands of fixtures and of the
// suite's set-up, and a library's reads of its own commands.
func (b *baseline) Output(w *world.World, done *event.Command) func(string) {
	t := b.traceOf(w.Case().ID)
	b.mu.Lock()
	made, known := t.calls[w]
	b.mu.Unlock()
	if !known || made.inSetUp {
		return nil
	}
	note := func(field string, at eval.Site) {
		b.mu.Lock()
		defer b.mu.Unlock()
		t.checks = t.checks || !at.Idle
		i := slices.Index(streamNames[:], field)
		if i < 0 || at.Idle || at.MustFail || at.InLibrary && made.InLibrary {
			return
		}
		text := *streamsOf(done)[i]
		if world.IsMergedAway(text) {
			return
		}
		if t.outputs[made.Place] == nil {
			t.outputs[made.Place] = new([2]output)
		}
		o := &t.outputs[made.Place][i]
		if o.readAt == nil {
			o.command, o.readAt = done.Text, map[event.Position]bool{}
		}
		if loose, expected := made.expects[field]; expected {
			o.exact, o.loose = true, loose
		} else if len(at.Stack) > 0 {
			o.readAt[event.Position{File: at.Stack[0].File, Line: at.Stack[0].Line}] = true
		}
		o.ownRead, o.hasText = o.ownRead || !at.Shared, o.hasText || text != ""
		if o.hash = hashOf(text); len(text) <= maxValue {
			o.latest = strings.TrimSpace(text)
		}
	}
	for stream := range made.expects {
		note(stream, made.Site)
	}
	return func(field string) { note(field, made.track()) }
}
